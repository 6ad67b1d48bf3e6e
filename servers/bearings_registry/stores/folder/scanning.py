"""Finds the files of a folder that changed, without reading the others."""

import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from bearings_registry.records.file_names import is_record_file
from bearings_registry.stores.interface import Stored

Stamps = dict[str, tuple[int, int, int] | None]
# Some disks keep times to two seconds, so a file that young can change again and look the same.
_SETTLED_NANOSECONDS = 2_000_000_000


def version_of(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def scan(folder: Path, known: Stamps) -> tuple[Stamps, dict[str, Stored | None]]:
    """The stamps now, and each file whose stamp is not the known one."""
    settled = time.time_ns() - _SETTLED_NANOSECONDS
    stamps: Stamps = {}
    files: dict[str, Stored | None] = {}
    for name, entry in _files(folder):
        if name not in known and not is_record_file(name):
            continue
        try:
            stat = entry.stat()
            stamp = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
            if known.get(name) != stamp:
                content = Path(entry).read_bytes()
                files[name] = Stored(content, version_of(content) or "")
            stamps[name] = stamp if stat.st_mtime_ns < settled else None
        except FileNotFoundError:
            continue
        except OSError as error:
            stamps[name], files[name] = None, Stored(b"", "", f"cannot be read ({error.strerror}).")
    return stamps, files | dict.fromkeys(known.keys() - stamps.keys())


def _files(folder: Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield prefix + entry.name, entry
            elif not entry.name.startswith("."):
                yield from _files(Path(entry), f"{prefix}{entry.name}/")
