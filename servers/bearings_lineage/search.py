"""Finds coded tables by what people remember of them, or of their columns."""

import time
from collections.abc import Callable, Collection
from functools import cache

from bearings.names import glob_matcher, is_glob, key_of, searchable, suggestion
from bearings.paging import page
from bearings.wording import counted, listed, shortened
from bearings_graph.details import DetailIndex
from bearings_graph.loading import Lineage
from bearings_graph.model import Graph
from bearings_graph.reading import Column
from bearings_lineage import sides

_SQL_SECONDS = 2.0  # What one search may spend on working out the columns of SQL. The next goes on from there.


def matching_tables(lineage: Lineage, details: Callable[[Lineage], DetailIndex], query: str, offset: int) -> str:
    head, lines = [], []
    for label, side in sides.both(lineage):
        graph, index = side.graph, details(side)
        unsearched = _parse_some_sql(index)
        by_name, by_column = _by_name(graph, query), _by_column(index, query)
        tables = list(dict.fromkeys([*by_name, *sorted(by_column)]))
        totals = f"{label}{len(tables)} of {counted(len(graph.names), 'table')} match '{shortened(query)}'"
        if not tables:
            totals += "." + suggestion(query.strip("*"), graph.names.values())
        head += [totals, unsearched, *side.notices]
        lines += [f"{label}tables"] if label and tables else []
        lines += [_line(graph, table, ()) for table in by_name]
        lines += [_line(graph, table, by_column[table].values()) for table in tables[len(by_name) :]]
    return page(head, lines, offset)


def _parse_some_sql(index: DetailIndex) -> str:
    """Returns a notice if some is left."""
    tables, stop = index.unparsed_tables(), time.monotonic() + _SQL_SECONDS
    while tables and time.monotonic() < stop:
        index.of(tables.pop())
    return f"The columns of {counted(len(tables), 'SQL table')} are not searched yet; ask again." if tables else ""


def _by_name(graph: Graph, query: str) -> list[str]:
    """Tables that fit the glob or hold every word: the exact name first, then names, then descriptions."""
    exact, phrase = key_of(query), searchable(query)
    words = phrase.split()
    ranked = []
    for table in graph.names:
        name = searchable(table)
        text = f"{name} {searchable(graph.descriptions[table])}" if table in graph.descriptions else name
        if all(word in text for word in words):
            ranked.append((table != exact, not name.startswith(phrase), phrase not in name, phrase not in text, table))
    fitting = sorted(filter(glob_matcher(query), graph.names)) if is_glob(query) else []
    return list(dict.fromkeys([*fitting, *(rank[-1] for rank in sorted(ranked))]))


def _by_column(index: DetailIndex, query: str) -> dict[str, dict[str, Column]]:
    words, fits_glob = searchable(query).split(), glob_matcher(query)

    @cache  # The same column stands in many tables.
    def matches(column: Column) -> bool:
        text = searchable(f"{column.name} {column.description}")
        return all(word in text for word in words) or bool(fits_glob(key_of(column.name)))

    found: dict[str, dict[str, Column]] = {}
    for table, columns in index.columns_at_hand():
        for column in filter(matches, columns):
            found.setdefault(table, {}).setdefault(column.name.casefold(), column)
    return found


def _line(graph: Graph, table: str, columns: Collection[Column]) -> str:
    shown = [f"{each.name} ({shortened(each.description, 60)})" if each.description else each.name for each in columns]
    description = shortened(graph.descriptions.get(table, ""), 200)
    return " | ".join(filter(None, [graph.names[table], description, f"columns: {listed(shown, 5)}" if shown else ""]))
