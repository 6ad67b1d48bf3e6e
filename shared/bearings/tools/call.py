"""What a tool knows about the call that it is serving."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from bearings.limits import CALL_SECONDS

_SECONDS_TO_ANSWER = 5


@dataclass
class Call:
    """A tool that declares a parameter of this type gets one; the model never sees it."""

    user: str
    deadline: float = field(default_factory=lambda: time.monotonic() + CALL_SECONDS - _SECONDS_TO_ANSWER)
    report: Callable[[str], None] = lambda progress: None
    cancelled: threading.Event = field(default_factory=threading.Event)  # By the host; running out of time is not that.
    is_patient: bool = (
        False  # A person is waiting, not a host: background work is waited for, and takes none of its time.
    )

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.cancelled.is_set() else max(0.0, self.deadline - time.monotonic())
