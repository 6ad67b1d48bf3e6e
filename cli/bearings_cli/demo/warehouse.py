"""The made-up migration's target, which is a DuckDB file so that there is no server to start, and its SAP extracts."""

import hashlib
import random
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from bearings_cli.demo.sap_exports import as_sap_list
from bearings_registry.api import Verdict, file_stem

DATABASE, EXTRACTS = "target.duckdb", "extracts"
_ROWS = 120
_COLUMNS = "doc_number VARCHAR, doc_item INTEGER, calday DATE, material VARCHAR, amount DECIMAL(17, 2)"


class _Row(NamedTuple):
    doc_number: str
    doc_item: int
    calday: date
    material: str
    amount: Decimal

    def as_sap_writes_it(self) -> list[str]:
        amount = f"{abs(self.amount):,}".translate(str.maketrans(",.", ".,")) + "-" * (self.amount < 0)
        return [self.doc_number, f"{self.doc_item:06}", f"{self.calday:%d.%m.%Y}", self.material, amount]


def is_available() -> bool:
    return all(map(find_spec, ("duckdb", "psycopg")))


def table_of(name: str) -> str:
    return "dwh." + name.lower().removeprefix("/bic/a")


def write_extract(folder: Path, name: str) -> Verdict:
    """Returns what a comparison with a right table will find."""
    file = folder / EXTRACTS / f"{file_stem(name)}.txt"
    file.parent.mkdir(exist_ok=True)
    text = as_sap_list([field.upper() for field in _Row._fields], [row.as_sap_writes_it() for row in _rows()])
    file.write_bytes(content := text.encode("utf-8"))
    sha256 = hashlib.sha256(content).hexdigest()
    return Verdict("match", _ROWS, table=f"{DATABASE}.{table_of(name)}", extract=file.name, sha256=sha256)


def load(folder: Path, names: Iterable[str], *, loses_signs: bool = False) -> None:
    """What an engineer's load step would do. A common mistake is to miss the minus that SAP puts after a number."""
    import duckdb

    amount = "abs(amount)" if loses_signs else "amount"
    # With blocks of the default size, two hundred small tables would take a hundred megabytes.
    with duckdb.connect(folder / DATABASE, config={"default_block_size": 16_384}) as database:
        database.execute(f"BEGIN; CREATE SCHEMA IF NOT EXISTS dwh; CREATE TEMP TABLE sap ({_COLUMNS})")
        values = ", ".join(f"({', '.join(repr(str(value)) for value in row)})" for row in _rows())
        database.execute(f"INSERT INTO sap VALUES {values}")
        for name in names:
            table = 'dwh."{}"'.format(table_of(name).removeprefix("dwh.").replace('"', '""'))
            database.execute(f"CREATE OR REPLACE TABLE {table} ({_COLUMNS}, PRIMARY KEY (doc_number, doc_item))")
            database.execute(f"INSERT INTO {table} SELECT * REPLACE ({amount} AS amount) FROM sap")
        database.execute("COMMIT")


def _rows() -> list[_Row]:
    """Two of them are credit memos."""
    chance = random.Random(1)
    return [
        _Row(
            f"{90_000_001 + number // 3:010}",
            10 * (number % 3 + 1),
            date(2026, 1, 5) + timedelta(days=number // 6),
            f"M-{chance.randrange(100, 140)}",
            Decimal(chance.randrange(5_000, 2_500_000) * (-1 if number % 60 == 41 else 1)).scaleb(-2),
        )
        for number in range(_ROWS)
    ]
