"""What the servers of one process share."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from bearings.settings.flags import Settings

if TYPE_CHECKING:
    from bearings.settings.project import Project

_T = TypeVar("_T")


class Workspace:
    """The settings, and everything that is kept between calls. Making one reads nothing and never fails."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._lock = threading.RLock()
        self._kept: dict[object, Any] = {}
        self._last: tuple[object, Project] | None = None

    def project(self) -> "Project":
        """The team's settings as they are now, with the flags applied."""
        from bearings.settings.project import parse_project, read_settings_file

        file = self.settings.file()
        content = read_settings_file(file) if file else b""
        if (last := self._last) is None or last[0] != (file, content):
            self._last = last = ((file, content), parse_project(self.settings, file, content))
        return last[1]

    def shared(self, make: Callable[["Workspace"], _T]) -> _T:
        """The one result of `make` here, made on first use. So two servers read one lineage once."""
        with self._lock:
            if make not in self._kept:
                self._kept[make] = make(self)
            return cast(_T, self._kept[make])
