"""Excel's formats. A cell that is stored as a number or a moment is taken in full, not as it is shown."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path

from bearings.errors import UserError
from bearings.wording import listed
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
    sheet = _only_sheet(file, target_kind)
    width = max(map(len, sheet.rows))
    if width * len(sheet.rows) > _MOST_CELLS:
        raise UserError(f"{sheet.place} spans over {_MOST_CELLS:,} cells. Delete stray cells, or export it as text.")
    header = find_header(file.name, [_widened(row, width) for row in sheet.rows[:HEAD_ROWS]], target_kind)
    rows = islice(_exact_rows(file, sheet, header.kinds), header.number + 1, None)
    return copied(file.name, header, ",", scratch, lambda copy: copy.add_rows(rows, may_be_short=False))


def _only_sheet(file: Path, target_kind: TargetKind) -> Sheet:
    """Rows that go on in a second sheet must not be passed over."""
    sheets = [sheet for sheet in read_workbook(file).sheets if sheet.rows]
    if not sheets:
        raise UserError(f"{file.name} is empty. Export it again.")
    scores = [max(header_score(row, target_kind) for row in sheet.rows[:HEAD_ROWS]) for sheet in sheets]
    best = sheets[scores.index(max(scores))]
    width = max(map(len, best.rows))
    alike = [
        sheet.name
        for sheet, score in zip(sheets, scores, strict=True)
        if score == max(scores) or max(map(len, sheet.rows)) == width
    ]
    if len(alike) > 1:
        raise UserError(f"{file.name} has rows in several sheets: {listed(alike)}. Keep one, or export it as text.")
    return best


def _exact_rows(file: Path, sheet: Sheet, kinds: Sequence[Kind | None]) -> Iterator[Row]:
    from python_calamine import CalamineWorkbook

    with file.open("rb") as stream:
        stored = CalamineWorkbook.from_filelike(stream).get_sheet_by_name(sheet.name)
    left, faults = (stored.start or (0, 0))[1], sheet.cells.faults
    for top, (texts, values) in enumerate(zip(sheet.rows, chain(stored.iter_rows(), repeat(())), strict=False)):
        row = _widened(texts, len(kinds))
        for position, value in zip(range(left, len(kinds)), values, strict=False):
            if isinstance(value, float) and not (value.is_integer() and abs(value) < 1e21):
                row[position] = _in_full(value, kinds[position])
            elif isinstance(value, datetime.datetime) and value.time() != datetime.time():
                row[position] = value.isoformat(" ")
        if faults:  # A cell with an error must not pass for a blank one.
            row = [faults.get((top, position), text) for position, text in enumerate(row)]
        yield row


def _widened(row: Row, width: int) -> list[str]:
    return [*row, *[""] * (width - len(row))]


def _in_full(value: float, kind: Kind | None) -> str:
    """With an exponent, `1.234` cannot be taken for a thousand, whatever the format of the cells that hold text."""
    text = repr(value)
    return f"{text}e0" if kind and kind.is_number and "e" not in text else text
