"""A source has a kind, and each kind has one reader, which gives a `Reading` or raises a `UserError`."""

from collections.abc import Callable
from pathlib import Path

from bearings.errors import UserError
from bearings.settings.lineage import Kind, LineageSource
from bearings.wording import counted
from bearings_graph.reading import Reading
from bearings_graph.sap import export_files
from bearings_graph.sap.catalog import table_named
from bearings_graph.sql import is_sql, sql_files

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


def files_of(source: LineageSource) -> list[Path]:
    """The files whose change means that the source must be read again. This runs on every call, and opens none."""
    return _folder(source)[1] if source.path.is_dir() else [source.path]


def read(source: LineageSource, report: Callable[[str], None]) -> Reading:
    """Read a source by its kind, telling `report` how far it has come."""
    kind, files = _folder(source) if source.path.is_dir() else (_kind_of_file(source), [source.path])
    if source.path.is_dir() and kind not in ("sql", "sap"):
        raise UserError(f"{source.path} is a folder, and a source of kind {kind} is one file. Name that file.")
    match kind:
        case "sql":
            from bearings_graph.sql.folder import read_sql

            reading = read_sql(source, files, report)
        case "sap":
            from bearings_graph.sap.reader import read_sap

            reading = read_sap(source, files, report)
        case "dbt" | "openlineage":
            from bearings_graph.json_file import read_json

            reading = read_json(source)
        case "sheet":
            from bearings_graph.sap.recognition import version_warnings
            from bearings_graph.sheet import read_sheet

            reading = read_sheet(source)
            reading.notices += version_warnings(source)
    if source.kind and source.kind != reading.kind:
        raise UserError(f"{reading.label} is of kind {reading.kind}, not {source.kind}. Remove or correct its `kind`.")
    if source.path.is_dir() and not source.kind:
        reading.warnings += _left_unread(source.path, kind)
    return reading


def _folder(source: LineageSource) -> tuple[Kind, list[Path]]:
    """SQL, unless it has none or has more files that are named after SAP's tables."""
    scripts = sql_files(source.path) if source.kind in (None, "sql") else []
    exports = export_files(source.path) if source.kind in (None, "sap") else []
    script_count = sum(is_sql(file.name) for file in scripts)
    is_sap = bool(exports) and (not script_count or _named_count(exports) > script_count)
    kind = source.kind or ("sap" if is_sap else "sql")
    return kind, exports if kind == "sap" else scripts


def _kind_of_file(source: LineageSource) -> Kind:
    if source.kind:
        return source.kind
    if is_sql(source.path.name):
        return "sql"
    if source.path.suffix.lower() in _JSON_SUFFIXES:
        return "dbt"  # Or OpenLineage: one reader parses the JSON, and tells them apart.
    from bearings_graph.sap.recognition import is_export

    return "sap" if not (source.source or source.target) and is_export(source) else "sheet"


def _left_unread(folder: Path, kind: Kind) -> list[str]:
    if kind == "sap":
        other, noun, count = "sql", "SQL file", sum(is_sql(file.name) for file in sql_files(folder))
    else:
        other, noun, count = "sap", "SAP export", _named_count(export_files(folder))
    advice = f"To read both, list it again under `lineage`, with `kind: {other}`."
    return [f"{folder.name} also holds {counted(count, noun)}. {advice}"] if count else []


def _named_count(files: list[Path]) -> int:
    return sum(table_named(file.name) is not None for file in files)
