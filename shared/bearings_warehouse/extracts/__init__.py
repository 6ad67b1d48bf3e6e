"""An extract, in any of its forms, as columns of text that DuckDB can scan."""

from pathlib import Path

from bearings.errors import UserError
from bearings_warehouse.extracts.model import Extract, TargetKind
from bearings_warehouse.extracts.parquet import read_parquet
from bearings_warehouse.extracts.text import read_text
from bearings_warehouse.extracts.workbook import read_sheet
from bearings_warehouse.scratch import Scratch

__all__ = ["Extract", "read_extract"]

_READERS = {b"PAR1": read_parquet, b"PK\x03\x04": read_sheet, b"\xd0\xcf\x11\xe0": read_sheet}


def read_extract(file: Path, target_kind: TargetKind, scratch: Scratch) -> Extract:
    """Copy it into the scratch folder, by what it holds: SAP's `.xls` is usually text."""
    try:
        before = _version(file)
        with file.open("rb") as stream:
            signature = stream.read(4)
    except OSError as error:
        raise UserError(f"Cannot read {file.name}: {error.strerror}. Check that you may read it.") from None
    extract = _READERS.get(signature, read_text)(file, target_kind, scratch)
    if _version(file) != before:
        raise UserError(f"{file.name} changed while it was read. Ask again when it has been saved or copied.")
    return extract


def _version(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns
