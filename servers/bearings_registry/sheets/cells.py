"""A record's text in a cell, which cannot hold all that a record can."""

import re

from bearings.names import tidy
from bearings.tables import Sheet
from bearings.tables.writing import CELL_CHARACTERS, unguarded

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CUT = "… (cut to fit a cell)"
_ROOM = CELL_CHARACTERS - 767  # The rest is for that remark, and for the writer's escapes.


def cell_text(text: str) -> str:
    """Text that both a workbook and a CSV file give back as it is."""
    text = _CONTROL.sub("\ufffd", text)
    units = text.encode("utf-16-le")  # As Excel counts.
    return text if len(units) <= 2 * _ROOM else units[: 2 * _ROOM].decode("utf-16-le", "ignore") + _CUT


def meant(sheet: Sheet, cell: str) -> str:
    """A cell's text. Only a CSV file needs an apostrophe to keep `=1+1` from being a formula."""
    return (cell if sheet.name else unguarded(cell)).strip()


def repeats(cell: str, text: str) -> bool:
    """Whether a cell only says what a record already does, allowing for what a trip through Excel changes."""
    return bool({tidy(cell), tidy(unguarded(cell))} & {tidy(text), tidy(cell_text(text))})
