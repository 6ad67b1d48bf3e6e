"""The records of one store, kept in memory and in step with it."""

import threading
from collections.abc import Mapping
from typing import Any

from bearings.errors import UserError
from bearings.settings.address import StoreAddress
from bearings.tools.call import Call
from bearings_registry.catalog import Catalog
from bearings_registry.stores import open_store
from bearings_registry.stores.interface import Stored

_FILES_A_REPORT = 2_000


class Replica:
    """Hold `lock` to use it."""

    def __init__(self, address: StoreAddress) -> None:
        self.address = address
        self.store = open_store(address)
        self.lock = threading.Lock()
        self.catalog = Catalog()
        self.cursor: Any = None
        self.notice = ""
        self.stale = False
        self._unparsed: dict[str, Stored | None] = {}
        self._written: dict[str, Stored] = {}
        self._at_cursor: dict[str, Stored] = {}

    def refresh(self, call: Call) -> None:
        changes = self.store.changes(self.cursor, call)
        if changes.complete:
            self._unparsed = dict.fromkeys(self.catalog.files)
        else:
            self._unparsed.update(self._at_cursor)
        self._unparsed.update(changes.files)
        self.cursor, self.notice, self.stale = changes.cursor, changes.notice, changes.stale
        self._written, self._at_cursor = {}, {}
        self._parse(call)

    def remember(self, written: Mapping[str, Stored]) -> None:
        """Keep our own commit for `recall`. Needs no lock."""
        self._written = {**self._written, **written}

    def recall(self) -> None:
        """Bring the catalog up to our own last commits, without asking the store."""
        if self._unparsed:
            raise UserError("The registry is still loading.")
        for file, stored in self._written.items():
            if entry := self.catalog.files.get(file):
                # The next refresh reports changes to the file as it was at the cursor, so it starts from that.
                self._at_cursor.setdefault(file, entry.stored)
                self.catalog.put(file, stored)

    def _parse(self, call: Call) -> None:
        """What the deadline leaves unparsed waits for the next call."""
        while self._unparsed:
            self.catalog.put(*self._unparsed.popitem())
            if self._unparsed and len(self._unparsed) % _FILES_A_REPORT == 0:
                progress = f"{len(self._unparsed)} records to go"
                if not call.seconds_left:
                    raise UserError(f"The registry is still loading ({progress}). Ask again to go on.")
                call.report(progress)
