"""Long commands at a terminal."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from bearings.settings.flags import Settings
from bearings.tools.call import Call

_COMMAND_SECONDS = 1_800  # No host is waiting, but a command must still end.


@contextmanager
def long_call(settings: Settings, activity: str) -> Iterator[Call]:
    """A call with a generous deadline, whose progress shows on stderr if that is a terminal."""
    with Console(stderr=True).status(Text(activity)) as status:
        yield Call(
            settings.user_name(),
            deadline=time.monotonic() + _COMMAND_SECONDS,
            report=lambda progress: status.update(Text(f"{activity}: {progress}")),
        )
