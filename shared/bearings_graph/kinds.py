"""A source has a kind, and each kind has one reader, which gives a `Reading` or raises a `UserError`."""

from collections.abc import Callable
from pathlib import Path

from bearings.settings.lineage import LineageSource
from bearings_graph.reading import Reading
from bearings_graph.sql import is_sql, sql_files

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


def files_of(source: LineageSource) -> list[Path]:
    """The files whose change means that the source must be read again."""
    return sql_files(source.path) if source.path.is_dir() else [source.path]


def read(source: LineageSource, report: Callable[[str], None]) -> Reading:
    """Read a source by its kind, telling `report` how far it has come."""
    if source.path.is_dir() or is_sql(source.path.name):
        from bearings_graph.sql.folder import read_sql

        return read_sql(source, files_of(source), report)
    if source.path.suffix.lower() in _JSON_SUFFIXES:
        from bearings_graph.json_file import read_json

        return read_json(source)
    from bearings_graph.sheet import read_sheet

    return read_sheet(source)
