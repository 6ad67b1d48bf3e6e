"""A large folder of SQL: never seen, and after one file changed."""

import random
import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.lab import Lab
from benchmarks.measuring import Row, Sample, interleaved, timed
from tests.support.wire import Host

_FILES, _BYTES_PER_FILE = 2_000, 10_000
_PARSE = """
import pathlib, sys, time, sqlglot
start = time.perf_counter()
for file in pathlib.Path(sys.argv[1]).rglob("*.sql"):
    sqlglot.parse(file.read_text(encoding="utf-8"), read="postgres")
print(time.perf_counter() - start)
"""


def measure(lab: Lab) -> Iterator[Row]:
    folder, edits = lab.new_folder("sql"), count()
    write_scripts(folder, _FILES)

    def parse() -> Sample:
        command = [lab.programs / "python", "-c", _PARSE, folder]
        return Sample(float(subprocess.check_output(command, stdin=subprocess.DEVNULL)))

    def first_answer() -> Sample:
        with lab.serve("lineage", "--lineage", folder) as host:
            return timed(_wait_for_answer, host)

    def one_changed() -> Sample:
        with (folder / "load_0.sql").open("a", encoding="utf-8") as file:
            file.write(f"INSERT INTO dw.t0_0 SELECT * FROM stg.late_{next(edits)};\n")
        return first_answer()

    theirs, first = parse().seconds, first_answer().seconds  # Each takes about a minute, so once is enough.
    changed = interleaved(5, {"changed": one_changed})["changed"].seconds
    yield Row("20 MB of SQL in 2,000 files, never seen", "s", first, "`sqlglot.parse` on one core", theirs, goal=1.2)
    yield Row("The same in a new process, after one file changed", "s", changed, "our first reading", first, goal=0.05)


def _wait_for_answer(host: Host) -> None:
    while (reply := host.call("get_lineage", table="dw.t1_0"))[1]:
        assert "still loading" in reply[0], reply[0]


def write_scripts(folder: Path, files: int) -> None:
    """Plain statements, all of which sqlglot parses: it would pass over the body of a routine as a string."""
    chance = random.Random(0)
    for number in range(files):
        script = ""
        for step in count():
            if len(script) >= _BYTES_PER_FILE:
                break
            sources = [f"dw.t{chance.randrange(number)}_0" if number else f"stg.s{each}" for each in range(3)]
            script += _load(f"dw.t{number}_{step}", sources, chance)
        (folder / f"load_{number}.sql").write_text(script, encoding="utf-8")


def _load(target: str, sources: list[str], chance: random.Random) -> str:
    columns = [f"field_{each}" for each in chance.sample(range(1_000), 12)]
    forms = ["o.{0}", "o.{0}", "coalesce(c.{0}, 0) AS {0}", "CASE WHEN r.{0} > 0 THEN r.{0} ELSE NULL END AS {0}"]
    values = ",\n       ".join(chance.choice(forms).format(each) for each in columns)
    return f"""-- Loads {target} for the open periods.
CREATE TEMP TABLE batch AS
WITH recent AS (SELECT * FROM {sources[0]} WHERE posted_at >= current_date - 30)
SELECT {values}
  FROM recent o
  JOIN {sources[1]} c ON c.id = o.client_id
  LEFT JOIN {sources[2]} r ON r.day = o.posted_at AND r.currency = 'EUR';
INSERT INTO {target} ({", ".join(columns)})
SELECT * FROM batch WHERE {columns[0]} IS NOT NULL;
DROP TABLE batch;

"""
