"""Joins rows one to one, so that a row which occurs twice on one side and once on the other is not joined away."""

from collections.abc import Sequence
from typing import NamedTuple

from bearings_warehouse.scratch import Scratch


class Census(NamedTuple):
    rows: int
    repeated_keys: int  # Keys that more than one row has.
    blank_keys: int  # Rows with a blank in any part of the key.


def number_rows(
    scratch: Scratch, name: str, source: str, key: Sequence[str], within: Sequence[str] = (), order: Sequence[str] = ()
) -> tuple[str, Census]:
    """SQL for the source's rows with `nth`, which numbers those that agree in `key` and `within`.

    Numbering sorts, so it is kept to the rows whose key repeats. A clash of hashes only sends more rows that way.
    """
    key_hash = f"hash({', '.join(key)})"
    is_blank = " OR ".join(f"{part} = ''" for part in key)
    scratch.run(f"""
        CREATE TABLE {name}_keys AS
        SELECT if(times > 1, key_hash, NULL) AS repeated, sum(times) AS rows, sum(times) FILTER (is_blank) AS blank
        FROM (SELECT {key_hash} AS key_hash, {is_blank} AS is_blank, count(*) AS times FROM {source} GROUP BY ALL)
        GROUP BY ALL
    """)
    [counts] = scratch.run(f"SELECT coalesce(sum(rows), 0), count(repeated), coalesce(sum(blank), 0) FROM {name}_keys")
    census = Census(*counts)
    rows = f"SELECT *, 1::BIGINT AS nth FROM {source}"
    if census.repeated_keys:
        window = f"PARTITION BY {', '.join([*key, *within])}" + (f" ORDER BY {', '.join(order)}" if order else "")
        rows += f"""
            ANTI JOIN {name}_keys ON {key_hash} = repeated
            UNION ALL
            SELECT *, row_number() OVER ({window}) FROM {source} SEMI JOIN {name}_keys ON {key_hash} = repeated
        """
    return f"({rows})", census


def join_rows(scratch: Scratch, name: str, left: str, right: str, key: Sequence[str], columns: Sequence[str]) -> None:
    """Make the table `name`, a full join on the expressions of `key`: `in_e`, `e_COLUMN`, and the same with `t`."""
    parts = [f"k{number}" for number in range(len(key))]
    keyed = ", ".join(f"{expression} AS {part}" for expression, part in zip(key, parts, strict=True))
    order = [f"rtrim({column}, ' ')" for column in columns]
    left, _ = number_rows(scratch, f"{name}_e", f"(SELECT *, {keyed} FROM {left})", parts, order=order)
    right, _ = number_rows(scratch, f"{name}_t", f"(SELECT *, {keyed} FROM {right})", parts, order=order)
    values = ", ".join(f"{side}.{column} AS {side}_{column}" for side in "et" for column in columns)
    scratch.run(f"""
        CREATE TABLE {name} AS SELECT e.nth IS NOT NULL AS in_e, t.nth IS NOT NULL AS in_t, {values}
        FROM {left} e FULL JOIN {right} t USING ({", ".join(parts)}, nth)
    """)
