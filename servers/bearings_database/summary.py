"""`summarize_rows`."""

from collections.abc import Sequence

from bearings.tools.call import Call
from bearings.wording import counted, listed
from bearings_database.grid import (
    MOST_ROWS,
    cell_sql,
    chosen_columns,
    first_columns,
    fitting,
    line_of,
    named_columns,
    subject,
)
from bearings_warehouse.conditions import Filter, filter_of
from bearings_warehouse.model import Column, Definition, Kind, Session, Warehouse, shown
from bearings_warehouse.sql import as_text

_UNORDERED = (Kind.BOOLEAN, Kind.UUID, Kind.BYTES, Kind.OTHER)


def summarize(
    warehouse: Warehouse,
    name: str,
    column_names: Sequence[str],
    where: Sequence[str],
    group_by: Sequence[str],
    call: Call,
) -> str:
    with warehouse.session(call) as session:
        definition = session.define(session.catalog().table(name))
        columns = chosen_columns(definition, column_names)
        narrowing = filter_of(definition, where)
        if group_by:
            return _by_group(session, definition, columns, narrowing, named_columns(definition, group_by))
        return _by_column(session, definition, columns, narrowing)


def _by_column(session: Session, definition: Definition, chosen: Sequence[Column], narrowing: Filter) -> str:
    columns, omission = first_columns(chosen)
    measures = [_measures(session, column) for column in columns]
    aggregates = ", ".join(sql for each in measures for sql in each.values())
    [(rows, *results)] = session.fetch([f"SELECT count(*), {aggregates} FROM {definition.table.sql}", *narrowing.sql])
    values = iter(results)
    lines = []
    for column, each in zip(columns, measures, strict=True):
        facts = [f"{label} {shown(str(value))}" for label in each if (value := next(values)) is not None]
        lines.append(f"{shown(column.name)} {column.type}: {', '.join(facts)}")
    kept = fitting(omission, lines)
    if rest := [shown(column.name) for column in columns[len(kept) :]]:
        omission.insert(0, f"No room for {listed(rest, 10, 200)}")
    return "\n".join([f"{subject(definition, narrowing)}: {counted(rows, 'row')}", *kept, *omission])


def _measures(session: Session, column: Column) -> dict[str, str]:
    measures = {"nulls": f"count(*) - count({column.sql})", "distinct": f"count(DISTINCT {_comparable(column)})"}
    if column.kind not in _UNORDERED:
        measures |= {"least": cell_sql(f"min({column.sql})"), "greatest": cell_sql(f"max({column.sql})")}
    if column.kind.is_number:
        measures["sum"] = session.sum_of(column)
    return measures


def _by_group(
    session: Session, definition: Definition, chosen: Sequence[Column], narrowing: Filter, groups: Sequence[Column]
) -> str:
    summed, omission = first_columns([column for column in chosen if column.kind.is_number and column not in groups])
    keys = [_comparable(column) for column in groups]
    cells = [*map(cell_sql, keys), as_text("count(*)"), *map(session.sum_of, summed)]
    select = ", ".join(f'{cell} AS "cell {number}"' for number, cell in enumerate(cells))
    found = session.fetch(
        [
            f"SELECT count(*) OVER (), CAST(sum(count(*)) OVER () AS BIGINT), {select} FROM {definition.table.sql}",
            *narrowing.sql,
            f" GROUP BY {', '.join(keys)} ORDER BY {', '.join(keys)} LIMIT {MOST_ROWS}",
        ]
    )
    group_count, rows = found[0][:2] if found else (0, 0)
    header = line_of([*(column.name for column in groups), "rows", *(f"sum of {column.name}" for column in summed)])
    lines = fitting([header, *omission], [line_of(row[2:]) for row in found])
    if group_count > len(lines):
        omission.append(f"({group_count - len(lines)} more groups: narrow `where`, or group by fewer columns)")
    title = f"{subject(definition, narrowing)}: {counted(rows, 'row')} in {counted(group_count, 'group')}"
    return "\n".join([title, header, *lines, *omission])


def _comparable(column: Column) -> str:
    """Some types, such as json, have no equality of their own."""
    return as_text(column.sql) if column.kind is Kind.OTHER else column.sql
