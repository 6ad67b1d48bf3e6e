"""Holds what the headers say against the cells under them."""

import re

from bearings_graph.sheet.columns import DATA_TYPE, Column
from bearings_graph.sheet.headings import heading_of
from bearings_graph.sheet.layout import Ambiguous, Layout

_MARKS = re.compile(r"(?:(?:[ynxдх+✓✔v-]|\d\d?)(?:[,;] ?|$))+")
_BACKWARD = re.compile(r"depends?(?:[ _]?on)?|reads?[ _]?from|derived[ _]?from|uses|requires|зависит(?: от)?")
_FOREIGN_KEY = re.compile("fk|foreign|constraint|cardinality", re.IGNORECASE)
_OPPOSITES = ({"upstream", "downstream"}, {"reads", "writes"}, {"read", "write"}, {"input", "output"})


def check(layout: Layout) -> None:
    """Raises `Ambiguous` where the cells belie their headers."""
    sources, targets = ([flow[end].names for flow in layout.flows] for end in (0, 1))
    starts, ends = ([end for end in side if isinstance(end, Column)] for side in (sources, targets))
    if not starts or not ends:
        return
    if reason := _holds_marks(layout) or _holds_fields(layout) or _holds_titles(layout):
        raise Ambiguous(reason, starts, ends)
    # Source Table and Target Table are plain enough to be read, with a notice.
    if not all(c.heading.role and c.heading.says_table for c in starts + ends) and (reason := turned(layout)):
        raise Ambiguous(reason, ends + starts, starts + ends)


def turned(layout: Layout) -> str:
    """Why another column puts the direction in doubt, as in a graph tool's `source, relation, target`."""
    is_relative = any(column.heading.is_relative for column in layout.name_columns)
    has_from = any(column.title.lower().startswith("from") for column in layout.name_columns)
    for column in layout.columns:
        if has_from and _FOREIGN_KEY.search(column.title):
            return f"{column} speaks of foreign keys, which point against the flow of data"
        if column in layout.name_columns or column.heading.role:
            continue
        if pair := next((pair for pair in _OPPOSITES if pair <= column.names), None):
            return f"{column} has both {' and '.join(sorted(pair))}, so some rows may run the other way"
        if not is_relative and (verb := next(filter(_BACKWARD.fullmatch, column.values), "")):
            return f'{column} says "{verb}", so data may flow either way'
    return ""


def _holds_marks(layout: Layout) -> str:
    """Upstream may be a count, Source a tick, and `Depends on` the numbers of other rows."""
    tables = [column for column in layout.columns if column in layout.name_columns or column.heading.says_table]
    if any(column.names and min(map(len, column.names)) > 2 and not column.mostly(str.isdigit) for column in tables):
        for column in layout.name_columns:
            is_plain = column.heading.says_table or (len(layout.columns) == 2 and not column.heading.is_relative)
            if not is_plain and column.names and len(column.values) > 1 and all(map(_MARKS.fullmatch, column.values)):
                return f"{column} holds ticks, counts or row numbers, and not names"
    return ""


def _holds_fields(layout: Layout) -> str:
    """A bare Source beside Target Column may hold `orders.amount`, and beside data types just `amount`."""
    fields = {name for column in layout.columns if column.heading.kind == "field" for name in column.names}
    with_fields = {column.heading.role for column in layout.columns if column.heading.kind == "field"}
    types = next((column for column in layout.columns if column.mostly(DATA_TYPE.fullmatch)), None)
    if types and not with_fields and not any(column.heading.says_table for column in layout.name_columns):
        return f"{types} holds data types, so the rows seem to map columns and not tables"
    for column in layout.name_columns:
        if not column.heading.says_table and column.heading.role not in with_fields:
            dotted = sorted(name for name in column.names if "." in name and name.rpartition(".")[2] in fields)
            if 3 * len(dotted) > len(column.names):
                return f"{column} names columns, such as {dotted[0]}, and not tables"
    return ""


def _holds_titles(layout: Layout) -> str:
    """A header of three rows: `Source`, then `Table`, then `Schema, Name`."""
    indexes = [column.index for column in layout.name_columns]
    if max(indexes) - min(indexes) < 2:  # Each end would stand over several columns.
        return ""
    tops = [[heading_of(value) for value in column.values[:2]] for column in layout.name_columns]
    is_header = all(any(h.is_all_known and h.kind in {"schema", "database", "field"} for h in top) for top in tops)
    return "the header goes on in the rows below" if is_header else ""
