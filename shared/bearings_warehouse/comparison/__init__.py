"""Compares every row and cell of a table with its extract. Importing this loads no driver."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from bearings.tools.call import Call
from bearings_warehouse.comparison.verdict import Comparison
from bearings_warehouse.conditions import filter_of
from bearings_warehouse.model import Table, Warehouse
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
    from bearings_warehouse.comparison.differences import find_differences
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
        # The constant keeps a row that is one NULL from being a blank line.
        values = ", ".join(f"{as_text(pair.column.sql)} AS {pair.sql}" for pair in plan.pairs) + ", 0"
        with warehouse.session(call, scratch.folder) as session:
            table_rows = session.export([f"SELECT {values} FROM {table.sql}", *narrowing.sql], copy)

        scratch.run(f'CREATE VIEW "extract" AS SELECT {read_written} FROM {source.sql}')
        scratch.run(f"CREATE VIEW target AS SELECT {read_stored} FROM {scratch.csv_rows(copy, len(plan.pairs) + 1)}")
        return report(plan, source, narrowing.text, find_differences(plan, source.rows, table_rows, scratch))
