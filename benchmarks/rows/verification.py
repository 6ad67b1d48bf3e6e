"""From a Postgres table and its SAP extract to the verdict, beside datacompy. Each is a whole process."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psycopg

from benchmarks.lab import Lab
from benchmarks.measuring import Row, Sample, interleaved, peak_megabytes
from tests.support.postgres import Postgres

_ROOT = Path(__file__).parents[2]
_SMALL, _LARGE = 1_000_000, 10_000_000
_PLANTED = "10 missing, 10 extra, 80 changed"
_TABLE = """
    CREATE UNLOGGED TABLE {name} AS SELECT
        lpad((n / 20)::text, 10, '0') AS document, (n % 20)::int AS item, (1000 + n % 7)::text AS company,
        lpad((n * 7919 % 50000)::text, 18, '0') AS material, 'Покупатель ' || n % 9000 AS customer,
        date '2020-01-01' + (n % 2000)::int AS posted,
        CASE WHEN n % 5 > 0 THEN date '2020-01-01' + (n % 1777)::int END AS paid,
        ((n * 7919 % 10000000 - 1000000) / 100.0)::numeric(17, 2) AS amount,
        (n * 31 % 1000000 / 1000.0)::numeric(17, 3) AS quantity, (n * 131 % 1000000 / 100.0)::numeric(17, 2) AS tax,
        'RUB'::text AS currency, n % 11 = 0 AS reversed
    FROM generate_series(1::bigint, {rows}) n;
    ALTER TABLE {name} ADD PRIMARY KEY (document, item)
"""
_DIFFERENCES = """
    DELETE FROM {name} WHERE document = '0000000100' AND item < 10;
    UPDATE {name} SET amount = amount + 0.01 WHERE document BETWEEN '0000000201' AND '0000000202';
    UPDATE {name} SET posted = posted + 1 WHERE document = '0000000300';
    UPDATE {name} SET customer = upper(customer) || '.' WHERE document = '0000000400';
    INSERT INTO {name} (document, item) SELECT 'extra', generate_series(1, 10)
"""


def measure(lab: Lab, small: int = _SMALL, large: int = _LARGE) -> Iterator[Row]:
    bearings = lab.environment("bearings-database", f"{_ROOT}[database]") / "bearings"
    python = lab.environment("datacompy", "datacompy", "polars", "connectorx") / "python"
    ask = "from importlib.metadata import version as v; print(v('datacompy'), 'on polars', v('polars'))"
    lab.peer_versions.append(f"datacompy {subprocess.check_output([python, '-c', ask], encoding='utf-8').strip()}")
    extracts, lineage = lab.new_folder("extracts"), lab.folder / "verification.csv"
    lineage.write_text("source,target\nsmall,large\n", encoding="utf-8")
    with Postgres() as server:
        url = server.new_database()
        settings = ["--database", url, "--extracts", extracts, "--lineage", lineage, "--user", "anna"]
        ours = [bearings, "verify", "--registry", lab.new_folder("verification-registry"), *settings]
        theirs = [python, _ROOT / "benchmarks" / "datacompy_script.py", url, "small", extracts / "small.csv"]
        for name, rows in (("small", small), ("large", large)):
            _load(url, name, rows, extracts / f"{name}.csv")
        medians = interleaved(3, {"ours": partial(_run, [*ours, "small"]), "theirs": partial(_run, theirs)})
        at_scale = _run([*ours, "large"])
    first, peer = medians["ours"], medians["theirs"]
    yield Row(f"Verifying {small:,} rows of 12 columns", "s", first.seconds, "datacompy", peer.seconds, goal=0.5)
    yield Row("Its peak memory", "MB", first.megabytes, "the limit", 500, goal=1)
    yield Row("The same", "MB", first.megabytes, "datacompy", peer.megabytes)
    yield Row(f"Verifying {large:,} rows", "s", at_scale.seconds, f"our {small:,}", first.seconds, goal=12)
    yield Row("Its peak memory", "MB", at_scale.megabytes, "the limit", 1_000, goal=1)


def _load(url: str, name: str, rows: int, extract: Path) -> None:
    """The extract is the table as SAP would write it. The table then gets its differences."""
    columns = [
        "document, item, company, material, customer",
        *(f"coalesce(to_char({day}, 'DD.MM.YYYY'), '00.00.0000') AS {day}" for day in ("posted", "paid")),
        *(_as_sap(number, decimals) for number, decimals in (("amount", 2), ("quantity", 3), ("tax", 2))),
        "currency, CASE WHEN reversed THEN 'X' END AS reversed",
    ]
    export = f"COPY (SELECT {', '.join(columns)} FROM {name}) TO STDOUT (FORMAT csv, DELIMITER ';', HEADER)"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(_TABLE.format(name=name, rows=rows))
        with extract.open("wb") as file, connection.cursor().copy(export) as lines:
            file.writelines(lines)
        connection.execute(_DIFFERENCES.format(name=name))
        connection.execute(f"VACUUM ANALYZE {name}")


def _as_sap(column: str, decimals: int) -> str:
    digits = f"translate(to_char(abs({column}), 'FM999,999,990.{'0' * decimals}'), ',.', '.,')"
    return f"{digits} || CASE WHEN {column} < 0 THEN '-' ELSE '' END AS {column}"


def _run(command: list[object]) -> Sample:
    start, megabytes = time.perf_counter(), 0.0
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8") as process:
        while process.poll() is None:
            with suppress(IndexError, OSError):  # It has just ended.
                megabytes = peak_megabytes(process.pid)
            time.sleep(0.02)
        seconds, output = time.perf_counter() - start, process.stdout.read()
    assert _PLANTED in output, output
    return Sample(seconds, megabytes)
