"""The columns, rules and code of tables, from all the sources of one lineage."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from bearings.names import key_of
from bearings.settings.lineage import LineageSource
from bearings_graph.loading import Lineage
from bearings_graph.model import Graph
from bearings_graph.reading import Column, Details, Reading

ALL_COLUMNS = "*"  # In a link, as for a `SELECT *` from a table whose columns are unknown.
_TABLES_KEPT = 1_000


class _Script(NamedTuple):
    """A source of SQL, whose details are worked out when asked."""

    graph: Graph
    details_of: Callable[[str], Details]


class _Export:
    """A source of SAP exports, whose details are put together when asked."""

    def __init__(self, reading: Reading) -> None:
        from bearings_graph.sap.details import DetailReader

        self._reader = DetailReader(reading)
        self.names = {key_of(name): name for name in reading.table_kinds}
        self.details_of = lru_cache(_TABLES_KEPT)(self._reader.details_of)  # By name.

    @cached_property
    def columns(self) -> dict[str, list[Column]]:
        return {key_of(name): columns for name, columns in self._reader.all_columns().items()}


class DetailIndex:
    """Tables are given by their keys."""

    def __init__(self, lineage: Lineage) -> None:
        self.graph = lineage.graph
        self._sources = list(zip(lineage.sources, lineage.readings, strict=True))
        self._parsed: dict[str, list[Details]] = {}
        self._lock = threading.Lock()

    def of(self, table: str) -> Details:
        parts = [*self._not_from_sql(table), *self._from_sql(table)]
        links = list(dict.fromkeys(link for part in parts for link in part.column_links))
        filled = [Column(link.column) for link in links if link.column != ALL_COLUMNS]
        return Details(
            _merged([*(column for part in parts for column in part.columns), *filled]),
            links,
            list(dict.fromkeys(code for part in parts for code in part.code)),
            list(dict.fromkeys(caveat for part in parts for caveat in part.caveats)),
        )

    def columns_read(self, table: str, *, in_sql: bool) -> list[Column]:
        """Those that other tables are filled from. Of a table that nothing loads, no more may be known."""
        parts = [part for target in self.graph.targets[table] for part in self._stated.get(target, ())]
        if in_sql:
            parts += [part for target in self.graph.targets[table] for part in self._from_sql(target)]
        links = [link for part in parts for link in part.column_links]
        spellings = {source for source in {link.source for link in links} if key_of(source) == table}
        names = dict.fromkeys(link.source_column for link in links if link.source in spellings)
        return _merged(Column(name) for name in names if name not in ("", ALL_COLUMNS))

    def unmapped_sources(self, table: str) -> list[str]:
        """The direct sources of which nothing says what columns they fill. Look-ups are among them."""
        names = {link.source for part in self._not_from_sql(table) for link in part.column_links}
        mapped = set(map(key_of, names))
        for script, details in zip(self._scripts, self._from_sql(table), strict=True):
            if details.column_links:  # A source that fills no column there only joins or filters.
                mapped.update(script.graph.sources[table])
        return [source for source in self.graph.sources[table] if source not in mapped]

    def lookups(self, table: str) -> list[str]:
        statements = self.graph.statements(table)
        return sorted(source for source, links in statements.items() if any(link.is_lookup for link in links))

    def columns_at_hand(self) -> Iterator[tuple[str, Sequence[Column]]]:
        """Tables, each perhaps several times, with the columns that are known without parsing more SQL."""
        for table, parts in [*self._stated.items(), *self._parsed.items()]:
            yield from ((table, part.columns) for part in parts)
        for export in self._exports:
            yield from export.columns.items()

    def unparsed_tables(self) -> list[str]:
        tables = (table for script in self._scripts for table in script.graph.names)
        return [table for table in dict.fromkeys(tables) if table not in self._parsed]

    @cached_property
    def _stated(self) -> dict[str, list[Details]]:
        stated: dict[str, list[Details]] = {}
        for _, reading in self._sources:
            for name, details in reading.details.items():
                stated.setdefault(key_of(name), []).append(details)
        return stated

    @cached_property
    def _scripts(self) -> list[_Script]:
        return [_script(source, reading) for source, reading in self._sources if reading.kind == "sql"]

    @cached_property
    def _exports(self) -> list[_Export]:
        return [_Export(reading) for _, reading in self._sources if reading.kind == "sap"]

    def _not_from_sql(self, table: str) -> list[Details]:
        exported = [export.details_of(export.names[table]) for export in self._exports if table in export.names]
        return [*exported, *self._stated.get(table, ())]

    def _from_sql(self, table: str) -> list[Details]:
        with self._lock:
            if table not in self._parsed:
                self._parsed[table] = [
                    script.details_of(table) if table in script.graph.names else Details() for script in self._scripts
                ]
            return self._parsed[table]


def column_counts(readings: Sequence[Reading]) -> dict[str, int]:
    """By the key of the table. It leaves out SQL, whose columns would take too long to work out."""
    counts: dict[str, int] = {}
    for reading in readings:
        stated = {key_of(name): details.columns for name, details in reading.details.items()}
        for table, columns in (_Export(reading).columns if reading.kind == "sap" else stated).items():
            if len(columns) > counts.get(table, 0):
                counts[table] = len(columns)
    return counts


def _script(source: LineageSource, reading: Reading) -> _Script:
    from bearings_graph.sql.columns import ColumnReader

    return _Script(Graph([reading]), ColumnReader(source, reading).details_of)


def _merged(columns: Iterable[Column]) -> list[Column]:
    """One of each name, with the first type and description that any source gives."""
    merged: dict[str, Column] = {}
    for column in columns:
        first = merged.setdefault(key := key_of(column.name), column)
        if first != column:
            merged[key] = Column(
                first.name,
                first.type or column.type,
                first.is_key or column.is_key,
                first.description or column.description,
            )
    return list(merged.values())
