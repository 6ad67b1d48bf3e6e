"""One reader for each kind of lineage source. Each gives a `Reading`, or raises a `UserError`."""

from collections.abc import Callable
from pathlib import Path

from bearings.graph.readers.sql import is_sql, sql_files
from bearings.graph.reading import Reading
from bearings.settings.project import LineageSource

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


def files_of(source: LineageSource) -> list[Path]:
    """The files whose change means that the source must be read again."""
    return sql_files(source.path) if source.path.is_dir() else [source.path]


def read(source: LineageSource, report: Callable[[str], None]) -> Reading:
    """Read a source by its kind, telling `report` how far it has come."""
    if source.path.is_dir() or is_sql(source.path.name):
        from bearings.graph.readers.sql.folder import read_sql

        return read_sql(source, files_of(source), report)
    if source.path.suffix.lower() in _JSON_SUFFIXES:
        from bearings.graph.readers.json_file import read_json

        return read_json(source)
    from bearings.graph.readers.sheet import read_sheet

    return read_sheet(source)
