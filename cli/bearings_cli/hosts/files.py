"""A host's settings file. It is the user's, so it changes only as intended or not at all."""

import codecs
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from bearings.errors import UserError
from bearings.files import replacing
from bearings_cli.hosts.catalog import Entry, Host


class HostFile:
    """Edits stay in memory until `save`. A missing or empty file has no entries."""

    def __init__(self, host: Host, path: Path) -> None:
        self.host, self.path = host, path
        self._original = self._read()
        self._has_bom = self._original.startswith(codecs.BOM_UTF8)
        try:
            text = self._original.decode("utf-8-sig")
            self._is_crlf = text.count("\r\n") == text.count("\n") > 0
            self.text = text.replace("\r\n", "\n") if self._is_crlf else text
            self.content = host.syntax.load(self.text)
        except UnicodeDecodeError:
            raise self._refusal(f"is not UTF-8, which {host.title} needs", "Save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not valid {host.syntax.name} ({error})") from error
        if not isinstance(self.content, dict) or not isinstance(self.content.get(host.section) or {}, dict):
            raise self._refusal(f"does not hold its servers by name under `{host.section}`")

    @property
    def entries(self) -> dict[str, Entry]:
        section = self.content.get(self.host.section) or {}
        return {name: entry if isinstance(entry, dict) else {} for name, entry in section.items()}

    @property
    def has_fatal_bom(self) -> bool:
        """PowerShell 5 writes one, and Claude then takes the whole file for broken. Saving drops it."""
        return self._has_bom and not self.host.syntax.allows_bom

    def put(self, name: str, keys: Entry) -> None:
        """Add an entry, or set these keys in it."""
        syntax, path = self.host.syntax, [self.host.section, name]
        text, present = self.text, self.entries.get(name)
        if present:
            for key, value in keys.items():
                text = syntax.with_value(text, [*path, key], value)
        else:
            text = syntax.with_value(syntax.without(text, path) if name in self.entries else text, path, dict(keys))
        self._accept(text, name, {**(present or {}), **keys})

    def remove(self, name: str) -> None:
        self._accept(self.host.syntax.without(self.text, [self.host.section, name]), name, None)

    def add_setting(self, key: str, value: Entry) -> None:
        """For a file that has no settings of the user's."""
        self.text = self.host.syntax.with_value(self.text, [key], value)
        self.content = self.host.syntax.load(self.text)

    def save(self) -> Path | None:
        """Replace the file in one step, and return the backup if there was anything to keep."""
        text = self.text.replace("\n", "\r\n") if self._is_crlf else self.text
        data = text.encode("utf-8-sig" if self._has_bom and self.host.syntax.allows_bom else "utf-8")
        target = self.path.resolve()  # A link into someone's dotfiles stays a link.
        if target.exists() and not os.access(target, os.W_OK):
            raise self._refusal("is read-only", "Make it writable")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            backups = (self.path.with_name(f"{self.path.name}.bearings-{number}.bak") for number in count(1))
            backup = next(path for path in backups if not os.path.lexists(path)) if self._original else None
            if backup:
                _write_whole(backup, self._original, like=target)
            if self._read() != self._original:
                raise self._refusal("was changed by another program just now", f"Close {self.host.title}")
            _write_whole(target, data, like=target)
        except OSError as error:
            raise self._refusal(f"cannot be written ({error.strerror})", "Check its folder") from error
        return backup

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._refusal(f"cannot be read ({error.strerror})") from error

    def _accept(self, text: str, name: str, entry: Entry | None) -> None:
        """Take the new text only if it reads back as the old one with this one entry changed."""
        section = self.host.section
        servers = dict(self.content.get(section) or {}) | {name: entry}
        if entry is None:
            del servers[name]
        with suppress(ValueError):
            content = {section: {}} | self.host.syntax.load(text)
            if content == self.content | {section: servers}:
                self.text, self.content = text, content
                return
        raise self._refusal(f"has a layout in which {name} cannot be changed safely", "Remove that entry by hand")

    def _refusal(self, cause: str, way_out: str = "Correct it") -> UserError:
        return UserError(f"{self.path} {cause}, so it was left alone. {way_out}, then try again.")


def existing_files(host: Host) -> list[Path]:
    return [path for path in host.files() if os.path.lexists(path)]


def _write_whole(path: Path, data: bytes, like: Path) -> None:
    """Host files hold other servers' keys, so a new one is private, and a copy is no more open than the original."""
    with replacing(path, private=True) as file:
        file.write(data)
        if like.exists():
            shutil.copymode(like, file.name)
