"""Lineage from exports of SAP BW's own metadata tables.

`catalog` lists those tables, and `exports` reads a file's active rows, in any of the `layouts`. From the rows,
`loads` finds the steps between `objects`, `routines` their code and (with `abap`) its look-ups, and `texts` the
descriptions. `reader` runs it all, and then the `checks`. When an object is asked about, `details` adds its `columns`
and `mappings`. `recognition` tells one exported file from a sheet.

This module only finds the files. That happens on every call, so it imports none of the readers.
"""

import os
from pathlib import Path

# SAP also saves web pages. They cannot be read, but are listed so that the user is told.
_SUFFIXES = (".txt", ".csv", ".tsv", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".htm", ".html", ".mhtml")


def may_be_export(file_name: str) -> bool:
    return file_name.lower().endswith(_SUFFIXES) and not file_name.startswith((".", "~$"))


def export_files(folder: Path) -> list[Path]:
    """Not those of its subfolders, where teams keep older exports."""
    try:
        with os.scandir(folder) as entries:
            return sorted(Path(entry) for entry in entries if may_be_export(entry.name) and entry.is_file())
    except OSError:
        return []
