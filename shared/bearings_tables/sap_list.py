"""The list that SAP saves as "unconverted" text: padded cells between bars, in a frame of dashes.

    05.10.2026   Dynamic List Display   1
    -------------------------------------
    |  INFOCUBE|OBJVERS|PARTCUBE        |
    -------------------------------------
    |  ZSD_M01 |A      |ZSD_C01         |
    -------------------------------------

Nothing is quoted, so a bar within a cell is told by its position. A long list repeats its title and header.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from bearings.errors import UserError

_HEAD_LINES = 60  # Titles, and boxes of statistics and filters, stand above the header.
_RULE = re.compile(r"-{4,}|\|-[-|+]{2,}-\|")
_FRAME = re.compile(r"-{4,}")
_TOTAL = re.compile(r"\|\*+[ |]")


def is_sap_list(text: str) -> bool:
    """Whether a text is such a list. Its first 100,000 characters are enough."""
    return _header_index(_head(text[:100_000].split("\n"))) is not None


def sap_list_rows(
    file: str, lines: Iterable[str], *, padded: bool = False, on_total: Callable[[str], None] = lambda line: None
) -> Iterator[tuple[int, list[str]]]:
    """The header, then each row, with its line number from 1. Totals are left out, and passed to `on_total`.

    Cells lose the blanks around them unless `padded`. A list that is damaged or cut short is a `UserError`, raised
    where the fault is reached.
    """
    rest = iter(lines)
    head = _head(rest)
    start = _header_index(head)
    if start is None:
        raise UserError(
            f"{file} has no header between two lines of dashes: it is cut short, or so wide that its rows wrap. "
            "Export it again, as a spreadsheet if this recurs."
        )
    header = head[start]
    bars = [position for position, character in enumerate(header) if character == "|"]
    width = len(bars) - 1
    has_check_boxes = header[1 : bars[1]].isspace()  # SE16 gives them a nameless first column.
    body = _row_lines(file, header, enumerate(chain(head[start + 1 :], rest), start + 2), on_total)
    for number, line in chain([(start + 1, header)], body):
        # Splitting is quicker than slicing, and also right where wide letters have shifted the bars.
        cells = line[1:-1].split("|")
        if len(cells) != width or line[-1] != "|":
            if len(line) != len(header) or any(line[bar] != "|" for bar in bars):
                raise _damaged(file, number)
            cells = [line[left + 1 : right] for left, right in pairwise(bars)]
        if has_check_boxes:
            del cells[0]
        yield number, cells if padded else list(map(str.strip, cells))


def _head(lines: Iterable[str]) -> list[str]:
    return [line.rstrip() for line in islice(lines, _HEAD_LINES)]


def _header_index(head: Sequence[str]) -> int | None:
    """The first line of the list's first box. The boxes above it are narrower or undivided, and have other headings."""
    boxed = [
        index
        for index in range(1, len(head) - 1)
        if head[index].startswith("|")
        and head[index][1:].endswith("|")
        and _FRAME.fullmatch(head[index - 1])
        and _RULE.fullmatch(head[index + 1])
    ]
    if not boxed:
        return None
    divided = [index for index in boxed if head[index].count("|") > 2]
    widest = max(divided or boxed, key=lambda index: len(head[index - 1]))
    # Each page, and each list that was appended, has the widths of its own values.
    headings = set(filter(None, _stripped(head[widest])))
    return next((index for index in divided or boxed if headings & set(_stripped(head[index]))), widest)


def _stripped(line: str) -> list[str]:
    return list(map(str.strip, line.split("|")))


def _row_lines(
    file: str, header: str, lines: Iterable[tuple[int, str]], on_total: Callable[[str], None]
) -> Iterator[tuple[int, str]]:
    """The lines under the header, without rules, page titles, repeated headers and totals."""
    has_margin = header.startswith(("|  ", "| |"))
    has_rows = is_open = False  # A rule closes the rows above it.
    for number, line in lines:
        line = line.rstrip()
        if is_open and has_rows and line[:1] == "|" and line[1:2] not in "-*":  # Nearly every line, so it goes first.
            yield number, line
        elif _RULE.fullmatch(line):
            is_open = False
        elif not line.startswith("|"):
            if line and is_open:
                raise _damaged(file, number)
        elif _TOTAL.match(line) and (has_margin or (has_rows and not is_open)):
            on_total(line)  # Elsewhere a star may be a value.
        elif not is_open and _stripped(line) == _stripped(header):
            has_rows = False  # A new page.
        else:
            is_open = True
            # An empty list has one cell that says so, in the user's language.
            if has_rows or line.count("|") != 2 or header.count("|") == 2:
                has_rows = True
                yield number, line
    if is_open:
        raise UserError(f"{file} is cut short: no line of dashes closes its last rows. Export or copy it again.")


def _damaged(file: str, number: int) -> UserError:
    return UserError(
        f"{file}, line {number} does not fit the columns of the header: the list is cut short or was edited, "
        "or a cell has a line break. Export it again, as a spreadsheet if this recurs."
    )
