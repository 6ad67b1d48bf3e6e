"""Finds the files that state dependencies, by reading each likely one as the lineage server would."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from bearings.errors import UserError
from bearings.settings.lineage import LineageSource
from bearings_cli.discovery.files import is_old_copy
from bearings_graph import kinds
from bearings_graph.model import Graph
from bearings_graph.sql import is_sql

MOST_READ = 20
_SHEET_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv"}
_TELLING_NAME = re.compile(r"dep|lineage|map|s2t|link|edge|завис|связ|мап+инг|поток", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    path: Path
    links: int = 0
    known: int = 0  # How many of the registry's objects it has.
    refusal: str = ""


@dataclass(frozen=True)
class Sources:
    usable: Sequence[Source]  # The likeliest first.
    refused: Sequence[Source]
    unopened: int
    sql_folder: Path | None  # Offered, never read: that can take minutes, and scripts are often only a part.


def find_sources(root: Path, files: Sequence[Path], objects: Collection[str], report: Callable[[str], None]) -> Sources:
    likely = [file for file in files if file.suffix.lower() in _SHEET_SUFFIXES or _is_dbt_manifest(file)]
    likely.sort(key=lambda file: not (_TELLING_NAME.search(file.name) or _is_dbt_manifest(file)))
    sources = [_read(file, objects, report) for file in likely[:MOST_READ]]

    def likelihood(source: Source) -> tuple[bool, int, int, float]:
        return not is_old_copy(source.path, root), source.known, source.links, source.path.stat().st_mtime

    scripts = [file.parent for file in files if is_sql(file.name)]
    return Sources(
        usable=sorted((source for source in sources if source.links), key=likelihood, reverse=True),
        refused=[source for source in sources if not source.links],
        unopened=len(likely[MOST_READ:]),
        sql_folder=Path(os.path.commonpath(scripts)) if scripts else None,
    )


def _is_dbt_manifest(file: Path) -> bool:
    return file.name == "manifest.json" and file.parent.name == "target"


def _read(file: Path, objects: Collection[str], report: Callable[[str], None]) -> Source:
    report(file.name)
    try:
        graph = Graph([kinds.read(LineageSource(path=file), report)])
    except (UserError, OSError) as error:
        return Source(file, refusal=str(error))
    return Source(file, graph.link_count, len(graph.names.keys() & objects))
