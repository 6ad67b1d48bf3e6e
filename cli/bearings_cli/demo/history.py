"""Twelve weeks of the made-up team's work, as records and the folder store's journal."""

import random
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from bearings.names import key_of
from bearings_cli.demo.warehouse import table_of
from bearings_registry.api import FileChange, Journal, Revision, Verdict, edited, file_name, new_record

_WEEKS = 12


class Work(NamedTuple):
    """Where one table stands today."""

    name: str
    sources: Sequence[str]
    status: str
    owner: str
    remark: str
    days_held: float


class _Step(NamedTuple):
    time: datetime
    work: Work
    values: Mapping[str, Any]
    remark: str = ""


def write_history(folder: Path, works: Sequence[Work], verdicts: Mapping[str, Verdict]) -> None:
    """Finished tables were finished in the order given."""
    now, chance = datetime.now().astimezone(), random.Random(1)
    finished = [work.name for work in works if work.status == "finished"]
    ages = sorted((chance.uniform(0.1, 7 * _WEEKS) for _ in finished), reverse=True)
    ended = {name: now - timedelta(days=age) for name, age in zip(finished, ages, strict=True)}
    steps = [step for work in works for step in _steps(work, ended.get(work.name, now), verdicts.get(work.name))]
    (folder / ".bearings").mkdir(parents=True)
    journal, contents = Journal(folder / ".bearings"), dict[str, bytes]()
    for time, work, values, remark in sorted(steps, key=lambda step: step.time):
        file = file_name(key_of(work.name))
        before, notes = contents.get(file), [f"{time:%Y-%m-%d} {work.owner}: {remark}"] if remark else []
        contents[file] = edited(file, before or new_record(work.name), values, notes)
        journal.begin(uuid.uuid4().hex, Revision(time, work.owner, [FileChange(file, before, contents[file])]))
    journal.finish()
    for file, content in contents.items():
        (folder / file).write_bytes(content)


def _steps(work: Work, end: datetime, verdict: Verdict | None) -> list[_Step]:
    start = end - timedelta(days=work.days_held)
    claim = {"pg_object": table_of(work.name), "status": "in_progress", "owner": work.owner}
    steps = [_Step(start, work, claim | dict.fromkeys(("claimed_at", "started_at"), _written(start)))]
    values: dict[str, Any] = {"status": work.status}
    if work.status == "finished":
        values["finished_sources"] = work.sources
        if verdict:
            values["verification"] = replace(verdict, at=_written(end), by=work.owner).written()
        steps.append(_Step(end, work, values, work.remark))
    elif work.status != "in_progress":
        values |= {"blocked_reason": work.remark} if work.remark else {}
        steps.append(_Step(start + (end - start) / 2, work, values, work.remark))
    return steps


def _written(time: datetime) -> str:
    return time.isoformat(timespec="seconds")
