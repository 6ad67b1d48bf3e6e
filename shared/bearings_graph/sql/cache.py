"""Keeps each file's `Script` on disk, so that no process parses an unchanged file again."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from bearings.settings.flags import home_folder
from bearings.settings.lineage import LineageSource
from bearings_graph.sql.script import Script

_FORMAT = TypeAdapter(Script)
_DIGEST_BYTES = hashlib.sha256().digest_size


class ScriptCache:
    """One folder for each source, one entry for each content. A cache that fails only costs time."""

    def __init__(self, source: LineageSource) -> None:
        self._folder = home_folder() / "cache" / "sql" / _name(ascii([source.path, source.dialect, source.encoding]))
        self._used: set[Path] = set()

    def script(self, content: bytes, parse: Callable[[bytes], Script]) -> Script:
        entry = self._folder / _name(_reader_version(), content)
        self._used.add(entry)
        with suppress(OSError, ValueError):
            stored = entry.read_bytes()
            # The checksum exposes an entry that is damaged, or that another process is still writing.
            if stored[:_DIGEST_BYTES] == hashlib.sha256(stored[_DIGEST_BYTES:]).digest():
                return _FORMAT.validate_json(stored[_DIGEST_BYTES:])
        script = parse(content)
        with suppress(OSError, ValueError):
            body = _FORMAT.dump_json(script)
            self._folder.mkdir(parents=True, exist_ok=True)
            entry.write_bytes(hashlib.sha256(body).digest() + body)
        return script

    def drop_unused(self) -> None:
        with suppress(OSError):
            for entry in set(self._folder.iterdir()) - self._used:
                entry.unlink()


@cache
def _reader_version() -> str:
    """Changes with sqlglot and with any line of this package, so that nobody has to remember to raise a number."""
    return _name(version("sqlglot"), *(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def _name(text: str, *contents: bytes) -> str:
    digest = hashlib.sha256(text.encode("utf-8"))
    for content in contents:
        digest.update(content)
    return digest.hexdigest()[:32]
