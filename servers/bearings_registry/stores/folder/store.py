"""The folder store."""

import os
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from bearings.errors import UserError
from bearings.tools.call import Call
from bearings.wording import counted
from bearings_registry.stores.checkout import checkout_of
from bearings_registry.stores.folder.journal import Journal, write_synced
from bearings_registry.stores.folder.scanning import Stamps, scan, version_of
from bearings_registry.stores.interface import (
    FIRST_WRITE_MAKES_IT,
    Changes,
    Commit,
    Conflict,
    FileChange,
    History,
    Landed,
    Revision,
    Unknown,
)

_PRIVATE = "This registry is private to this computer ({}). To share one, run `bearings init` or pass --registry."


class FolderStore:
    def __init__(self, folder: Path, *, private: bool = False) -> None:
        self._folder = folder
        self._own = folder / ".bearings"
        self._journal = Journal(self._own)
        self._private = private
        self._was_there = False

    def changes(self, cursor: Stamps | None, call: Call) -> Changes:
        notice = _PRIVATE.format(self._folder) if self._private else ""
        with self._access(call):
            if not self._folder.exists():
                absent = f"The registry folder {self._folder} was not there; {FIRST_WRITE_MAKES_IT}."
                return Changes({}, {}, complete=True, notice=notice or absent)
            stamps, files = scan(self._folder, cursor or {})
        return Changes(stamps, files, complete=cursor is None, notice=notice)

    def commit(self, commit: Commit, call: Call) -> Landed | Conflict | Unknown:
        with self._access(call, writing=True):
            files = [FileChange(file, self._content(file), write.content) for file, write in commit.writes.items()]
            if any(version_of(change.before) != commit.writes[change.file].expected for change in files):
                return Conflict()
            try:
                self._journal.begin(commit.operation, Revision(datetime.now().astimezone(), commit.author, files))
                if not self._apply(files):  # An editor takes no lock.
                    self._undo(files)
                    return Conflict()
            except OSError:
                try:
                    self._undo(files)
                except OSError as error:
                    return Unknown(f"the write failed midway and could not be undone ({error.strerror})")
                raise
            self._journal.finish()
        return Landed(self._where())

    def history(self, files: Collection[str] | None, since: datetime | None, call: Call) -> History:
        with self._access(call):
            lines = self._journal.revisions()
        revisions = [
            Revision(revision.time, revision.author, chosen)
            for revision in reversed(lines)
            if revision and (since is None or revision.time >= since)
            if (chosen := [change for change in revision.files if files is None or change.file in files])
        ]
        notice = "Edits made by hand are not in a folder's history."
        if unread := lines.count(None):
            notice += f" {counted(unread, 'line')} of .bearings/history.jsonl could not be read."
        return History(revisions, f"{notice} {_PRIVATE.format(self._folder)}" if self._private else notice)

    @contextmanager
    def _access(self, call: Call, *, writing: bool = False) -> Iterator[None]:
        """Hold the folder's lock, with any interrupted commit completed. Reading alone creates nothing."""
        try:
            self._check_place()
            with ExitStack() as stack:
                if writing:
                    self._own.mkdir(parents=True, exist_ok=True)
                if writing or os.access(self._own, os.W_OK):
                    stack.enter_context(FileLock(self._own / "lock").acquire(call.seconds_left, poll_interval=0.01))
                    if interrupted := self._journal.interrupted():
                        self._apply(interrupted.files)
                        self._journal.finish()
                yield
        except Timeout:
            raise UserError(f"Another program holds {self._own / 'lock'}. Nothing was written; try again.") from None
        except OSError as error:
            raise UserError(
                f"Cannot use {error.filename2 or error.filename or self._folder}: {error.strerror}. Nothing was "
                "written. The registry must be a folder that you may change, with no file held open by a program."
            ) from error

    def _check_place(self) -> None:
        """To make a folder again that was moved, or whose drive is away, would start a second registry."""
        if self._private or self._folder.exists():
            self._was_there = True
        elif self._was_there or not self._folder.parent.is_dir():
            cause = "was moved or deleted" if self._was_there else "is not there, nor is the folder above it"
            raise UserError(
                f"The registry folder {self._folder} {cause}. "
                "Connect its drive, create it, or correct --registry or `registry.path` in bearings.yaml."
            )

    def _apply(self, files: Sequence[FileChange]) -> bool:
        """Whether every file was changed. One that is not as it was has been changed already, or edited by hand."""
        changed = [self._change(*change) for change in files]
        return all(changed)

    def _undo(self, files: Sequence[FileChange]) -> None:
        self._apply([FileChange(file, after, before) for file, before, after in files])
        self._journal.abandon()

    def _change(self, file: str, before: bytes | None, after: bytes | None) -> bool:
        path, staged = (self._folder / file).resolve(), self._own / "staged"
        if after is not None:
            staged.unlink(missing_ok=True)
            write_synced(staged, after)
        # After the slow sync, to leave an editor the least time to save unseen.
        if self._content(file) != before:
            return False
        if after is None:
            path.unlink(missing_ok=True)
            return True
        if before is not None and os.access(path, os.W_OK):
            shutil.copymode(path, staged)
        path.parent.mkdir(parents=True, exist_ok=True)
        _replace(staged, path)
        return True

    def _content(self, file: str) -> bytes | None:
        try:
            return (self._folder / file).read_bytes()
        except FileNotFoundError:
            return None

    def _where(self) -> str:
        if not self._private and (checkout := checkout_of(self._folder)):
            return f"Saved in the local folder, not committed: teammates see it once you commit it to {checkout.title}."
        return "Saved in the local folder."


def _replace(staged: Path, path: Path) -> None:
    # On Windows a virus scanner or an indexer holds a file for a moment, and replacing it fails meanwhile.
    for pause in (0.05, 0.2, 0.75):
        try:
            staged.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    staged.replace(path)
