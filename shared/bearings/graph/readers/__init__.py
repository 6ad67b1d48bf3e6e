"""One reader for each kind of lineage source. Each gives a `Reading`, or raises a `UserError`."""

from collections.abc import Callable
from pathlib import Path

from bearings.graph.reading import Reading
from bearings.settings.project import LineageSource


def files_of(source: LineageSource) -> list[Path]:
    """The files whose change means that the source must be read again."""
    return [source.path]


def read(source: LineageSource, report: Callable[[str], None]) -> Reading:
    """Read a source by its kind, telling `report` how far it has come."""
    from bearings.graph.readers.sheet import read_sheet

    return read_sheet(source)
