"""The SVN store."""

import time
from collections.abc import Collection
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from bearings.errors import UserError
from bearings.settings.address import StoreAddress
from bearings.tools.call import Call
from bearings_registry.stores.cache import Cache
from bearings_registry.stores.interface import Changes, Commit, Conflict, History, Landed, Stored, Unknown
from bearings_registry.stores.mirrored import refuse_unshared
from bearings_registry.stores.svn.client import Client
from bearings_registry.stores.svn.committing import Committing
from bearings_registry.stores.svn.history import history
from bearings_registry.stores.svn.locating import locate
from bearings_registry.stores.svn.mirror import SvnMirror, SvnSnapshot

# svnmucc notices any change to a file, but not that its whole folder was replaced by an older copy. So a write that
# skips the read relies on a recent one only.
_TRUSTED_SECONDS = 300
_WRITTEN = "r"  # Starts the version of a file that we committed and have not read back: r12.


class _Connection(NamedTuple):
    client: Client
    cache: Cache
    mirror: SvnMirror


class SvnStore:
    def __init__(self, address: StoreAddress) -> None:
        self._address = address
        self._connection: _Connection | None = None

    def changes(self, cursor: SvnSnapshot | None, call: Call) -> Changes:
        _, cache, mirror = self._connected(call)
        with cache.slot(call) as slot:
            changes = mirror.changes(slot, cursor, call)
        refuse_unshared(self._address, changes)
        return changes

    def commit(self, commit: Commit, call: Call) -> Landed | Conflict | Unknown:
        try:
            outcome = self._send(commit, call)
        except UserError as error:
            raise UserError(f"Nothing was written. {error}") from error
        if not isinstance(outcome, int):
            return outcome
        version = f"{_WRITTEN}{outcome}"
        self._connected(call).mirror.remember({file: Stored(w.content, version) for file, w in commit.writes.items()})
        where = f"Committed to SVN as r{outcome}; a checkout shows it after `svn update`."
        return Landed(where, dict.fromkeys(commit.writes, version))

    def history(self, files: Collection[str] | None, since: datetime | None, call: Call) -> History:
        client, cache, mirror = self._connected(call)
        with cache.slot(call) as slot:
            return history(client, mirror, slot, files, since, call)

    def _connected(self, call: Call) -> _Connection:
        if not self._connection:
            client = Client(locate(self._address, call))
            self._connection = _Connection(client, Cache("svn", client.url, client.remote.user), SvnMirror(client))
        return self._connection

    def _send(self, commit: Commit, call: Call) -> int | Conflict | Unknown:
        client = self._connected(call).client
        snapshot: SvnSnapshot = commit.cursor
        read_at, new_folders = snapshot.revision, list[str]()
        if read_at is None:
            read_at, new_folders = _missing_folders(client, call)
            if not new_folders:
                return Conflict()
        base = _base(commit, snapshot, read_at)
        if base is None or (len(commit.writes) == 1 and time.time() - snapshot.taken > _TRUSTED_SECONDS):
            return Conflict()
        created = (PurePosixPath(file) for file, write in commit.writes.items() if write.expected is None)
        inner = {str(folder) for path in created for folder in path.parents[:-1]} - snapshot.folders
        return Committing(client, commit, base, [*new_folders, *map(client.url_of, sorted(inner))], call).run()


def _base(commit: Commit, snapshot: SvnSnapshot, read_at: int) -> int | None:
    """The oldest revision at which a file was seen at its expected version; None if one is known not to be."""
    revisions = []
    for file, write in commit.writes.items():
        stored = snapshot.files.get(file)
        if write.expected and write.expected.startswith(_WRITTEN):
            revisions.append(int(write.expected.removeprefix(_WRITTEN)))
        elif write.expected == (stored.version if stored else None):
            revisions.append(read_at)
        else:
            return None
    return min(revisions, default=read_at)


def _missing_folders(client: Client, call: Call) -> tuple[int, list[str]]:
    """A revision, and the URLs that it lacks down to the registry's folder, outermost first."""
    url, missing = client.url, list[str]()
    while (revision := client.revision_of(url, "HEAD", call.seconds_left)) is None:
        missing.insert(0, url)
        url = url.rpartition("/")[0]
    # A teammate may have made them between our questions, and svnmucc would then put over that teammate's files.
    if missing and client.revision_of(missing[0], str(revision), call.seconds_left) is not None:
        return _missing_folders(client, call)
    return revision, missing
