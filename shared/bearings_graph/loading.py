"""Keeps the graph in step with its files."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bearings.errors import UserError
from bearings.settings.lineage import LineageSource
from bearings.tools.background import Background
from bearings.tools.call import Call
from bearings.wording import counted, shortened
from bearings.workspace import Workspace
from bearings_graph import kinds
from bearings_graph.model import Graph
from bearings_graph.reading import Reading

_Stamp = list[tuple[object, ...]]


@dataclass(frozen=True)
class Lineage:
    graph: Graph
    readings: Sequence[Reading] = ()
    notices: Sequence[str] = ()  # What every answer from this graph must say about it.
    target: "Lineage | None" = None  # The sources with `side: target`, whose names are apart from these.


def current_lineage(workspace: Workspace, call: Call) -> Lineage:
    """The lineage as its files are now; empty if none is set."""
    return workspace.shared(_Loaders).of(workspace.project().lineage).current(call)


class _Loaders:
    def __init__(self, workspace: Workspace) -> None:
        self._lock = threading.Lock()
        self._loader = _Loader(())

    def of(self, sources: tuple[LineageSource, ...]) -> "_Loader":
        with self._lock:
            if self._loader.sources != sources:
                self._loader = _Loader(sources)
            return self._loader


class _Loader:
    def __init__(self, sources: tuple[LineageSource, ...]) -> None:
        self.sources = sources
        self._lock = threading.Lock()
        self._good: dict[LineageSource, tuple[_Stamp, Reading]] = {}
        self._last = Lineage(Graph())
        self._last_stamps: list[_Stamp] | None = None
        self._job: tuple[list[_Stamp], Background[Lineage]] | None = None

    def current(self, call: Call) -> Lineage:
        stamps = [_stamp(source) for source in self.sources]
        while True:
            with self._lock:
                if started_here := self._job is None:
                    if stamps == self._last_stamps:
                        return self._last
                    self._job = (stamps, Background(self._load, "The lineage is still loading"))
                job = self._job
            assert job is not None
            outcome = job[1].wait(call)
            with self._lock:
                if self._job is job:
                    self._job = None
            # A read that an earlier call began may have seen older files.
            if started_here or job[0] == stamps:
                return outcome.result()

    def _load(self, report: Callable[[str], None]) -> Lineage:
        stamps = [_stamp(source) for source in self.sources]
        failures = []
        for source, stamp in zip(self.sources, stamps, strict=True):
            if source in self._good and self._good[source][0] == stamp:
                continue
            report(f"reading {source.path.name}")
            try:
                self._good[source] = (stamp, _read(source, report))
            except UserError as error:
                if source not in self._good:
                    raise
                failures.append(
                    f"Warning: {source.path.name} is unreadable now, so this is the last good graph. "
                    + shortened(str(error), 300)
                )
        readings = [self._good[source][1] for source in self.sources]
        unchanged = list(map(id, readings)) == list(map(id, self._last.readings))
        graph = self._last.graph if unchanged else Graph(readings)
        self._last = Lineage(graph, readings, [*failures, *_notices(readings)])
        # A failure may pass with no change to the file, as when Excel lets go of it.
        self._last_stamps = None if failures else stamps
        return self._last


def _read(source: LineageSource, report: Callable[[str], None]) -> Reading:
    try:
        source.path.stat()
        return kinds.read(source, report)
    except OSError as error:
        raise UserError(
            f"Cannot read {error.filename or source.path}: {error.strerror}. "
            "Check the path in --lineage, or under `lineage` in bearings.yaml."
        ) from error


def _stamp(source: LineageSource) -> _Stamp:
    return [_file_stamp(file) for file in kinds.files_of(source)]


def _file_stamp(file: Path) -> tuple[object, ...]:
    try:
        stat = file.stat()
    except OSError:
        return (file,)
    return (file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)


def _notices(readings: Sequence[Reading]) -> list[str]:
    notices = [notice for reading in readings for notice in reading.notices]
    unread = [f"{counted(len(each.unread), each.unit)} of {each.label}" for each in readings if each.unread]
    return [*notices, f"Not read: {', '.join(unread)}. See check_lineage."] if unread else notices
