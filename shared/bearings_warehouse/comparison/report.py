"""The verdict, and the words for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from bearings.wording import counted, listed, shortened
from bearings_warehouse.comparison.columns import Pair, Plan
from bearings_warehouse.comparison.differences import DETAILED_COLUMNS, EXAMPLES, ColumnDifference, Differences
from bearings_warehouse.comparison.verdict import Comparison
from bearings_warehouse.extracts import Extract
from bearings_warehouse.model import Column, Kind, shown

_VALUE_CHARACTERS = 60
_ROW_CHARACTERS = 250
_LIST_CHARACTERS = 500


def report(plan: Plan, extract: Extract, conditions: str, found: Differences) -> Comparison:
    blanks_skipped = extract.blank_rows.certain + extract.blank_rows.possible - found.blank_rows
    notes = [*extract.notes, *([f"Skipped {counted(blanks_skipped, 'blank row')}"] if blanks_skipped else [])]
    extract = replace(extract, rows=extract.rows + found.blank_rows, notes=notes)
    counts = extract.rows, found.missing, found.extra, found.changed
    rows = counted(extract.rows, "row")
    scope = [*_key_lines(plan, found), *_scope_lines(plan, extract, conditions)]
    if found.missing or found.extra or found.changed:
        headline = f"differs: {found.missing} missing, {found.extra} extra, {found.changed} changed of {rows}"
        return Comparison("differs", *counts, headline, (*_difference_lines(plan, found), *scope))
    if gaps := list(_gaps(plan, extract, conditions)):
        agreed = f"{rows} {'agrees' if extract.rows == 1 else 'agree'}, but " if extract.rows else ""
        return Comparison("partial", *counts, f"partial: {agreed}{'; '.join(gaps)}", tuple(scope))
    return Comparison("match", *counts, f"match: {rows}", tuple(scope))


def _gaps(plan: Plan, extract: Extract, conditions: str) -> Iterator[str]:
    if not extract.rows:
        yield "the extract is empty"
    if extract.unread:
        yield f"there may be data in {listed(extract.unread, 3, 200)}"
    if plan.unpaired:
        yield f"the table has no column for {listed(plan.unpaired, 5, 200)}"
    if plan.left_out:
        yield f"`columns` left out {listed(plan.left_out, 5, 200)}"
    if conditions:
        yield "`where` narrowed the table"


def _difference_lines(plan: Plan, found: Differences) -> Iterator[str]:
    yield from _column_lines(found.columns, plan.keys)
    for title, count, rows in (
        ("Missing from the table", found.missing, found.missing_rows),
        ("Extra in the table", found.extra, found.extra_rows),
    ):
        if rows:
            yield f"{title}{f', the first {len(rows)}' if count > len(rows) else ''}:"
            ordered = [*plan.keys, *(pair for pair in plan.pairs if pair not in plan.keys)]
            yield from (f"  {_row(ordered, [row[plan.pairs.index(pair)] for pair in ordered])}" for row in rows)
    key_positions = [plan.pairs.index(key) for key in plan.keys]
    if key_positions and any(any(row) and not any(row[at] for at in key_positions) for row in found.missing_rows):
        yield "Hint: a missing row with no key may be a total. Export without totals."
    if found.lookalikes:
        yield f"Missing rows resemble extra ones, but for {'the spelling of their keys' if plan.keys else 'these'}:"
        yield from _column_lines(found.lookalikes, [])


def _column_lines(columns: Sequence[ColumnDifference], keys: Sequence[Pair]) -> Iterator[str]:
    for each in columns[:DETAILED_COLUMNS]:
        column = each.pair.column
        line = f"{_name(each.pair)}: {counted(each.cells, 'differs', 'differ')}"
        if each.sums:
            written, stored = (shortened(_number(total, column), _VALUE_CHARACTERS) for total in each.sums)
            line += f"; sum {written} in the extract, {stored} in the table"
        yield line
        yield from (f"  Hint{f' for {cells}' if cells < each.cells else ''}: {hint}" for hint, cells in each.hints)
        for key, written, stored in each.examples[: EXAMPLES if len(columns) <= EXAMPLES else 1]:
            start = _shown_from(written, stored)
            values = f"extract {_value(written, column, start)}, table {_value(stored, column, start)}"
            yield f"  {_row(keys, key)}: {values}" if keys else f"  {values}"
    if rest := [f"{_name(each.pair)} ({each.cells})" for each in columns[DETAILED_COLUMNS:]]:
        yield f"Also differ: {listed(rest, 50, _LIST_CHARACTERS)}"


def _shown_from(one: str, other: str) -> int:
    """Long values are shown from a little before they begin to differ."""
    alike = sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))
    return alike - _VALUE_CHARACTERS // 2 if alike >= _VALUE_CHARACTERS else 0


def _key_lines(plan: Plan, found: Differences) -> Iterator[str]:
    extract, table = found.extract, found.table
    if extract.repeated_keys or table.repeated_keys:
        title = "Duplicate keys" if plan.keys else "Duplicate rows"
        yield f"{title}: {extract.repeated_keys} in the extract, {table.repeated_keys} in the table"
    if plan.keys and (extract.blank_keys or table.blank_keys):
        in_table = "" if plan.has_primary_key else f", {table.blank_keys} in the table"
        yield f"Keys with a NULL or blank part: {extract.blank_keys} in the extract{in_table}"


def _scope_lines(plan: Plan, extract: Extract, conditions: str) -> Iterator[str]:
    compared = {pair.column for pair in plan.pairs}
    for title, names in (
        ("Only in the extract (pair them in `columns`)", plan.unpaired),
        ("Only in the table", [column.name for column in plan.definition.columns if column not in compared]),
        ("Not read, though it may be data", extract.unread),
        ("Left out by `columns`", plan.left_out),
        ("Ignored by `ignore_columns`", plan.ignored),
    ):
        if names:
            yield f"{title}: {listed(names, 50, _LIST_CHARACTERS)}"
    if extract.notes:
        yield f"{extract.file}: {'. '.join(extract.notes)}."
    table = plan.definition.table.qualified_name + (f" where {conditions}" if conditions else "")
    keys = listed([pair.column.name for pair in plan.keys])
    method = f"by the key {keys}" if keys else "as whole rows; with `keys`, a changed row is told from a missing one"
    yield f"Compared {counted(len(plan.pairs), 'column')} of {extract.file} with {table}, {method}."


def _name(pair: Pair) -> str:
    is_alike = pair.heading.casefold() == pair.column.name.casefold()
    return shortened(pair.column.name if is_alike else f"{pair.column.name} ({pair.heading})")


def _row(pairs: Sequence[Pair], values: Sequence[str]) -> str:
    cells = [f"{pair.column.name}={_value(value, pair.column)}" for pair, value in zip(pairs, values, strict=True)]
    return listed(cells, characters=_ROW_CHARACTERS)


def _value(canonical: str, column: Column, start: int = 0) -> str:
    if not canonical:
        return "(blank)"
    if canonical.startswith("?") and column.kind not in (Kind.TEXT, Kind.OTHER):
        return f"{shown(canonical[1:_VALUE_CHARACTERS])} (unreadable)"
    text = canonical
    if column.kind.is_number:
        text = _number(Decimal(f"{canonical}0"), column) if re.fullmatch(r"-?\d*\.\d*", text) else text.rstrip(".")
    end = start + _VALUE_CHARACTERS
    return "…" * bool(start) + shown(text[start:end]) + "…" * (len(text) > end)


def _number(number: Decimal, column: Column) -> str:
    """With at least as many decimals as the column has."""
    scale = re.search(r", ?(\d+)\)", column.type)
    whole, _, fraction = f"{number:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(int(scale[1]) if scale else 0, '0')}".rstrip(".")
