"""What the replies about a table share: which columns are shown, and rows that fit."""

from collections.abc import Iterable, Sequence

from bearings.errors import UserError
from bearings.limits import REPLY_CHARACTERS
from bearings.wording import listed
from bearings_warehouse.conditions import Filter
from bearings_warehouse.model import CELL_CHARACTERS, Column, Definition, shown
from bearings_warehouse.sql import as_text

MOST_ROWS = 200
_MOST_COLUMNS = 50
_FRAME_CHARACTERS = 700  # Kept for a reply's first and last lines.


def named_columns(definition: Definition, names: Iterable[str]) -> list[Column]:
    """A model may send `a, b` as one name."""
    split = (part for name in names for part in ([name] if definition.find(name) else name.split(",")))
    return list(dict.fromkeys(definition.column(name.strip()) for name in split))


def chosen_columns(definition: Definition, names: Sequence[str]) -> list[Column]:
    return list(definition.columns) if names in ([], ["*"]) else named_columns(definition, names)


def first_columns(columns: Sequence[Column]) -> tuple[Sequence[Column], list[str]]:
    """As many as one reply takes, and a line about the rest if there are any."""
    rest = [shown(column.name) for column in columns[_MOST_COLUMNS:]]
    return columns[:_MOST_COLUMNS], [f"Not shown; name them in `columns`: {listed(rest, 200)}"] if rest else []


def cell_sql(expression: str) -> str:
    """One character more than is shown, which tells that it was cut."""
    return f"left({as_text(expression)}, {CELL_CHARACTERS + 1})"


def line_of(cells: Iterable[str | None]) -> str:
    return " | ".join(map(shown, cells))


def fitting(head: Sequence[str], lines: Sequence[str]) -> Sequence[str]:
    room = REPLY_CHARACTERS - _FRAME_CHARACTERS - sum(len(line) + 1 for line in head)
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            if not count:
                raise UserError("Not even one row fits in a reply. Name fewer `columns`.")
            return lines[:count]
    return lines


def subject(definition: Definition, narrowing: Filter) -> str:
    """With the conditions as they were understood, so that a misread one is not taken for an empty table."""
    return definition.table.qualified_name + (f" where {narrowing.text}" if narrowing.text else "")
