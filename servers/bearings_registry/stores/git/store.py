"""The Git store."""

from collections.abc import Collection
from datetime import datetime

from bearings.errors import UserError
from bearings.settings.address import StoreAddress
from bearings.tools.call import Call
from bearings_registry.stores.cache import Cache
from bearings_registry.stores.git.committing import Committing
from bearings_registry.stores.git.history import history
from bearings_registry.stores.git.locating import locate
from bearings_registry.stores.git.mirror import GitMirror, GitSnapshot
from bearings_registry.stores.interface import Changes, Commit, Conflict, History, Landed, Unknown
from bearings_registry.stores.mirrored import refuse_unshared


class GitStore:
    def __init__(self, address: StoreAddress) -> None:
        self._address = address
        self._connection: tuple[Cache, GitMirror] | None = None
        self._latest: GitSnapshot | None = None  # Read or written. A commit is first tried on it, without a fetch.

    def changes(self, cursor: GitSnapshot | None, call: Call) -> Changes:
        cache, mirror = self._connected()
        with cache.slot(call) as slot:
            changes = mirror.changes(slot, cursor, call)
        refuse_unshared(self._address, changes)
        if not changes.stale:
            self._latest = changes.cursor
        return changes

    def commit(self, commit: Commit, call: Call) -> Landed | Conflict | Unknown:
        cache, mirror = self._connected()
        try:
            with cache.slot(call) as slot:
                last_known = self._latest or mirror.refreshed(slot, None, call)
                outcome = Committing(mirror, slot, commit, call).run(last_known)
                if not isinstance(outcome, GitSnapshot):
                    return outcome
        except UserError as error:
            raise UserError(f"Nothing was written. {error}") from error
        self._latest = outcome
        written = {file: outcome.files[file] for file in commit.writes}
        mirror.remember(written)
        where = f"Pushed to {mirror.branch} as {outcome.tip[:8]}; a checkout of that branch shows it after `git pull`."
        return Landed(where, {file: stored.version for file, stored in written.items()})

    def history(self, files: Collection[str] | None, since: datetime | None, call: Call) -> History:
        cache, mirror = self._connected()
        with cache.slot(call) as slot:
            return history(mirror, slot, self._latest, files, since, call)

    def _connected(self) -> tuple[Cache, GitMirror]:
        if not self._connection:
            place = locate(self._address)
            self._connection = Cache("git", str(place.client.remote), place.branch, place.folder), GitMirror(place)
        return self._connection
