"""`read_rows`."""

import re
from collections.abc import Sequence

from bearings.errors import UserError
from bearings.tools.call import Call
from bearings.wording import counted
from bearings_database.grid import MOST_ROWS, cell_sql, chosen_columns, first_columns, fitting, line_of, subject
from bearings_warehouse.conditions import filter_of
from bearings_warehouse.model import Definition, Warehouse, shown

DEFAULT_ROWS = 20
_DIRECTION = re.compile(r"\s+(asc|desc)$", re.IGNORECASE)


def read(
    warehouse: Warehouse,
    name: str,
    column_names: Sequence[str],
    where: Sequence[str],
    order_by: Sequence[str],
    limit: int,
    call: Call,
) -> str:
    if limit < 1:
        raise UserError(f"limit must be from 1 to {MOST_ROWS}.")
    limit = min(limit, MOST_ROWS)
    with warehouse.session(call) as session:
        definition = session.define(session.catalog().table(name))
        columns, omission = first_columns(chosen_columns(definition, column_names))
        narrowing = filter_of(definition, where)
        # An alias that is no column's name, or ORDER BY would sort the text that is shown in place of the value.
        cells = ", ".join(f'{cell_sql(column.sql)} AS "cell {number}"' for number, column in enumerate(columns))
        ending = f"{_ordering(definition, order_by)} LIMIT {limit + 1}"
        rows = session.fetch([f"SELECT {cells} FROM {definition.table.sql}", *narrowing.sql, ending])
    head = [
        "Columns: " + ", ".join(f"{shown(column.name)} {column.type}" for column in columns),
        *omission,
        "Key: " + (", ".join(shown(column.name) for column in definition.key) or "none"),
        *([line_of(column.name for column in columns)] if rows else []),
    ]
    lines = fitting(head, [line_of(row) for row in rows[:limit]])
    title = f"{subject(definition, narrowing)}: {counted(len(lines), 'row')}"
    if len(rows) == len(lines):
        return "\n".join([title, *head, *lines])
    way_on = "name fewer `columns`" if len(lines) < limit else f"raise `limit`, up to {MOST_ROWS}"
    advice = "(More rows: narrow `where`" + (f", or {way_on})" if len(lines) < MOST_ROWS else ")")
    return "\n".join([f"{title}, and there are more", *head, *lines, advice])


def _ordering(definition: Definition, order_by: Sequence[str]) -> str:
    """The key breaks ties, so that the same question gets the same rows. NULL comes last in either direction."""
    terms = []
    for text in order_by:
        for term in map(str.strip, [text] if definition.find(_DIRECTION.sub("", text)) else text.split(",")):
            direction = None if definition.find(term) else _DIRECTION.search(term)
            column = definition.column(term[: direction.start()] if direction else term)
            terms.append(f"{column.sql} {'DESC' if direction and direction[1].lower() == 'desc' else 'ASC'} NULLS LAST")
    terms += [column.sql for column in definition.key]
    return f" ORDER BY {', '.join(terms)}" if terms else ""
