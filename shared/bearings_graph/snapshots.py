"""Reads a source while nobody is saving it, and never parses the same content twice."""

import hashlib
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bearings import cache
from bearings.errors import UserError
from bearings.limits import FILE_BYTES
from bearings.settings.lineage import LineageSource
from bearings_graph import kinds
from bearings_graph.fingerprint import fingerprint
from bearings_graph.reading import Reading

QUIET_SECONDS = 0.1  # A file that changed more recently is taken to be in the middle of a save.
SLOW_SAVE_SECONDS = 5.0  # How long a save may stall, as on a network share, and still be suspected.


class _FileStamp(NamedTuple):
    file: Path
    size: int = 0
    modified: float = 0
    identity: tuple[int, ...] = ()


Stamp = list[_FileStamp]


@dataclass(frozen=True, eq=False)
class Snapshot:
    stamp: Stamp
    fingerprint: str  # Of the files, the settings and the reader; empty if it could not be taken.
    decode: Callable[[], Reading]
    fuller: "Snapshot | None" = None  # An earlier one, of which this may be only the start.
    suspect_until: float = 0

    @cached_property
    def reading(self) -> Reading:
        return self.decode()

    @property
    def may_be_partial(self) -> bool:
        return time.monotonic() < self.suspect_until


def stamp_of(source: LineageSource) -> Stamp:
    """Changes whenever one of the source's files does."""
    return [_file_stamp(file) for file in kinds.files_of(source)]


def snapshot_of(source: LineageSource, previous: Snapshot | None, report: Callable[[str], None]) -> Snapshot:
    snapshot = _settled(source, report)
    whole = previous.fuller if previous and previous.may_be_partial else previous
    # Nothing marks the end of a text file, so a stalled save shows only as a file that lost bytes and links.
    if whole and _size(snapshot) < _size(whole) and not _pairs(whole) <= _pairs(snapshot):
        return replace(snapshot, fuller=replace(whole, fuller=None), suspect_until=time.monotonic() + SLOW_SAVE_SECONDS)
    return snapshot


def _settled(source: LineageSource, report: Callable[[str], None]) -> Snapshot:
    """What was read, or the refusal, counts only if the files were the same before and after."""
    give_up = time.monotonic() + SLOW_SAVE_SECONDS
    for attempt in itertools.count():
        stamp = stamp_of(source)
        age = time.time() - max((each.modified for each in stamp), default=0)
        time.sleep(min(QUIET_SECONDS, max(0, QUIET_SECONDS - age)))
        try:
            snapshot = _read(source, stamp, report)
            if stamp_of(source) == stamp:
                return snapshot
        except UserError:
            if stamp_of(source) == stamp:
                raise
        if attempt and time.monotonic() > give_up:
            break
    raise UserError(f"{source.path.name} keeps changing while it is read. Ask again once it is saved.")


def _read(source: LineageSource, stamp: Stamp, report: Callable[[str], None]) -> Snapshot:
    key = _key(source, stamp)
    if key and (known := cache.find(key, Reading)):
        return Snapshot(stamp, key, known)
    try:
        source.path.stat()
        reading = kinds.read(source, report)
    except OSError as error:
        raise UserError(
            f"Cannot read {error.filename or source.path}: {error.strerror}. "
            "Check the path in --lineage, or under `lineage` in bearings.yaml."
        ) from error
    # File times may be too coarse to show a change, and a wrong entry would stay wrong.
    if not key or key != _key(source, stamp):
        return Snapshot(stamp, "", lambda: reading)
    cache.save(key, reading)
    cache.trim()
    return Snapshot(stamp, key, lambda: reading)


def _key(source: LineageSource, stamp: Stamp) -> str:
    """Empty if a file cannot be read, which the reader will report."""
    if any(each.size > FILE_BYTES for each in stamp):
        return ""
    try:
        return fingerprint(source, *(part for each in stamp for part in (str(each.file), _digest(each.file))))
    except OSError:
        return ""


def _digest(file: Path) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def _file_stamp(file: Path) -> _FileStamp:
    try:
        stat = file.stat()
    except OSError:
        return _FileStamp(file)
    return _FileStamp(file, stat.st_size, stat.st_mtime, (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))


def _size(snapshot: Snapshot) -> int:
    return sum(each.size for each in snapshot.stamp)


def _pairs(snapshot: Snapshot) -> set[tuple[str, str]]:
    return {(link.source, link.target) for link in snapshot.reading.links}
