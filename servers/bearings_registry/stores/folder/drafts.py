"""Puts a commit's files in place, or takes them back, without overwriting what a person saves meanwhile.

Every new content is first written as a draft, and every old one is kept as a backup until the end. So a full disk
stops a commit before it starts, undoing one needs no room, and after a crash the drafts show what is not yet in place.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bearings_registry.stores.folder.journal import write_synced
from bearings_registry.stores.interface import FileChange

# On Windows a virus scanner or an indexer holds a file for a moment, and replacing it fails meanwhile.
_PAUSES_SECONDS = (0.05, 0.2, 0.75)


class Drafts:
    """Used under the folder's lock, which an editor does not take."""

    def __init__(self, records: Path, folder: Path) -> None:
        self._records, self._folder = records, folder

    def write(self, files: Sequence[FileChange]) -> None:
        self._folder.mkdir(exist_ok=True)
        for change in files:
            self._draft(change).unlink(missing_ok=True)
            write_synced(self._draft(change), change.after or b"")

    def rewrite_missing(self, files: Sequence[FileChange]) -> None:
        """For an interrupted commit that was half undone, or was begun by a release that wrote no drafts."""
        self.write([change for change in files if content_of(self._path(change)) == change.before])

    def apply(self, files: Sequence[FileChange]) -> bool:
        """False, and stops, at a file that was edited by hand."""
        return all(self._is_applied(change) or self._apply(change) for change in files)

    def undo(self, files: Sequence[FileChange]) -> list[FileChange]:
        """Returns the changes that stay, because a person has edited the file since."""
        return [change for change in files if self._is_applied(change) and not self._undo(change)]

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _is_applied(self, change: FileChange) -> bool:
        return not self._draft(change).exists()

    def _apply(self, change: FileChange) -> bool:
        path, draft, backup = self._path(change), self._draft(change), self._backup(change)
        if change.before is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            return _replace(path, None, draft)
        if content_of(path) != change.before:
            return False
        _keep(path, backup)
        if os.access(path, os.W_OK):
            shutil.copymode(path, draft)
        if not _replace(path, change.before, draft):
            return False
        if content_of(backup) == change.before:
            return True
        # The backup is the old file itself, so a save that began just before the replacement has gone into it.
        draft.touch()
        _replace(path, change.after, backup)
        return False

    def _undo(self, change: FileChange) -> bool:
        path, backup = self._path(change), self._backup(change)
        if content_of(path) != change.after:
            return False
        if change.before is None:
            path.unlink()
            return True
        if not backup.exists():
            write_synced(backup, change.before)
        return _replace(path, change.after, backup)

    def _path(self, change: FileChange) -> Path:
        return (self._records / change.file).resolve()

    def _draft(self, change: FileChange) -> Path:
        """Named by its content too, so that one left by another commit is never taken for it."""
        named = os.fsencode(change.file) + b"\0" + (change.after or b"")
        return self._folder / hashlib.sha256(named).hexdigest()[:24]

    def _backup(self, change: FileChange) -> Path:
        return self._draft(change).with_suffix(".old")


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _keep(path: Path, backup: Path) -> None:
    backup.unlink(missing_ok=True)
    try:
        backup.hardlink_to(path)
    except OSError:  # Some disks have no links.
        shutil.copyfile(path, backup)


def _replace(path: Path, expected: bytes | None, source: Path) -> bool:
    """False if the file is not as expected."""

    def attempt() -> bool:
        if content_of(path) != expected:
            return False
        source.replace(path)
        return True

    for pause in _PAUSES_SECONDS:
        with suppress(PermissionError):
            return attempt()
        time.sleep(pause)
    return attempt()
