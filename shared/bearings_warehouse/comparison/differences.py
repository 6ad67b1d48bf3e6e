"""Finds what differs between the two sides.

Identical rows cancel out first, one against one. That alone decides whether the two agree: the key only explains
what is left, as rows that are missing, extra or changed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import MAX_PREC, Context, Decimal
from typing import NamedTuple

from bearings.errors import UserError
from bearings_warehouse.comparison.columns import Pair, Plan
from bearings_warehouse.comparison.hints import hints_for
from bearings_warehouse.comparison.joining import Census, join_rows, number_rows
from bearings_warehouse.extracts.model import BlankRows
from bearings_warehouse.model import Kind
from bearings_warehouse.scratch import Scratch

EXAMPLES = 3
DETAILED_COLUMNS = 10
_EXACT = Context(prec=MAX_PREC)


class Side(NamedTuple):
    sql: str  # Canonical text, in a column for each pair.
    rows: int


class CountedSide(NamedTuple):
    sql: str  # Also with the row as one text, `whole`, and `nth`, which tells identical rows apart.
    rows: int
    census: Census


class Example(NamedTuple):
    key: Sequence[str]
    written: str  # In the extract.
    stored: str  # In the table.


@dataclass
class ColumnDifference:
    pair: Pair
    cells: int
    hints: list[tuple[str, int]] = field(default_factory=list)  # Each with the number of cells that it explains.
    examples: list[Example] = field(default_factory=list)
    sums: tuple[Decimal, Decimal] | None = None  # Of the whole column, in the extract and in the table.


@dataclass
class Differences:
    extract: Census
    table: Census
    blank_rows: int = 0  # Those of the extract's that are data.
    missing: int = 0
    extra: int = 0
    changed: int = 0
    columns: list[ColumnDifference] = field(default_factory=list)
    missing_rows: Sequence[Sequence[str]] = ()  # A few, with a value for each pair.
    extra_rows: Sequence[Sequence[str]] = ()
    lookalikes: list[ColumnDifference] = field(default_factory=list)  # Where missing rows differ from extra ones.


def count_keys(plan: Plan, name: str, side: Side, scratch: Scratch) -> CountedSide:
    key = [pair.sql for pair in plan.keys] or ["whole"]
    sql, census = number_rows(scratch, name, _with_whole(plan, side), key, within=["whole"])
    return CountedSide(sql, side.rows, census)


def _with_whole(plan: Plan, side: Side) -> str:
    """As one text, a row takes half the memory that its cells would."""
    return f"(SELECT *, concat_ws(chr(0), {', '.join(pair.sql for pair in plan.pairs)}) AS whole FROM {side.sql})"


def find_differences(
    plan: Plan, extract: CountedSide, table: Side, blank: str, blank_rows: BlankRows, scratch: Scratch
) -> Differences:
    """`blank` is SQL for one row of the extract with nothing in it."""
    scratch.report(f"comparing {extract.rows:,} rows")
    found = _cancel_identical_rows(plan, extract, table, scratch)
    [(left_e, left_t)] = scratch.run("SELECT count(*) FILTER (in_e), count(*) FILTER (NOT in_e) FROM unmatched")
    # Each row that was written must have been read back, and joined once.
    is_whole = (found.extract.rows, found.table.rows) == (extract.rows, table.rows)
    if not is_whole or extract.rows - left_e != table.rows - left_t:
        raise UserError(
            f"The rows do not add up: {found.extract.rows} of the extract's {extract.rows} were compared, and "
            f"{found.table.rows} of the table's {table.rows}. Look for rows with too many cells, and export again."
        )
    found.blank_rows = _add_blank_rows(plan, blank, blank_rows, scratch)
    if left_e or left_t or found.blank_rows:
        scratch.report("looking into the differences")
        _explain(plan, found, scratch)
        _add_sums([*found.columns[:DETAILED_COLUMNS], *found.lookalikes[:DETAILED_COLUMNS]], table, scratch)
    return found


def _cancel_identical_rows(plan: Plan, extract: CountedSide, table: Side, scratch: Scratch) -> Differences:
    """Make the table `unmatched` of the rows that are left, with `in_e` for those of the extract."""
    if plan.has_primary_key:  # It needs no counting. Should a row repeat after all, the rows will not add up.
        right, census = f"(SELECT *, 1::BIGINT AS nth FROM {_with_whole(plan, table)})", Census(table.rows, 0, 0)
    else:
        right, _, census = count_keys(plan, "table", table, scratch)
    cells = ", ".join(f"cells[{number}] AS {pair.sql}" for number, pair in enumerate(plan.pairs, 1))
    scratch.run(f"""
        CREATE TABLE unmatched AS SELECT in_e, {cells} FROM (
            SELECT e.nth IS NOT NULL AS in_e, string_split(whole, chr(0)) AS cells
            FROM {extract.sql} e FULL JOIN {right} t USING (whole, nth)
            WHERE e.nth IS NULL OR t.nth IS NULL
        )
    """)
    return Differences(extract.census, census)


def _add_blank_rows(plan: Plan, blank: str, blank_rows: BlankRows, scratch: Scratch) -> int:
    """One that may be a leftover is data only if the table has it too, as is any where a key cannot be blank."""
    if not (most := blank_rows.certain + blank_rows.possible):
        return 0
    columns = ", ".join(pair.sql for pair in plan.pairs)
    [(stored,)] = scratch.run(f"SELECT count(*) FROM unmatched SEMI JOIN {blank} USING ({columns}) WHERE NOT in_e")
    is_storable = not plan.has_primary_key or all(pair.column.kind is Kind.TEXT for pair in plan.keys)
    count: int = max(min(stored, most), blank_rows.certain if is_storable else 0)
    scratch.run(f"INSERT INTO unmatched SELECT true, {columns} FROM {blank}, range({count})")
    return count


def _explain(plan: Plan, found: Differences, scratch: Scratch) -> None:
    columns = [pair.sql for pair in plan.pairs]
    key = [f"rtrim({pair.sql}, ' ')" for pair in plan.keys or plan.pairs]
    join_rows(scratch, "paired", "(FROM unmatched WHERE in_e)", "(FROM unmatched WHERE NOT in_e)", key, columns)
    is_changed = " OR ".join(map(_differs, plan.pairs))
    [(found.missing, found.extra, found.changed)] = scratch.run(
        f"SELECT count(*) FILTER (NOT in_t), count(*) FILTER (NOT in_e), count(*) FILTER ({is_changed}) FROM paired"
    )
    order = ", ".join(_sorting(pair, pair.sql) for pair in plan.keys or plan.pairs)
    for view, side, other in (("missing", "e", "t"), ("extra", "t", "e")):
        values = ", ".join(f"{side}_{column} AS {column}" for column in columns)
        scratch.run(f"CREATE VIEW {view} AS SELECT {values} FROM paired WHERE NOT in_{other}")
    found.missing_rows = scratch.run(f"FROM missing ORDER BY {order} LIMIT {EXAMPLES}")
    found.extra_rows = scratch.run(f"FROM extra ORDER BY {order} LIMIT {EXAMPLES}")
    found.columns = _by_column("paired", plan.pairs, plan.keys, scratch)
    if found.missing and found.extra and (key := _lookalike_key(plan, scratch)):
        join_rows(scratch, "lookalike", "missing", "extra", key, columns)
        found.lookalikes = _by_column("lookalike", plan.keys or plan.pairs, [], scratch)


def _differs(pair: Pair) -> str:
    """SAP pads text with spaces, which the table need not keep. Spaces that only the table has are a difference."""
    return f"(e_{pair.sql} <> t_{pair.sql} AND rtrim(e_{pair.sql}, ' ') <> t_{pair.sql})"


def _sorting(pair: Pair, value: str) -> str:
    return f"try_cast({value} AS DOUBLE), {value}" if pair.column.kind.is_number else value


def _by_column(table: str, pairs: Sequence[Pair], keys: Sequence[Pair], scratch: Scratch) -> list[ColumnDifference]:
    [counts] = scratch.run(f"SELECT {', '.join(f'count(*) FILTER ({_differs(pair)})' for pair in pairs)} FROM {table}")
    columns = [ColumnDifference(pair, cells) for pair, cells in zip(pairs, counts, strict=True) if cells]
    columns.sort(key=lambda column: -column.cells)
    for column in columns[:DETAILED_COLUMNS]:
        pair = column.pair
        key = ", ".join(f"e_{each.sql}" for each in keys)
        cells = f"(SELECT *, e_{pair.sql} AS e, t_{pair.sql} AS t FROM {table} WHERE {_differs(pair)})"
        order = ", ".join(_sorting(each, f"e_{each.sql}") for each in keys or [pair])
        examples = scratch.run(f"SELECT [{key}], e, t FROM {cells} ORDER BY {order} LIMIT {EXAMPLES}")
        column.examples = [Example(*row) for row in examples]
        column.hints = hints_for(pair.column, cells, column.cells, scratch)
    return columns


def _lookalike_key(plan: Plan, scratch: Scratch) -> list[str]:
    """What the missing and the extra rows may share: the key but for its spelling, or else some whole columns."""
    if plan.keys:
        is_text = [pair.column.kind is Kind.TEXT for pair in plan.keys]
        loose = [f"lower(ltrim(trim({p.sql}), '0'))" if p.column.kind is Kind.TEXT else p.sql for p in plan.keys]
        return loose if any(is_text) else []
    values = [f"rtrim({pair.sql}, ' ')" for pair in plan.pairs]
    checksums = ", ".join(f"sum(hash({value}))" for value in values)
    missing, extra = (scratch.run(f"SELECT {checksums} FROM {view}")[0] for view in ("missing", "extra"))
    return [value for value, one, other in zip(values, missing, extra, strict=True) if one == other]


def _add_sums(differing: Sequence[ColumnDifference], table: Side, scratch: Scratch) -> None:
    """The extract's sum is the table's and the difference between the rows that are left, which saves a scan."""
    if not (columns := {column.pair.sql: column for column in differing if column.pair.column.kind.is_number}):
        return
    sources = (table.sql, "(FROM unmatched WHERE in_e)", "(FROM unmatched WHERE NOT in_e)")
    stored, only_written, only_stored = (_sums(source, list(columns), scratch) for source in sources)
    for name, column in columns.items():
        column.sums = _EXACT.add(_EXACT.subtract(stored[name], only_stored[name]), only_written[name]), stored[name]


def _sums(source: str, columns: Sequence[str], scratch: Scratch) -> dict[str, Decimal]:
    """Numbers with equally many decimals are added as integers, so nothing is rounded. BIGINT is only for speed."""
    sums = dict.fromkeys(columns, Decimal(0))
    for name, decimals, *totals in scratch.run(rf"""
        SELECT name, decimals, sum(small),
            sum(if(small IS NULL AND fits(digits, '-?\d+'), digits::BIGNUM, NULL))::TEXT
        FROM (
            SELECT name, strlen(value) - strpos(value, '.') AS decimals, replace(value, '.', '') AS digits,
                try_cast(digits AS BIGINT) AS small
            FROM (SELECT {", ".join(columns)} FROM {source}) UNPIVOT (value FOR name IN ({", ".join(columns)}))
        ) GROUP BY ALL
    """):
        for total in filter(None, totals):
            sums[name] = _EXACT.add(sums[name], Decimal(f"{total}e-{decimals}"))
    return sums
