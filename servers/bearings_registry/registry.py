"""Lends the plan to readers, and writes by compare-and-swap."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bearings.errors import UserError
from bearings.settings.flags import FILE_NAME
from bearings.tools.call import Call
from bearings.workspace import Workspace
from bearings_graph.loading import current_lineage
from bearings_registry.pacing import back_off
from bearings_registry.plan import Plan
from bearings_registry.replica import Replica
from bearings_registry.statuses import Statuses
from bearings_registry.stores.interface import FIRST_WRITE_MAKES_IT, Commit, Landed, Store, Stored, Unknown
from bearings_registry.writes.change import Decision


class Registry:
    """Follows the settings as they are at each call. Making one reads nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._replica: Replica | None = None
        self._last_plan: tuple[object, Plan] | None = None

    def statuses(self) -> Statuses:
        return Statuses(self._workspace.project().registry.statuses)

    def store(self) -> Store:
        return self._current_replica().store

    @contextmanager
    def reading(self, call: Call) -> Iterator[Plan]:
        """Lend the plan as the store has it now."""
        with self._lent(self._current_replica(), call, refresh=True) as plan:
            yield plan

    def write(self, call: Call, decide: Callable[[Plan], Decision], *, self_contained: bool = False) -> str:
        """Read, decide and commit; if someone else got there first, do all three again. Text is never merged.

        A `self_contained` decision depends on no record but the one that it changes. It is first tried on what is
        already in memory, since the commit itself then checks all that matters.
        """
        if not call.user:
            raise UserError("The login name is unknown here. Start the server with --user NAME.")
        replica, operation = self._current_replica(), uuid.uuid4().hex
        attempt = 0
        while True:
            started = time.monotonic()
            from_memory = self_contained and attempt == 0
            attempt += 1
            try:
                with self._lent(replica, call, refresh=not from_memory) as plan:
                    if replica.stale:
                        raise UserError(f"Nothing was written. {replica.notice}")
                    decision = decide(plan)
                    writes, cursor = decision.writes(plan), replica.cursor
            except UserError:
                if from_memory:
                    continue  # A refusal is decided only against the store's present state.
                raise
            if from_memory and not (writes and all(write.expected for write in writes.values())):
                continue
            if not writes:
                return "\n".join([*decision.reply, *plan.notices])
            if not call.seconds_left:
                raise UserError("Time ran out before the commit, so nothing was written. Try again.")
            outcome = replica.store.commit(
                Commit(writes, cursor, call.user, decision.message(call.user), operation), call
            )
            if isinstance(outcome, Landed):
                replica.remember({file: Stored(writes[file].content, v) for file, v in outcome.versions.items()})
                notices = [notice.replace(FIRST_WRITE_MAKES_IT, "this write made it") for notice in plan.notices]
                return "\n".join([*decision.reply, outcome.where, *notices])
            if isinstance(outcome, Unknown):
                raise UserError(f"Outcome unknown: {outcome.reason}. Check with get_status before repeating the write.")
            if not from_memory:
                back_off(attempt, time.monotonic() - started, call)

    def _current_replica(self) -> Replica:
        address = self._workspace.project().store_address()
        with self._lock:
            if address.private and self._replica and not self._replica.address.private:
                raise UserError(f"The {FILE_NAME} that named the registry is gone. Put it back, or restart the host.")
            if self._replica is None or self._replica.address != address:
                self._replica = Replica(address)
            return self._replica

    @contextmanager
    def _lent(self, replica: Replica, call: Call, *, refresh: bool) -> Iterator[Plan]:
        project = self._workspace.project()
        lineage = current_lineage(self._workspace, call)
        if not replica.lock.acquire(timeout=call.seconds_left):
            raise UserError("The registry is busy with earlier calls. Nothing was written; try again.")
        try:
            if refresh:
                replica.refresh(call)
            else:
                replica.recall()
            notices = [*filter(None, [replica.notice]), *lineage.notices]
            basis = (replica.catalog, replica.catalog.edition, lineage.graph, lineage.target, project, notices)
            # A plan remembers the objects that it has worked out, so it is kept until something changes.
            if (last := self._last_plan) is None or last[0] != basis:
                plan = Plan(replica.catalog, lineage, project, notices)
                self._last_plan = last = (basis, plan)
            yield last[1]
        finally:
            replica.lock.release()
