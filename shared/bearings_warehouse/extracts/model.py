"""What every form of extract is read into, and the steps that the forms share."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TextIO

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


def header_score(row: Row, target_kind: TargetKind) -> tuple[int, int]:
    """The header is the row that names most of the table's columns. Of rows that name none, the widest is nearest."""
    named = sum(target_kind(heading) is not None for heading in headings_of(row) if heading)
    return named, 0 if named else sum(map(bool, row))


def header_index(file: str, head: Sequence[Row], target_kind: TargetKind) -> int:
    if not any(map(any, head)):
        raise UserError(f"{file} is empty. If it is being saved or copied, ask again.")
    scores = [header_score(row, target_kind) for row in head]
    best = scores.index(max(scores))
    if not scores[best][0]:
        raise no_header(file, head[best])
    return best


def no_header(file: str, row: Row) -> UserError:
    return UserError(
        f"No column of {file} is named like one of the table. It begins with: "
        f"{listed([shortened(cell, 40) for cell in row if cell.strip()], 40)}. If these are labels, pair them with "
        "the table's columns in `columns`, or export field names. If they are values, add a header."
    )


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
    """A strict UTF-8 CSV file of the extract's rows. Blank rows and repeats of the header are not data."""

    def __init__(self, file: str, header: Row, output: TextIO, separator: str, scratch: Scratch) -> None:
        self.rows = 0
        self._file, self._header, self._output, self._scratch = file, list(header), output, scratch
        self._writer = csv.writer(output, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
        self._writer.writerow(["heading"] * len(header))

    def add_lines(self, text: str, rows: int) -> None:
        """Lines that are already in the copy's form."""
        self._output.write(text)
        self.rows += rows
        self._report()

    def add_rows(self, rows: Iterable[Row], *, may_be_short: bool) -> None:
        width = len(self._header)
        for row in rows:
            if row == self._header or not any(map(str.strip, row)):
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
        is_short = len(row) < len(self._header)
        cause = "the file is cut short, or a cell has a line break" if is_short else "a cell has a separator"
        return UserError(
            f"{self._file}: row {self.rows + 1} under the header has {len(row)} cells, not {len(self._header)} "
            f"({shortened(' | '.join(row), 80)}): {cause} and no quotes. Export or copy it again."
        )


def copied(file: str, header: Row, separator: str, scratch: Scratch, fill: Callable[[Copy], None]) -> Extract:
    path = scratch.folder / "extract.csv"
    with path.open("w", encoding="utf-8", newline="") as output:
        copy = Copy(file, header, output, separator, scratch)
        fill(copy)
    return Extract(file, headings_of(header), copy.rows, scratch.csv_rows(path, len(header), separator))
