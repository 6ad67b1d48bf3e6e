"""Tells one exported file from a team's own sheet."""

import zipfile
import zlib
from pathlib import Path

from bearings.settings.lineage import LineageSource
from bearings.text import decode
from bearings.wording import counted
from bearings_graph.sap.catalog import table_named
from bearings_graph.sap.exports import Export, exports_in
from bearings_tables.sap_list import is_sap_list

_HEAD_BYTES = 2**16


def is_export(source: LineageSource) -> bool:
    """Whether it holds an SAP table, even one that cannot be read."""
    if table_named(source.path.name) and any(is_sap_list(decode(head).text) for head in _heads(source.path)):
        return True
    return any(export.table or export.is_damaged for export in _exports(source))


def version_warnings(source: LineageSource) -> list[str]:
    """For an export that is read as a sheet, where every row is a link."""
    exports = [export for export in _exports(source) if export.table]
    if inactive := sum(export.rows - export.active_rows for export in exports):
        return [
            f"Warning: {source.path.name} is an SAP export that is read as a sheet, so it also gives the links of "
            f"{counted(inactive, 'row')} whose version (OBJVERS) is not active. "
            "To read only active versions, remove `source`, `target` and `kind` from its settings."
        ]
    if not exports and (table := table_named(source.path.name)):
        return [
            f"Warning: {source.path.name} is read as a sheet, since it lacks the field names of SAP's {table.name}. "
            "If it is an export of that table, versions (OBJVERS) that are not active give false links."
        ]
    return []


def _exports(source: LineageSource) -> list[Export]:
    """A sheet that does not mention versions is passed over without being parsed."""
    # Without its zeros, UTF-16 is as good as ASCII for this search.
    has_versions = any(b"OBJVERS" in head.replace(b"\0", b"").upper() for head in _heads(source.path))
    return exports_in(source.path, source) if has_versions else []


def _heads(file: Path) -> list[bytes]:
    """The start of the file, or of each part of a zipped workbook: a header stands there."""
    if not file.is_file():
        return []
    try:
        with zipfile.ZipFile(file) as archive:
            return [archive.open(part).read(_HEAD_BYTES) for part in archive.namelist()[:200]]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        with file.open("rb") as content:
            return [content.read(_HEAD_BYTES)]
