"""What a store must do. It keeps files as bytes; parsing, rules and retries exist once, above it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import msgspec

from bearings.tools.call import Call
from bearings_registry.stores.checkout import Checkout

# Stores keep the mark of a copy at the end of its author's name, where every release looks for it.
_COPY_MARK = " (copy)"


class Stored(msgspec.Struct, frozen=True, gc=False):
    """There is one for each record, so it is a struct: quick to make, and no work for the collector."""

    content: bytes
    version: str  # Means something to the store alone.
    problem: str = ""  # Why the content could not be read.


@dataclass(frozen=True)
class Changes:
    cursor: Any  # Hand it back to get what changed after this.
    files: Mapping[str, Stored | None]  # By path in the registry, with forward slashes; None is a deleted file.
    complete: bool = False  # These are all the files: forget any other.
    notice: str = ""  # A line for the reply.
    absent: str = ""  # Says what is not there, if the registry is yet to be made by its first write.
    replaced: bool = False  # Commits that were seen before are no longer in the history. Reported once.
    stale: bool = False  # The server was not reached. The notice says why and how old this is; nothing is written.


class Write(NamedTuple):
    content: bytes
    expected: str | None  # The version that the change was decided on; None if the file must not exist.


@dataclass(frozen=True)
class Commit:
    writes: Mapping[str, Write]
    cursor: Any  # Of the last `changes`, whose files the writes were decided on.
    author: str
    message: str
    operation: str  # Random, and the same on each try: finds a commit whose acknowledgement was lost.
    is_copy: bool = False  # It brings the records from another store, which is nobody's progress.

    @property
    def signature(self) -> str:
        """What the store keeps as the author, and gives back to `Revision.signed`."""
        return self.author + _COPY_MARK if self.is_copy else self.author


@dataclass(frozen=True)
class Landed:
    where: str  # A sentence for the reply.


@dataclass(frozen=True)
class Conflict:
    """Certainly not written, because a file is no longer at its expected version: read, and decide again."""


@dataclass(frozen=True)
class Unknown:
    """The commit may have landed, and the store cannot find out."""

    reason: str


class FileChange(NamedTuple):
    file: str
    before: bytes | None
    after: bytes | None


@dataclass(frozen=True)
class Revision:
    time: datetime  # With an offset.
    author: str
    files: Sequence[FileChange]
    label: str = ""  # What a person would look up: r12, or a short commit id.
    is_copy: bool = False

    @classmethod
    def signed(cls, time: datetime, signature: str, files: Sequence[FileChange], label: str = "") -> Self:
        return cls(time, signature.removesuffix(_COPY_MARK), files, label, signature.endswith(_COPY_MARK))

    @property
    def signature(self) -> str:
        return self.author + _COPY_MARK if self.is_copy else self.author


@dataclass(frozen=True)
class History:
    revisions: Sequence[Revision]  # Newest first.
    notice: str = ""


class Store(Protocol):
    """Making one contacts nothing. A failure that is certain to have written nothing is a UserError.

    One thread at a time calls `changes`; `commit` and `history` may run in several, beside it.
    Only files that pass `is_record_file` are given out.
    """

    def changes(self, cursor: Any, call: Call) -> Changes:
        """The files that changed after the cursor, as the server has them now; all of them for None."""

    def commit(self, commit: Commit, call: Call) -> Landed | Conflict | Unknown:
        """Write all the files or none, comparing the versions of these files only.

        However long it has waited, it starts nothing once the call is cancelled or out of time.
        """

    def history(self, files: Collection[str] | None, since: datetime | None, call: Call) -> History:
        """Past changes to these files (None: all) at or after a time.

        A store in which people move files adds every deletion, by which a record is followed to its earlier file.
        """


@runtime_checkable
class VersionedStore(Protocol):
    """A store of which people also have checkouts. One of another repository gives nothing, and contacts nobody."""

    def unshared_edits(self, checkout: Checkout, call: Call) -> list[str]:
        """The records that were changed in the checkout, and not on the server."""

    def newer_files(self, checkout: Checkout, paths: Sequence[Path], call: Call) -> list[Path]:
        """The files at or under these paths of the checkout that an update would add, change or delete."""
