"""The dependency graph. A table is known by the key of its name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from bearings.errors import UserError
from bearings.limits import LINKS
from bearings.names import key_of, suggestion
from bearings.wording import shortened
from bearings_graph.reading import Link, Reading

Unit = tuple[str, ...]  # What loads as one: a table, or all the tables of a cycle.


class Graph:
    def __init__(self, readings: Sequence[Reading] = ()) -> None:
        self.names: dict[str, str] = {}
        self.descriptions: dict[str, str] = {}
        self.kinds: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        self._stated: dict[str, list[Link]] = {}
        for reading in readings:
            self._add(reading)
        self.sources: dict[str, list[str]] = {
            table: sorted({self._keys[link.source] for link in links}) for table, links in self._stated.items()
        }
        self.link_count = sum(map(len, self.sources.values()))
        if self.link_count > LINKS:
            raise UserError(f"The lineage has {self.link_count:,} links, and the limit is {LINKS:,}. Name fewer files.")

    def _add(self, reading: Reading) -> None:
        keys, stated = self._keys, self._stated
        for link in reading.links:
            if link.source not in keys:
                self._declare(link.source)
            stated[keys.get(link.target) or self._declare(link.target)].append(link)
        for name, description in reading.tables.items():
            table = keys.get(name) or self._declare(name)
            if description:
                self.descriptions.setdefault(table, description)
        for name, kind in reading.table_kinds.items():
            self.kinds.setdefault(keys.get(name) or self._declare(name), kind)

    def _declare(self, name: str) -> str:
        table = self._keys[name] = key_of(name)
        if table not in self.names:
            self.names[table] = name
            self._stated[table] = []
        return table

    @cached_property
    def targets(self) -> dict[str, list[str]]:
        targets: dict[str, list[str]] = {table: [] for table in self.names}
        for table, sources in self.sources.items():
            for source in sources:
                targets[source].append(table)
        return targets

    def require(self, name: str) -> str:
        """The key of a table that must exist."""
        if (table := key_of(name)) in self.names:
            return table
        hint = suggestion(name, self.names.values()) or " Look for it with search_tables."
        raise UserError(f"No table '{shortened(name)}' in the lineage.{hint}")

    def named(self, tables: Iterable[str]) -> list[str]:
        return [self.names[table] for table in tables]

    def statements(self, target: str) -> dict[str, list[Link]]:
        """For each source of a table, every place that states the link."""
        by_source: dict[str, list[Link]] = {}
        for link in self._stated[target]:
            by_source.setdefault(self._keys[link.source], []).append(link)
        return by_source

    def first_origin(self, source: str, target: str) -> str:
        return next(link.origin for link in self._stated[target] if self._keys[link.source] == source)

    def is_root(self, table: str) -> bool:
        """Whether no other table loads it."""
        return all(source == table for source in self.sources[table])

    def is_leaf(self, table: str) -> bool:
        """Whether it loads no other table."""
        return all(target == table for target in self.targets[table])

    def upstream(self, tables: Iterable[str], depth: int | None = None) -> dict[str, int]:
        """The tables themselves and all that they are loaded from, each with its distance in links."""
        return _walk(self.sources, tables, depth)

    def downstream(self, tables: Iterable[str], depth: int | None = None) -> dict[str, int]:
        return _walk(self.targets, tables, depth)

    @cached_property
    def units(self) -> list[Unit]:
        """Every table, in an order in which sources come before what they load."""
        import rustworkx

        tables = list(self.names)
        index = {table: number for number, table in enumerate(tables)}
        graph: rustworkx.PyDiGraph[str, None] = rustworkx.PyDiGraph()
        graph.add_nodes_from(tables)
        graph.add_edges_from_no_data([(index[s], index[t]) for t, sources in self.sources.items() for s in sources])
        # The components come in reverse topological order.
        components = rustworkx.strongly_connected_components(graph)
        return [tuple(sorted(map(tables.__getitem__, members))) for members in reversed(components)]

    @cached_property
    def unit_number(self) -> dict[str, int]:
        """Each table's place in `units`. Two tables with the same number are in one cycle."""
        return {table: number for number, unit in enumerate(self.units) for table in unit}

    def waves(self, tables: Collection[str], *, closed: bool = False) -> list[list[Unit]]:
        """The tables in load order: a wave needs only earlier waves, and is sorted by name.

        One table waits for another even when the way between them leads through tables that are not given.
        `closed` saves that search where there can be no such way.
        """
        between = tables if closed else self.upstream(tables).keys() & self.downstream(tables).keys()
        chosen, unit_number = set(tables), self.unit_number
        waves: list[list[Unit]] = []
        waves_through: dict[str, int] = {}
        for number in sorted({unit_number[table] for table in between}):
            members = self.units[number]
            earlier = max([waves_through.get(s, 0) for table in members for s in self.sources[table]], default=0)
            if unit := tuple(table for table in members if table in chosen):
                if earlier == len(waves):
                    waves.append([])
                waves[earlier].append(unit)
            for table in members:
                waves_through[table] = earlier + bool(unit)
        return [sorted(wave) for wave in waves]

    def load_order(self, tables: Collection[str], *, closed: bool = False) -> list[str]:
        return [table for wave in self.waves(tables, closed=closed) for unit in wave for table in unit]

    @cached_property
    def wave_of(self) -> dict[str, int]:
        """Every table, in load order, with its wave from 1."""
        waves = self.waves(self.names, closed=True)
        return {table: number for number, wave in enumerate(waves, 1) for unit in wave for table in unit}


def _walk(neighbours: Mapping[str, list[str]], starts: Iterable[str], depth: int | None) -> dict[str, int]:
    distances = dict.fromkeys(starts, 0)
    queue = list(distances)
    for table in queue:
        distance = distances[table] + 1
        if depth is not None and distance > depth:
            break
        for neighbour in neighbours[table]:
            if neighbour not in distances:
                distances[neighbour] = distance
                queue.append(neighbour)
    return distances
