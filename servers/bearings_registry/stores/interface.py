"""What a store must do. It keeps files as bytes; parsing, rules and retries exist once, above it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from bearings.tools.call import Call

AS_A_COPY = " (copy)"  # Ends the author of the commit that brings records from another store, which is no progress.
FIRST_WRITE_MAKES_IT = "the first write makes it"  # Ends the notice of a registry that is not there yet.


class Stored(NamedTuple):
    content: bytes
    version: str  # Means something to the store alone.
    problem: str = ""  # Why the content could not be read.


@dataclass(frozen=True)
class Changes:
    cursor: Any  # Hand it back to get what changed after this.
    files: Mapping[str, Stored | None]  # By path in the registry, with forward slashes; None is a deleted file.
    complete: bool = False  # These are all the files: forget any other.
    notice: str = ""  # A line for the reply.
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


@dataclass(frozen=True)
class Landed:
    where: str  # A sentence for the reply.
    versions: Mapping[str, str] = field(default_factory=dict)  # If given, a later write may expect these unread.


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

    @property
    def is_copy(self) -> bool:
        """It brought the records from another store, which is nobody's progress."""
        return self.author.endswith(AS_A_COPY)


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
        """Write all the files or none, comparing the versions of these files only."""

    def history(self, files: Collection[str] | None, since: datetime | None, call: Call) -> History:
        """Past changes to these files (None: all) at or after a time.

        A store in which people move files adds every deletion, by which a record is followed to its earlier file.
        """
