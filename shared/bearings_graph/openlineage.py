"""OpenLineage events: each input of a run feeds each of its outputs, unless a `lineage` facet says otherwise."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bearings.names import key_of, tidy
from bearings.wording import counted
from bearings_graph.code_files import check_link_count
from bearings_graph.reading import Column, ColumnLink, Details, Link, Reading


class _Named(NamedTuple):
    """A job or a dataset."""

    namespace: str
    name: str


_NO_JOB = _Named("", "")


@dataclass
class _Run:
    """Each dataset or link, with the number of the first event that names it."""

    inputs: dict[_Named, int] = field(default_factory=dict)
    outputs: dict[_Named, int] = field(default_factory=dict)
    stated: dict[tuple[_Named, _Named], int] | None = None

    def links(self) -> Iterator[tuple[_Named, _Named, int]]:
        if self.stated is not None:
            return ((*pair, number) for pair, number in self.stated.items())
        pairs = ((source, target) for target in self.outputs for source in self.inputs)
        return ((source, target, max(self.inputs[source], self.outputs[target])) for source, target in pairs)


@dataclass
class _Dataset:
    description: str = ""
    columns: list[Column] = field(default_factory=list)
    column_links: dict[tuple[_Named, ColumnLink], None] = field(default_factory=dict)


def is_event(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), dict) for key in ("job", "dataset"))


def read_events(label: str, unit: str, events: Iterable[tuple[int, Any]]) -> Reading:
    """`events` are numbered, by line or by place in an array, as `unit` says."""
    reading, log = Reading(label, "openlineage", unit="event"), _Log()
    for number, event in events:
        try:
            log.add(event, number)
        except ValueError as error:
            reading.unread.append(f"{label}, {unit} {number}: {error}")
    names = log.names()
    for named, dataset in log.datasets.items():
        reading.tables[names[named]] = dataset.description or reading.tables.get(names[named], "")
        if dataset.columns or dataset.column_links:
            details = reading.details.setdefault(names[named], Details())
            details.columns = dataset.columns or details.columns
            details.column_links += [link._replace(source=names[source]) for source, link in dataset.column_links]
    place = f"{label}, {unit}"
    links: dict[tuple[str, str, _Named], Link] = {}
    for (job, _), run in log.runs.items():
        for source, target, number in run.links():
            link = Link(names[source], names[target], place, number, job.name)
            links.setdefault((link.source, link.target, job), link)
            check_link_count(label, len(links))
    reading.links = list(links.values())
    runs = [job for job, _ in log.runs if job != _NO_JOB]
    reading.summary.append(f"OpenLineage: {counted(len(runs), 'run')} of {counted(len(set(runs)), 'job')}")
    return reading


class _Log:
    def __init__(self) -> None:
        # A run's datasets may come in any of its events, and two jobs may use one run id.
        self.runs: dict[tuple[_Named, str], _Run] = defaultdict(_Run)
        self.datasets: dict[_Named, _Dataset] = {}
        self._tables: dict[_Named, _Named] = {}  # The table that each folder of files is.

    def add(self, event: Any, number: int) -> None:
        if not is_event(event):
            raise ValueError("not valid JSON" if event is None else "not an OpenLineage event: it names no job")
        if not event.get("job"):
            self._state(self.runs[_NO_JOB, ""], self._dataset(event["dataset"]), _facet(event["dataset"]), number)
            return
        run = self.runs[_named(event["job"], "job"), str(_inside(event, "run", "runId"))]
        for key, seen in (("inputs", run.inputs), ("outputs", run.outputs)):
            if not isinstance(event.get(key) or [], list):
                raise ValueError(f"its {key} are not a list")
            for dataset in event.get(key) or []:
                seen.setdefault(self._dataset(dataset), number)
        for entry in (*_items(_facet(event["job"]), "entries"), *_items(_facet(event.get("run")), "entries")):
            run.stated = run.stated or {}
            if entry.get("type") != "JOB":
                self._state(run, self._dataset(entry), entry, number)

    def _state(self, run: _Run, target: _Named, entry: Any, number: int) -> None:
        """Take what a `lineage` facet says of one dataset."""
        run.stated = run.stated or {}
        inputs = [each for each in _items(entry, "inputs") if each.get("type") != "JOB"]
        for source in (*map(self._dataset, inputs), *self._map_columns(target, entry, "inputs")):
            run.stated.setdefault((source, target), number)

    def _dataset(self, entry: Any) -> _Named:
        named = _named(entry, "dataset")
        dataset = self.datasets.setdefault(named, _Dataset())
        dataset.description = _text(_facet(entry, "documentation"), "description") or dataset.description
        for symlink in _items(_facet(entry, "symlinks"), "identifiers"):
            if symlink.get("type") == "TABLE":
                self._tables.setdefault(named, _named(symlink, "symlink"))
            elif symlink.get("type") == "LOCATION":
                self._tables.setdefault(_named(symlink, "symlink"), named)
        if fields := [each for each in _items(_facet(entry, "schema"), "fields") if _text(each, "name")]:
            dataset.columns = list(map(_column, fields))
        self._map_columns(named, _facet(entry, "columnLineage"), "inputFields")
        return named

    def _map_columns(self, target: _Named, facet: Any, inputs_key: str) -> list[_Named]:
        """Note what fills each column. The result is the datasets that have a part in it."""
        sources = []
        fields = _inside(facet, "fields")
        for column, entry in fields.items() if isinstance(fields, dict) else ():
            for each in (each for each in _items(entry, inputs_key) if each.get("type") != "JOB"):
                sources.append(source := _named(each, "dataset"))
                self.datasets.setdefault(source, _Dataset())
                steps = _items(each, "transformations")
                if not steps or any(step.get("type") != "INDIRECT" for step in steps):  # Those only join or filter.
                    rules = [_text(entry, "transformationDescription"), *(_text(step, "description") for step in steps)]
                    name = _text(each, "field")
                    link = ColumnLink(tidy(column), "", name, "; ".join(filter(None, rules)), is_traced=bool(name))
                    self.datasets[target].column_links[source, link] = None
        return sources

    def names(self) -> dict[_Named, str]:
        """A dataset goes by its name, with its namespace in front only where two namespaces have that name.

        Several datasets that are one table go by the name of that.
        """
        tables = {named: self._tables.get(named, named) for named in self.datasets}
        uses = Counter(tables.values())
        tables = {named: table if uses[table] > 1 else named for named, table in tables.items()}
        namespaces = Counter(name for _, name in {tuple(map(key_of, table)) for table in tables.values()})
        return {
            named: f"{table.namespace.removesuffix('/')}/{table.name.removeprefix('/')}"
            if namespaces[key_of(table.name)] > 1 and table.namespace
            else table.name
            for named, table in tables.items()
        }


def _named(entry: Any, kind: str) -> _Named:
    name = _inside(entry, "name")
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"a {kind} has no name")
    return _Named(_text(entry, "namespace"), tidy(name))


def _column(entry: Any) -> Column:
    return Column(_text(entry, "name"), _text(entry, "type"), description=_text(entry, "description"))


def _facet(entry: Any, name: str = "lineage") -> Any:
    return _inside(entry, "facets", name)


def _items(value: Any, key: str) -> list[dict[str, Any]]:
    items = _inside(value, key)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _text(value: Any, key: str) -> str:
    return tidy(str(_inside(value, key) or ""))


def _inside(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
