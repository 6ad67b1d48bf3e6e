"""Reading a server's registry through a private mirror, which also answers while the server cannot."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

from bearings.errors import UserError
from bearings.settings.address import StoreAddress
from bearings.tools.call import Call
from bearings.wording import duration
from bearings_registry.records.file_names import is_record_file
from bearings_registry.records.record import probable_names
from bearings_registry.stores.cache import Slot
from bearings_registry.stores.interface import Changes, Stored
from bearings_registry.stores.remote import Damaged, Unreachable


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """The whole registry at one moment, and the cursor of these stores."""

    files: Mapping[str, Stored] = field(default_factory=dict, repr=False)
    notice: str = ""
    taken: float = field(default_factory=time.time)


S = TypeVar("S", bound=Snapshot)


class Mirror(ABC, Generic[S]):
    """`known` is any earlier snapshot: it saves reading again what has not changed."""

    def __init__(self) -> None:
        self._own_writes: dict[str, tuple[float, Stored]] = {}

    @abstractmethod
    def download(self, slot: Slot, known: S | None, seconds: float) -> S:
        """Bring the slot up to the server's state, and read it."""

    @abstractmethod
    def read(self, slot: Slot, known: S | None) -> S:
        """The slot as it is, without the server."""

    def refreshed(self, slot: Slot, known: S | None, call: Call) -> S:
        try:
            # With a copy to fall back on, a silent server does not get all of the call's time.
            return self.download(slot, known, call.seconds_left / (2 if slot.reached else 1))
        except Damaged:
            slot.clear()
            return self.download(slot, None, call.seconds_left)

    def changes(self, slot: Slot, cursor: S | None, call: Call) -> Changes:
        try:
            snapshot, stale = self.refreshed(slot, cursor, call), False
        except Unreachable as failure:
            snapshot, stale = self._last_seen(slot, cursor, failure), True
        before = cursor.files if cursor else {}
        changed = {file: stored for file, stored in snapshot.files.items() if before.get(file) != stored}
        deleted = dict.fromkeys(before.keys() - snapshot.files.keys())
        return Changes(snapshot, changed | deleted, complete=cursor is None, notice=snapshot.notice, stale=stale)

    def remember(self, written: Mapping[str, Stored]) -> None:
        """So that an answer from the mirror does not take back what this process has just confirmed."""
        now = time.time()
        self._own_writes = {**self._own_writes, **{file: (now, stored) for file, stored in written.items()}}

    def _last_seen(self, slot: Slot, cursor: S | None, failure: Unreachable) -> S:
        snapshot = cursor
        if (reached := slot.reached) and (cursor is None or reached > cursor.taken):
            try:
                snapshot = replace(self.read(slot, cursor), taken=reached)
            except Damaged:
                snapshot = cursor
        if snapshot is None:
            raise failure
        later = {file: stored for file, (moment, stored) in self._own_writes.items() if moment > snapshot.taken}
        return replace(snapshot, files={**snapshot.files, **later}, notice=stale_notice(failure, snapshot.taken))


def refuse_unshared(address: StoreAddress, changes: Changes) -> None:
    """A server with no registry yet, beside a checkout full of records, would offer every held object for claiming."""
    if address.is_url or address.folder or changes.stale or changes.cursor.files or not changes.notice:
        return
    folder = Path(address.location)
    for file in folder.rglob("*.y*ml"):
        with suppress(OSError):
            if is_record_file(file.relative_to(folder).as_posix()) and probable_names(file.read_bytes(), "").name:
                raise UserError(
                    f"The records in {folder} are not on the server, which is what the {address.store} store reads. "
                    "Commit them there, or use them where they are with --store folder."
                )


def stale_notice(failure: Unreachable, taken: float) -> str:
    return f"{failure} Until then, reads come from a copy that is {duration(time.time() - taken)} old."
