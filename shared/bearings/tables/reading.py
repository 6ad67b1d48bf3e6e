"""Reads a file by what it holds, whatever its extension says."""

import csv
import io
from functools import partial
from pathlib import Path

from bearings.errors import UserError
from bearings.tables.model import Cells, Sheet, Workbook
from bearings.text import DEFAULT_CODE_PAGE, decode


def read_workbook(path: Path, *, encoding: str = DEFAULT_CODE_PAGE, separator: str = "") -> Workbook:
    """The sheets of a workbook, or the one sheet of a CSV file."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if not data.startswith((b"PK", b"\xd0\xcf")):
        decoded = decode(data, encoding)
        separator = separator or max(",;\t", key=decoded.text[:2000].count)
        cells = Cells(list(csv.reader(io.StringIO(decoded.text, newline=""), delimiter=separator)))
        return Workbook(path.name, [Sheet(path.name, "", lambda: cells)], "" if decoded.is_unicode else encoding)
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def load(name: str) -> Cells:
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        return Cells([[str(cell).removesuffix(".0") for cell in row] for row in rows])

    return Workbook(path.name, [Sheet(path.name, name, partial(load, name)) for name in book.sheet_names])
