"""Chains from a large workbook."""

import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks import inputs
from benchmarks.lab import Lab
from benchmarks.measuring import Row, Sample, interleaved, peak_megabytes, timed

_SCRIPT = "an openpyxl script"


def measure(lab: Lab) -> Iterator[Row]:
    small, large = (inputs.write_workbook(lab.folder / f"{n}.xlsx", inputs.links(n)) for n in (100_000, 1_000_000))
    top = inputs.table(0, inputs.LEVELS - 1, 0)
    chain_sizes = set()

    def script() -> Sample:
        command = [lab.programs / "python", Path(__file__).parents[1] / "openpyxl_walk.py", small, top]
        seconds, size = subprocess.check_output(command, stdin=subprocess.DEVNULL, encoding="utf-8").split()
        chain_sizes.add(int(size))
        return Sample(float(seconds))

    def first_answer(workbook: Path) -> Sample:
        with lab.serve("lineage", "--lineage", workbook) as host:
            seconds = timed(lambda: chain_sizes.add(int(host.ask("get_lineage", table=top).split()[1]))).seconds
            return Sample(seconds, peak_megabytes(host.process.pid))

    with lab.serve("lineage", "--lineage", small) as warm:
        warm.ask("get_lineage", table=top)
        areas = count(1)
        medians = interleaved(
            7,
            {
                "script": script,
                "first": lambda: first_answer(small),
                "later": lambda: timed(warm.ask, "get_lineage", table=inputs.table(next(areas), inputs.LEVELS - 1, 0)),
                "large": lambda: first_answer(large),
            },
        )
    (size,) = chain_sizes  # Everyone found the same chain.
    theirs, first, later, million = (medians[name] for name in ("script", "first", "later", "large"))
    yield Row("First answer, 100,000 links", "s", first.seconds, _SCRIPT, theirs.seconds, goal=0.33)
    yield Row("Its peak memory", "MB", first.megabytes, "the limit", 300, goal=1)
    yield Row(
        f"A later chain of about {round(size, -2):,} tables", "s", later.seconds, _SCRIPT, theirs.seconds, goal=0.01
    )
    yield Row("First answer, 1,000,000 links", "s", million.seconds, "our 100,000", first.seconds, goal=20)
    yield Row("Its peak memory", "MB", million.megabytes, "our 100,000", first.megabytes, goal=12)
