"""What every form of extract is read into, and the steps that the forms share.

Every line of a file is a row to compare, or is accounted for in the reply. One that could be data forbids a match.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO

from bearings.errors import UserError
from bearings.names import tidy
from bearings.wording import counted, listed, shortened
from bearings_warehouse.model import Kind
from bearings_warehouse.scratch import Scratch

HEAD_ROWS = 50  # Titles may stand above the header.
_ROWS_PER_REPORT = 20_000

Row = Sequence[str]
TargetKind = Callable[[str], Kind | None]  # Of the table's column for a heading, if it has one.


@dataclass
class BlankRows:
    """BW's master data has an initial row that is all blank, and Excel leaves such rows behind that are no data."""

    certain: int = 0
    possible: int = 0


@dataclass(frozen=True)
class Extract:
    file: str
    headings: Sequence[str]  # A blank one is empty.
    rows: int
    sql: str  # The rows, as text in c0, c1 and so on.
    typed: Collection[int] = ()  # Columns that were stored as numbers or truths, and so have no user's format.
    notes: Sequence[str] = ()  # What was skipped or assumed.
    unread: Sequence[str] = ()  # Parts that may hold rows, and were not compared.
    blank_rows: BlankRows = field(default_factory=BlankRows)  # Not among `rows`.


class Header(NamedTuple):
    cells: list[str]
    kinds: Sequence[Kind | None]
    above: Sequence[Row]

    @property
    def has_margin(self) -> bool:
        """SAP leaves the first column blank, and starts only its titles there."""
        return not self.cells[0]

    def is_repeated_by(self, row: Row) -> bool:
        """Under the heading `a`, a row `a` may well be data; but not where `a` holds numbers, or beside a margin."""
        is_same = row[0].lstrip("\ufeff") == self.cells[0] and row[1:] == self.cells[1:]
        return is_same and (self.has_margin or any(kind not in (None, Kind.TEXT) for kind in self.kinds))

    def could_be_data(self, row: Row) -> bool:
        """Of a row that is not under the header. A title is one cell, or begins with a label such as `Table:`."""
        filled = [cell.strip() for cell in row if cell.strip()]
        return len(filled) >= min(len(self.cells), 2) and not filled[0].endswith(":")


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
    return Header(cells, kinds, head[:number])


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
    """A strict UTF-8 CSV file of the extract's rows."""

    def __init__(self, file: str, header: Header, output: TextIO, separator: str, scratch: Scratch) -> None:
        self.rows = self.repeats = 0
        self.blank_rows = BlankRows()
        self._blanks_since_data = 0
        self._file, self._header, self._output, self._scratch = file, header, output, scratch
        self._page_titles = {_undated(row) for row in header.above if header.has_margin and row and row[0]} - {""}
        self._writer = csv.writer(output, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
        self._writer.writerow(["heading"] * len(header.cells))

    def add_lines(self, lines: bytes, rows: int) -> None:
        """Lines that are already in the copy's form."""
        self._output.flush()
        self._output.buffer.write(lines)
        self._count(rows)
        self._report()

    def add_rows(self, rows: Iterable[Row], *, may_be_short: bool = False, has_gaps: bool = False) -> None:
        """A form that `has_gaps` also uses blank rows for its layout, as under the header."""
        width = len(self._header.cells)
        for row in rows:
            if not any(map(str.strip, row)):
                if len(row) >= min(width, 2):  # Else it is an empty line.
                    self.blank_rows.possible += 1
                    self._blanks_since_data += not has_gaps and len(row) == width
            elif self._header.is_repeated_by(row) or (row[0] and self._is_page_title(row)):
                self.repeats += 1
            else:
                if len(row) != width:
                    if any(map(str.strip, row[width:])) or (len(row) < width and not may_be_short):
                        raise self._misfit(row)
                    row = [*row[:width], *[""] * (width - len(row))]
                self._writer.writerow(row)
                self._count(1)
                if not self.rows % _ROWS_PER_REPORT:
                    self._report()

    def _count(self, rows: int) -> None:
        self.rows += rows
        if self._blanks_since_data:  # With data after them, they are no leftovers.
            self.blank_rows.certain += self._blanks_since_data
            self.blank_rows.possible -= self._blanks_since_data
            self._blanks_since_data = 0

    def _is_page_title(self, row: Row) -> bool:
        return bool(self._page_titles) and _undated(row) in self._page_titles

    def _report(self) -> None:
        self._scratch.report(f"read {self.rows:,} rows of {self._file}")

    def _misfit(self, row: Row) -> UserError:
        width = len(self._header.cells)
        cause = "the file is cut short, or a cell has a line break" if len(row) < width else "a cell has a separator"
        return UserError(
            f"{self._file}: row {self.rows + 1} under the header has {len(row)} cells, not {width} "
            f"({_quoted(row)}): {cause} and no quotes. Export or copy it again."
        )


def copied(file: str, header: Header, separator: str, scratch: Scratch, fill: Callable[[Copy], None]) -> Extract:
    path = scratch.folder / "extract.csv"
    with path.open("w", encoding="utf-8", newline="") as output:
        copy = Copy(file, header, output, separator, scratch)
        fill(copy)
    above = [row for row in header.above if any(map(str.strip, row))]
    doubtful = [row for row in above if header.could_be_data(row) and not (header.has_margin and row[0])]
    skipped = len(above) - len(doubtful) + copy.repeats
    return Extract(
        file,
        headings_of(header.cells),
        copy.rows,
        scratch.csv_rows(path, len(header.cells), separator),
        notes=[f"Skipped {counted(skipped, 'line')} of titles and repeated headers"] if skipped else [],
        unread=[f"{counted(len(doubtful), 'row')} above the header ({_quoted(doubtful[0])})"] if doubtful else [],
        blank_rows=copy.blank_rows,
    )


def _undated(title: Row) -> str:
    """Pages differ in their number, and perhaps in their time."""
    return re.sub(r"[\d\s]", "", "".join(title))


def _quoted(row: Row) -> str:
    return shortened(" | ".join(row), 80)
