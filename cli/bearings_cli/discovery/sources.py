"""Finds the files that state dependencies, by reading each likely one as the lineage server would."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from bearings.errors import UserError
from bearings.settings.lineage import Kind, LineageSource
from bearings_cli.discovery.files import is_old_copy
from bearings_graph import kinds
from bearings_graph.model import Graph
from bearings_graph.sap import export_files, may_be_export
from bearings_graph.sap.catalog import table_named
from bearings_graph.sap.recognition import is_export
from bearings_graph.sql import is_sql

MOST_READ = 20
_MOST_LOOKED_INTO = 200
_SHEET_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv"}
_TELLING_NAME = re.compile(r"dep|lineage|map|s2t|link|edge|завис|связ|мап+инг|поток", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    path: Path
    links: int = 0
    known: int = 0  # How many of the registry's objects it has.
    refusal: str = ""
    kind: Kind | None = None  # Set where the files alone would suggest another.


@dataclass(frozen=True)
class Sources:
    usable: Sequence[Source]  # The likeliest first.
    exports: Sequence[Source]  # Folders of SAP exports, likewise.
    refused: Sequence[Source]
    unopened: int
    sql_folder: Path | None  # Offered, never read: that can take minutes, and scripts are often only a part.


def find_sources(root: Path, files: Sequence[Path], objects: Collection[str], report: Callable[[str], None]) -> Sources:
    exported = _exported(files)
    scripts = [file.parent for file in files if is_sql(file.name)]
    folders = [
        _read(folder, objects, report, "sap" if any(each.is_relative_to(folder) for each in scripts) else None)
        for folder in list(dict.fromkeys(file.parent for file in exported))[:MOST_READ]
    ]
    likely = [file for file in files if file.suffix.lower() in _SHEET_SUFFIXES or _is_dbt_manifest(file)]
    likely = [file for file in likely if file not in exported]
    likely.sort(key=lambda file: not (_TELLING_NAME.search(file.name) or _is_dbt_manifest(file)))
    sources = [_read(file, objects, report) for file in likely[:MOST_READ]]

    def likelihood(source: Source) -> tuple[bool, int, int, float]:
        return not is_old_copy(source.path, root), source.known, source.links, source.path.stat().st_mtime

    return Sources(
        usable=sorted((source for source in sources if source.links), key=likelihood, reverse=True),
        exports=sorted((folder for folder in folders if folder.links), key=likelihood, reverse=True),
        refused=[source for source in [*folders, *sources] if not source.links],
        unopened=len(likely[MOST_READ:]),
        sql_folder=Path(os.path.commonpath(scripts)) if scripts else None,
    )


def has_exports(paths: Sequence[Path]) -> bool:
    """Whether any of these files or folders holds SAP exports."""
    return bool(_exported([file for path in paths for file in (export_files(path) if path.is_dir() else [path])]))


def _exported(files: Sequence[Path]) -> list[Path]:
    """SAP exports, told by their names or else by a look inside."""
    possible = [file for file in files if may_be_export(file.name)]
    named = [file for file in possible if table_named(file.name)]
    return [*named, *filter(_holds_export, [file for file in possible if file not in named][:_MOST_LOOKED_INTO])]


def _holds_export(file: Path) -> bool:
    try:
        return is_export(LineageSource(path=file))
    except OSError:
        return False


def _is_dbt_manifest(file: Path) -> bool:
    return file.name == "manifest.json" and file.parent.name == "target"


def _read(path: Path, objects: Collection[str], report: Callable[[str], None], kind: Kind | None = None) -> Source:
    report(path.name)
    try:
        graph = Graph([kinds.read(LineageSource(path=path, kind=kind), report)])
    except (UserError, OSError) as error:
        return Source(path, refusal=str(error))
    return Source(path, graph.link_count, len(graph.names.keys() & objects), kind=kind)
