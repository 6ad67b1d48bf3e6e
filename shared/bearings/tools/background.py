"""Work that takes longer than a host will wait."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from bearings.errors import UserError
from bearings.tools.call import Call

_T = TypeVar("_T")
_SECONDS_A_REPORT = 1.0


class Background(Generic[_T]):
    """Work that may outlast a call: it goes on, and a later call collects the result."""

    def __init__(self, work: Callable[[Callable[[str], None]], _T], pending: str) -> None:
        """`pending` begins the reply to a call that cannot wait longer, as in "The lineage is still loading"."""
        self._pending = pending
        self._progress = "starting"
        self._future: Future[_T] = Future()
        # A daemon, so that a long read never keeps the process alive after its host has gone.
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[Callable[[str], None]], _T]) -> None:
        try:
            self._future.set_result(work(self._note))
        except BaseException as error:
            self._future.set_exception(error)

    def _note(self, progress: str) -> None:
        self._progress = progress

    def wait(self, call: Call) -> "Future[_T]":
        while not wait([self._future], timeout=min(_SECONDS_A_REPORT, call.seconds_left)).done:
            if call.is_patient:
                call.deadline += _SECONDS_A_REPORT
            if not call.seconds_left:
                raise UserError(f"{self._pending} ({self._progress}). It goes on; ask again shortly.")
            call.report(self._progress)
        return self._future
