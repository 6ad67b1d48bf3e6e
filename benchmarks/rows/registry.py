"""Lists over a large folder of records, once the server has read it."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from pathlib import Path

import yaml

from benchmarks import inputs
from benchmarks.lab import Lab
from benchmarks.measuring import Row, Sample, interleaved, timed
from tests.support.wire import Host

_TOOLS = ("list_objects", "list_ready")
_BY_YAML = "`yaml.safe_load` of each"
_SECONDS_TO_SETTLE = 2  # Younger files are read again on each call.


def measure(lab: Lab) -> Iterator[Row]:
    projects = {size: _project(lab, size) for size in (1_000, 10_000)}
    time.sleep(_SECONDS_TO_SETTLE)
    with ExitStack() as stack:
        contenders = {"yaml": partial(timed, _load_all, projects[10_000][1])}
        for size, (sheet, records) in projects.items():
            host = stack.enter_context(lab.serve("registry", "--lineage", sheet, "--registry", records))
            for tool in _TOOLS:
                host.ask(tool)
                contenders[f"{tool} {size}"] = partial(timed, host.ask, tool)
        medians = interleaved(9, contenders)
        # Apart from the others, whose point is that nothing has changed.
        statuses = cycle(["review", "finished"])
        after = interleaved(9, {tool: partial(_after_a_write, host, tool, statuses) for tool in _TOOLS})
    for tool in _TOOLS:
        work, large = f"`{tool}`, 10,000 records", medians[f"{tool} 10000"].seconds
        yield Row(work, "s", large, _BY_YAML, medians["yaml"].seconds, goal=0.02)
        yield Row(work, "s", large, "our 1,000", medians[f"{tool} 1000"].seconds, goal=12)
        work = f"`{tool}`, just after a write"
        yield Row(work, "s", after[tool].seconds, _BY_YAML, medians["yaml"].seconds, goal=0.015)


def _after_a_write(host: Host, tool: str, statuses: Iterator[str]) -> Sample:
    """The write is a change of status, so the answer must be worked out anew."""
    host.ask("update_objects", objects=[inputs.table(0, 0, 0)], status=next(statuses), take_over=True)
    return timed(host.ask, tool)


def _project(lab: Lab, size: int) -> tuple[Path, Path]:
    links, records = inputs.links(3 * size), lab.new_folder(f"records-{size}")
    inputs.write_records(records, inputs.tables_of(links)[:size])
    return inputs.write_workbook(lab.folder / f"links-of-{size}.xlsx", links), records


def _load_all(folder: Path) -> list[object]:
    return [yaml.safe_load(path.read_text(encoding="utf-8")) for path in folder.glob("*.yaml")]
