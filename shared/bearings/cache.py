"""Plain data kept on disk between processes. A cache that is damaged or cannot be written only costs time."""

import hashlib
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from bearings.files import replacing
from bearings.settings.flags import home_folder

_T = TypeVar("_T")
_MOST_BYTES = 512 * 2**20
_CHECKSUM_BYTES = 4


def digest(*parts: str | bytes) -> str:
    """A key for these parts, and for no others."""
    whole = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode("utf-8", "surrogatepass")
        whole.update(len(data).to_bytes(8))
        whole.update(data)
    return whole.hexdigest()


def load(key: str, shape: type[_T]) -> _T | None:
    found = find(key, shape)
    return found() if found else None


def find(key: str, shape: type[_T]) -> Callable[[], _T] | None:
    """Reads and checks an entry now, and leaves the slower decoding until the value is wanted."""
    entry = _folder() / key
    with suppress(OSError):
        stored = memoryview(entry.read_bytes())
        body = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] == _checksum(key, body):
            with suppress(OSError):
                os.utime(entry)  # `trim` goes by the last use.
            return lambda: msgspec.msgpack.decode(body, type=shape)
    return None


def save(key: str, value: object) -> None:
    """The value is made of strings, numbers, lists, dictionaries, named tuples and dataclasses.

    Its key must change whenever its shape does.
    """
    with suppress(OSError, UnicodeError):
        body = msgspec.msgpack.encode(value)
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(_folder() / key, private=True, durable=False) as file:
            file.writelines([_checksum(key, body), body])


def trim(most_bytes: int = _MOST_BYTES) -> None:
    """Drop the entries that were used longest ago, until the rest fit."""
    with suppress(OSError), os.scandir(_folder()) as listing:
        for _, size, path in sorted(((e.stat().st_mtime, e.stat().st_size, e.path) for e in listing), reverse=True):
            most_bytes -= size
            if most_bytes < 0:
                with suppress(OSError):  # Windows keeps one that is being read.
                    Path(path).unlink()


def _folder() -> Path:
    return home_folder() / "cache" / "readings"


def _checksum(key: str, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(key.encode("ascii"))).to_bytes(_CHECKSUM_BYTES)
