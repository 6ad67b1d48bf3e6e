"""OpenLineage events: each input of a run feeds each of its outputs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bearings.names import key_of, tidy
from bearings.wording import counted
from bearings_graph.code_files import check_link_count
from bearings_graph.reading import Link, Reading


class _Named(NamedTuple):
    """A job or a dataset."""

    namespace: str
    name: str


@dataclass
class _Run:
    """Each dataset, with the number of the first event that names it."""

    inputs: dict[_Named, int] = field(default_factory=dict)
    outputs: dict[_Named, int] = field(default_factory=dict)


def is_event(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), dict) for key in ("job", "dataset"))


def read_events(label: str, unit: str, events: Iterable[tuple[int, Any]]) -> Reading:
    """`events` are numbered, by line or by place in an array, as `unit` says."""
    reading = Reading(label, "openlineage", unit="event")
    # A run's datasets may come in any of its events, and two jobs may use one run id.
    runs: dict[tuple[_Named, str], _Run] = {}
    descriptions: dict[_Named, str] = {}
    for number, event in events:
        try:
            _collect(event, number, runs, descriptions)
        except ValueError as error:
            reading.unread.append(f"{label}, {unit} {number}: {error}")
    names = _distinct_names(descriptions)
    reading.tables = {names[dataset]: description for dataset, description in descriptions.items()}
    place = f"{label}, {unit}"
    links: dict[tuple[_Named, _Named, _Named], Link] = {}
    for (job, _), run in runs.items():
        for target, written in run.outputs.items():
            for source, read in run.inputs.items():
                link = Link(names[source], names[target], place, max(read, written), job.name)
                links.setdefault((source, target, job), link)
            check_link_count(label, len(links))
    reading.links = list(links.values())
    jobs = {job for job, _ in runs}
    reading.summary.append(f"OpenLineage: {counted(len(runs), 'run')} of {counted(len(jobs), 'job')}")
    return reading


def _collect(event: Any, number: int, runs: dict[tuple[_Named, str], _Run], descriptions: dict[_Named, str]) -> None:
    if not is_event(event):
        raise ValueError("not valid JSON" if event is None else "not an OpenLineage event: it names no job")
    if not event.get("job"):
        _dataset(event.get("dataset"), descriptions)
        return
    run = runs.setdefault((_named(event["job"], "job"), str(_inside(event, "run", "runId"))), _Run())
    for key, seen in (("inputs", run.inputs), ("outputs", run.outputs)):
        datasets = event.get(key) or []
        if not isinstance(datasets, list):
            raise ValueError(f"its {key} are not a list")
        for dataset in datasets:
            seen.setdefault(_dataset(dataset, descriptions), number)


def _dataset(entry: Any, descriptions: dict[_Named, str]) -> _Named:
    dataset = _named(entry, "dataset")
    description = tidy(str(_inside(entry, "facets", "documentation", "description") or ""))
    descriptions[dataset] = description or descriptions.get(dataset, "")
    return dataset


def _named(entry: Any, kind: str) -> _Named:
    name = _inside(entry, "name")
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"a {kind} has no name")
    return _Named(tidy(str(entry.get("namespace") or "")), tidy(name))


def _inside(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _distinct_names(datasets: Iterable[_Named]) -> dict[_Named, str]:
    """A dataset goes by its name, with its namespace in front only where two namespaces have that name."""
    keys = {dataset: (key_of(dataset.namespace), key_of(dataset.name)) for dataset in datasets}
    namespaces = Counter(name for _, name in set(keys.values()))
    return {
        dataset: f"{dataset.namespace.removesuffix('/')}/{dataset.name.removeprefix('/')}"
        if namespaces[name] > 1 and namespace
        else dataset.name
        for dataset, (namespace, name) in keys.items()
    }
