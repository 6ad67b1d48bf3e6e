"""What every form of extract is read into, and the steps that the forms share."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TextIO

from bearings.errors import UserError
from bearings.names import tidy
from bearings.wording import listed, shortened
from bearings_warehouse.model import Kind
from bearings_warehouse.scratch import Scratch

HEAD_ROWS = 50  # Titles may stand above the header.
_ROWS_PER_REPORT = 20_000

Row = Sequence[str]
TargetKind = Callable[[str], Kind | None]  # Of the table's column for a heading, if it has one.


@dataclass(frozen=True)
class Extract:
    file: str
    headings: Sequence[str]  # A blank one is empty.
    rows: int
    sql: str  # The rows, as text in c0, c1 and so on.
    typed: Collection[int] = ()  # Columns that were stored as numbers, and so have no user's format.
    doubt: str = ""  # What to suspect, should it differ from the table.


class Header(NamedTuple):
    number: int  # Of its row, from 0.
    cells: list[str]
    kinds: Sequence[Kind | None]

    def is_repeated_by(self, row: Row) -> bool:
        """Under the heading `a`, a row `a` may well be data; but not where `a` holds numbers, or in SAP's margin."""
        return row == self.cells and (not row[0] or any(kind not in (None, Kind.TEXT) for kind in self.kinds))


def header_score(row: Row, target_kind: TargetKind) -> tuple[int, int]:
    """The header is the first row that names most of the table's columns, and of those the widest."""
    named = sum(target_kind(heading) is not None for heading in headings_of(row) if heading)
    return named, sum(map(bool, row))


def find_header(file: str, head: Sequence[Row], target_kind: TargetKind) -> Header:
    if not any(map(any, head)):
        raise UserError(f"{file} is empty. If it is being saved or copied, ask again.")
    number = max(range(len(head)), key=lambda number: header_score(head[number], target_kind))
    cells = list(head[number])
    kinds = [target_kind(heading) for heading in headings_of(cells)]
    if not any(kinds):
        raise UserError(
            f"No column of {file} is named like one of the table, or all such are left out. It begins with: "
            f"{listed([shortened(cell, 40) for cell in cells if cell.strip()], 40)}. If these are labels, pair them "
            "with the table's columns in `columns`, or export field names. If they are values, add a header."
        )
    return Header(number, cells, kinds)


def headings_of(row: Row) -> list[str]:
    """Labels repeat, so the second `Crcy` is `Crcy (2)`."""
    seen: Counter[str] = Counter()
    headings = []
    for heading in map(tidy, row):
        seen[heading.casefold()] += 1
        number = seen[heading.casefold()]
        headings.append(f"{heading} ({number})" if heading and number > 1 else heading)
    return headings


class Copy:
    """A strict UTF-8 CSV file of the extract's rows. Blank rows are not data, nor is a header that is repeated."""

    def __init__(self, file: str, header: Header, output: TextIO, separator: str, scratch: Scratch) -> None:
        self.rows = 0
        self._file, self._header, self._output, self._scratch = file, header, output, scratch
        self._writer = csv.writer(output, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
        self._writer.writerow(["heading"] * len(header.cells))

    def add_lines(self, lines: bytes, rows: int) -> None:
        """Lines that are already in the copy's form."""
        self._output.flush()
        self._output.buffer.write(lines)
        self.rows += rows
        self._report()

    def add_rows(self, rows: Iterable[Row], *, may_be_short: bool) -> None:
        width = len(self._header.cells)
        for row in rows:
            if self._header.is_repeated_by(row) or not any(map(str.strip, row)):
                continue
            if len(row) != width:
                if any(map(str.strip, row[width:])) or (len(row) < width and not may_be_short):
                    raise self._misfit(row)
                row = [*row[:width], *[""] * (width - len(row))]
            self._writer.writerow(row)
            self.rows += 1
            if not self.rows % _ROWS_PER_REPORT:
                self._report()

    def _report(self) -> None:
        self._scratch.report(f"read {self.rows:,} rows of {self._file}")

    def _misfit(self, row: Row) -> UserError:
        width = len(self._header.cells)
        cause = "the file is cut short, or a cell has a line break" if len(row) < width else "a cell has a separator"
        return UserError(
            f"{self._file}: row {self.rows + 1} under the header has {len(row)} cells, not {width} "
            f"({shortened(' | '.join(row), 80)}): {cause} and no quotes. Export or copy it again."
        )


def copied(file: str, header: Header, separator: str, scratch: Scratch, fill: Callable[[Copy], None]) -> Extract:
    path = scratch.folder / "extract.csv"
    with path.open("w", encoding="utf-8", newline="") as output:
        copy = Copy(file, header, output, separator, scratch)
        fill(copy)
    return Extract(file, headings_of(header.cells), copy.rows, scratch.csv_rows(path, len(header.cells), separator))
