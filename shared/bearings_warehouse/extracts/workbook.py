"""Excel's formats. A cell that is stored as a number or a moment is taken in full, not as it is shown."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product, repeat
from pathlib import Path

from bearings.errors import UserError
from bearings_tables import Sheet, read_workbook
from bearings_warehouse.extracts.model import (
    HEAD_ROWS,
    Extract,
    Row,
    TargetKind,
    copied,
    find_header,
    header_score,
)
from bearings_warehouse.model import Kind
from bearings_warehouse.scratch import Scratch

_MOST_CELLS = 40_000_000


def read_sheet(file: Path, target_kind: TargetKind, scratch: Scratch) -> Extract:
    scratch.report(f"reading {file.name}")
    sheets = [sheet for sheet in read_workbook(file).sheets if sheet.rows]
    if not sheets:
        raise UserError(f"{file.name} is empty. Export it again.")
    sheet = max(sheets, key=lambda sheet: max(header_score(row, target_kind) for row in sheet.rows[:HEAD_ROWS]))
    width = max(map(len, sheet.rows))
    if width * len(sheet.rows) > _MOST_CELLS:
        raise UserError(f"{sheet.place} spans over {_MOST_CELLS:,} cells. Delete stray cells, or export it as text.")
    rows = _stored_texts(sheet, width)
    header = find_header(file.name, rows[:HEAD_ROWS], target_kind)
    body = islice(_exact_rows(file, sheet, rows, header.kinds), len(header.above) + 1, None)
    extract = copied(file.name, header, ",", scratch, lambda copy: copy.add_rows(body, has_gaps=True))
    others = [other for other in sheets if other is not sheet]
    unread = [f"the sheet {other.name}" for other in others if any(map(header.could_be_data, other.rows))]
    notes = [f"Only the sheet {sheet.name} was read"] if others else []
    return replace(extract, notes=[*extract.notes, *notes], unread=[*extract.unread, *unread])


def _stored_texts(sheet: Sheet, width: int) -> list[list[str]]:
    """A merged range holds its value once, and a cell with an error must not pass for a blank one."""
    rows = [[*row, *[""] * (width - len(row))] for row in sheet.rows]
    for top, left, bottom, right in sheet.cells.merged:
        for down, across in product(range(top, min(bottom + 1, len(rows))), range(left, min(right + 1, width))):
            if (down, across) != (top, left):
                rows[down][across] = ""
    for (down, across), fault in sheet.cells.faults.items():
        if across < width:
            rows[down][across] = fault
    return rows


def _exact_rows(file: Path, sheet: Sheet, rows: list[list[str]], kinds: Sequence[Kind | None]) -> Iterator[Row]:
    from python_calamine import CalamineWorkbook

    with file.open("rb") as stream:
        stored = CalamineWorkbook.from_filelike(stream).get_sheet_by_name(sheet.name)
    left = (stored.start or (0, 0))[1]
    for row, values in zip(rows, chain(stored.iter_rows(), repeat(())), strict=False):
        for position, value in zip(range(left, len(kinds)), values, strict=False):
            if isinstance(value, float) and not (value.is_integer() and abs(value) < 1e21):
                row[position] = _in_full(value, kinds[position])
            elif isinstance(value, datetime.datetime) and value.time() != datetime.time():
                row[position] = value.isoformat(" ")
        yield row


def _in_full(value: float, kind: Kind | None) -> str:
    """With an exponent, `1.234` cannot be taken for a thousand, whatever the format of the cells that hold text."""
    text = repr(value)
    return f"{text}e0" if kind and kind.is_number and "e" not in text else text
