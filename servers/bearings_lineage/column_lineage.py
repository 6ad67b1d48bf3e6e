"""All that lies upstream or downstream of one column. Where a step is unknown, the chain says so and is left open."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from bearings.errors import UserError
from bearings.names import key_of, suggestion
from bearings.tools.call import Call
from bearings.wording import counted, listed, shortened
from bearings_graph.details import ALL_COLUMNS, DetailIndex
from bearings_graph.model import Graph
from bearings_graph.reading import Details, Link, Reading
from bearings_lineage.table_lineage import Chain, Direction


class _Column(NamedTuple):
    table: str  # A key.
    name: str


class _Gap(NamedTuple):
    """Why the chain may go on from a column, by a way that is not known."""

    text: str = ""  # Empty where a line that sums up many tables says it.


_Step = Iterator[_Column | _Gap]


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
    return chain, list(tracer.remarks())


class _Tracer:
    def __init__(self, index: DetailIndex, call: Call) -> None:
        self._index, self._graph, self._call = index, index.graph, call
        self._details = cache(self._details_in_time)
        self._unmapped, self._lookups = cache(index.unmapped_sources), cache(index.lookups)
        self.links: list[Link] = []
        self._remarks: list[str] = []
        self._with_lookups: set[str] = set()
        self._with_caveats: set[str] = set()

    def remarks(self) -> Iterator[str]:
        yield from filter(None, dict.fromkeys(self._remarks))
        if self._with_caveats:
            yield f"Routines or other code may also use or change it in {self._some(self._with_caveats)}."
        if self._with_lookups:
            yield f"Look-ups are not followed. describe_table lists them for {self._some(self._with_lookups)}."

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
        self._remarks.append(f"The lineage files list no column '{shortened(name)}' in {self._graph.names[table]}.")
        return _Column(table, shortened(name))

    def walk(self, start: _Column, side: str, depth: int | None) -> list[str]:
        """Gathers links and remarks. Returns the keys of the columns that have gaps."""
        step = self._inputs if side == "upstream" else self._outputs
        open_ends, seen, queue = [], {key_of(self.label(start))}, [(start, 0)]
        links_before = len(self.links)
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
                else:
                    self._remarks.append(found.text)
                    open_ends.append(key_of(self.label(column)))
        if len(self.links) == links_before and not open_ends:
            self._remarks.append(self._why_alone(start.table, side))
        return open_ends

    def _why_alone(self, table: str, side: str) -> str:
        name, targets = self._graph.names[table], self._graph.targets[table]
        if side == "upstream":
            return "" if self._graph.sources[table] else f"No table loads {name}."
        if targets:
            return f"{name} feeds {self._listed(targets)}, where no column is filled from it."
        return f"{name} feeds no table."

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
                if link.lookup:
                    self._remarks.append(f"{label} is read from {link.lookup}: the chain is that of the key to it.")
            else:
                self._remarks.append(f"{label} is filled from no column{rule}")
        if table not in self._graph.names:
            return
        lookups = self._lookups(table)
        if inputs := [source for source in self._unmapped(table) if source not in lookups]:
            yield _Gap(f"{self._graph.names[table]}: its columns from {self._listed(inputs)} are unknown")
        elif not links and self._graph.sources[table]:
            yield _Gap(f"{label} is filled by no known rule")
        if lookups:
            self._with_lookups.add(table)
        if details.caveats:
            self._with_caveats.add(table)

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
            elif details.caveats:
                self._with_caveats.add(target)
                yield _Gap()

    def _some(self, tables: Collection[str]) -> str:
        return f"{counted(len(tables), 'table')}: {self._listed(sorted(tables))}"

    def _listed(self, tables: Sequence[str]) -> str:
        return listed(self._graph.named(tables))

    def _details_in_time(self, table: str) -> Details:
        if not self._call.seconds_left and not self._call.is_patient:
            raise UserError("The SQL of this chain is still being traced. Ask again: it goes on from where it was.")
        return self._index.of(table)
