"""All that lies upstream or downstream of one column. Where a step is unknown, the chain says so and is left open."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from bearings.errors import UserError
from bearings.names import key_of, suggestion
from bearings.tools.call import Call
from bearings.wording import listed, shortened
from bearings_graph.details import ALL_COLUMNS, DetailIndex
from bearings_graph.model import Graph
from bearings_graph.reading import Details, Link, Reading
from bearings_lineage.table_lineage import Chain, Direction


class _Column(NamedTuple):
    table: str  # A key.
    name: str


class _Gap(NamedTuple):
    """Why the chain may go on from a column, by a way that is not known."""

    text: str


class _Remark(NamedTuple):
    text: str


_Step = Iterator[_Column | _Gap | _Remark]


def column_chain(
    index: DetailIndex,
    table: str,
    column: str,
    direction: Direction,
    depth: int | None,
    notices: Sequence[str],
    call: Call,
) -> tuple[Chain, list[str]]:
    """The chain, and the lines that must follow it."""
    tracer = _Tracer(index, call)
    start = tracer.require(table, column)
    sides = [side for side in ("upstream", "downstream") if direction in (side, "both")]
    open_ends = {side: tracer.walk(start, side, depth) for side in sides}
    graph = Graph([Reading("columns", "sheet", tracer.links, {tracer.label(start): ""})])
    unknown = graph.named(dict.fromkeys(end for ends in open_ends.values() for end in ends))
    notices = [f"Not fully traced at: {listed(unknown, characters=500)}" if unknown else "", *notices]
    chain = Chain(graph, key_of(tracer.label(start)), direction, depth, notices, noun="column", open_ends=open_ends)
    return chain, list(tracer.remarks)


class _Tracer:
    def __init__(self, index: DetailIndex, call: Call) -> None:
        self._index, self._graph, self._call = index, index.graph, call
        self._details = cache(self._details_in_time)
        self._unmapped = cache(index.unmapped_sources)
        self.links: list[Link] = []
        self.remarks: dict[str, None] = {}

    def label(self, column: _Column) -> str:
        return f"{self._graph.names.get(column.table, column.table)}.{column.name}"

    def require(self, table: str, name: str) -> _Column:
        """Any name will do for a table whose columns are not all known: its chain then says so."""
        details = self._details(table)
        known = {key_of(column.name): column.name for column in details.columns}
        if key_of(name) not in known:
            known = {key_of(each.name): each.name for each in self._index.columns_read(table, in_sql=True)} | known
        if key_of(name) in known:
            return _Column(table, known[key_of(name)])
        if details.columns and all(link.column != ALL_COLUMNS for link in details.column_links):
            hint = suggestion(name, known.values()) or " describe_table lists those that are."
            raise UserError(f"No column '{shortened(name)}' is known in {self._graph.names[table]}.{hint}")
        self.remarks[f"No source lists a column '{shortened(name)}' in {self._graph.names[table]}."] = None
        return _Column(table, shortened(name))

    def walk(self, start: _Column, side: str, depth: int | None) -> list[str]:
        """Gathers links and remarks. Returns the keys of the columns that have gaps."""
        step = self._inputs if side == "upstream" else self._outputs
        open_ends, seen, queue = [], {key_of(self.label(start))}, [(start, 0)]
        for column, distance in queue:
            # The step beyond the depth only shows whether the chain goes on.
            is_last = depth is not None and distance >= depth
            for found in step(column):
                if isinstance(found, _Column):
                    source, target = (found, column) if side == "upstream" else (column, found)
                    self.links.append(Link(self.label(source), self.label(target), ""))
                    if not is_last and (key := key_of(self.label(found))) not in seen:
                        seen.add(key)
                        queue.append((found, distance + 1))
                    continue
                self.remarks[found.text] = None
                if isinstance(found, _Gap):
                    open_ends.append(key_of(self.label(column)))
        return open_ends

    def _inputs(self, column: _Column) -> _Step:
        table, label, details = column.table, self.label(column), self._details(column.table)
        wanted = (key_of(column.name), ALL_COLUMNS)
        links = [link for link in details.column_links if key_of(link.column) in wanted]
        for link in links:
            rule = f": {shortened(link.rule)}" if link.rule else ""
            if not link.is_traced:
                yield _Gap(f"{label} has a source that was not traced{rule}")
            elif link.source_column:
                yield _Column(key_of(link.source), link.source_column)
            else:
                yield _Remark(f"{label} is filled from no column{rule}")
        if table not in self._graph.names:
            return
        unmapped = self._unmapped(table)
        lookups = [source for source in unmapped if self._is_looked_up(source, table)]
        if inputs := [source for source in unmapped if source not in lookups]:
            yield _Gap(f"{self._graph.names[table]}: its columns from {self._listed(inputs)} are unknown")
        elif not links and self._graph.sources[table]:
            yield _Gap(f"{label} is filled by no known rule")
        if lookups:
            yield _Remark(f"{self._graph.names[table]}: columns of its look-ups are unknown: {self._listed(lookups)}")
        yield from (_Remark(f"{self._graph.names[table]}: {caveat}") for caveat in details.caveats)

    def _outputs(self, column: _Column) -> _Step:
        name, table_name = key_of(column.name), self._graph.names[column.table]
        for target in sorted(self._graph.targets[column.table]):
            details, target_name = self._details(target), self._graph.names[target]
            links = [link for link in details.column_links if key_of(link.source) in (column.table, "")]
            yield from (
                _Column(target, link.column) for link in links if link.is_traced and key_of(link.source_column) == name
            )
            if untraced := dict.fromkeys(link.column for link in links if not link.is_traced):
                yield _Gap(f"{target_name}: the sources of {listed(untraced)} were not traced")
            if column.table in self._unmapped(target):
                yield _Gap(f"{target_name}: its columns from {table_name} are unknown")
            else:
                yield from (_Gap(f"{target_name}: {caveat}") for caveat in details.caveats)

    def _is_looked_up(self, source: str, table: str) -> bool:
        return any(link.is_lookup for link in self._graph.statements(table)[source])

    def _listed(self, tables: Sequence[str]) -> str:
        return listed(self._graph.named(tables))

    def _details_in_time(self, table: str) -> Details:
        if not self._call.seconds_left and not self._call.is_patient:
            raise UserError("The SQL of this chain is still being traced. Ask again: it goes on from where it was.")
        return self._index.of(table)
