"""Compares every row and cell of a table with its extract. Importing this loads no driver."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

from bearings.tools.call import Call
from bearings_warehouse.comparison.verdict import Comparison
from bearings_warehouse.conditions import filter_of
from bearings_warehouse.model import Column, Kind, Table, Warehouse
from bearings_warehouse.sql import as_text

__all__ = ["Comparison", "compare"]


def compare(
    warehouse: Warehouse,
    table: Table,
    extract: Path,
    *,
    keys: Sequence[str] = (),
    columns: Mapping[str, str] = MappingProxyType({}),
    where: Sequence[str] = (),
    ignored: Sequence[str] = (),
    numbers: str = "",
    call: Call,
) -> Comparison:
    """`ignored` are globs of the extract's columns. A failure is a `UserError`, and leaves no copy of the data."""
    from bearings_warehouse.comparison.canonical import readers_of
    from bearings_warehouse.comparison.columns import Pairing
    from bearings_warehouse.comparison.differences import Side, count_keys, find_differences
    from bearings_warehouse.comparison.report import report
    from bearings_warehouse.extracts import read_extract
    from bearings_warehouse.scratch import open_scratch

    with open_scratch(call) as scratch:
        with warehouse.session(call) as session:
            definition = session.define(table)
        narrowing = filter_of(definition, where)
        pairing = Pairing(definition, columns, ignored)
        source = read_extract(extract, pairing.target_kind, scratch)
        plan = pairing.plan(source, keys, scratch)
        read_written, read_stored = readers_of(plan, source, numbers, scratch)

        scratch.report(f"copying {table.qualified_name}")
        copy = scratch.folder / "table.csv"
        written = Side(f"(SELECT {read_written} FROM {source.sql})", source.rows)
        # Copying leaves cores idle. It does not use the scratch database, which takes one query at a time.
        with ThreadPoolExecutor(1) as meanwhile, warehouse.session(call, scratch.folder) as session:
            counting = meanwhile.submit(count_keys, plan, "extract", written, scratch)
            copied = session.export([_select(table, [pair.column for pair in plan.pairs]), *narrowing.sql], copy)

        stored = Side(f"(SELECT {read_stored} FROM {scratch.csv_rows(copy, len(plan.pairs) + 1)})", copied)
        nothing = ", ".join(f"NULL::TEXT AS c{pair.position}" for pair in plan.pairs)
        blank = f"(SELECT {read_written} FROM (SELECT {nothing}))"
        found = find_differences(plan, counting.result(), stored, blank, source.blank_rows, scratch)
        return report(plan, source, narrowing.text, found)


def _select(table: Table, columns: Sequence[Column]) -> str:
    """The cast takes the padding off char(n). The constant keeps a row that is one NULL from being a blank line."""
    values = [as_text(column.sql) if column.kind is Kind.TEXT else column.sql for column in columns]
    named = ", ".join(f"{value} AS c{number}" for number, value in enumerate([*values, "0"]))
    return f"SELECT {named} FROM {table.sql}"
