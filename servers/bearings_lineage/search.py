"""Finds coded tables by what people remember of them."""

from bearings.names import glob_matcher, is_glob, key_of, searchable, suggestion
from bearings.paging import page
from bearings.wording import counted, shortened
from bearings_graph.loading import Lineage
from bearings_graph.model import Graph


def matching_tables(lineage: Lineage, query: str, offset: int) -> str:
    graph = lineage.graph
    tables = _ranked(graph, query)
    if is_glob(query):
        tables = list(dict.fromkeys([*sorted(filter(glob_matcher(query), graph.names)), *tables]))
    totals = f"{len(tables)} of {counted(len(graph.names), 'table')} match '{shortened(query)}'"
    if not tables:
        totals += "." + suggestion(query.strip("*"), graph.names.values())
    return page([totals, *lineage.notices], (_line(graph, table) for table in tables), offset)


def _ranked(graph: Graph, query: str) -> list[str]:
    """Tables that hold every word of the query: the exact name first, then names, then descriptions."""
    exact, phrase = key_of(query), searchable(query)
    words = phrase.split()
    ranked = []
    for table in graph.names:
        name = searchable(table)
        text = f"{name} {searchable(graph.descriptions[table])}" if table in graph.descriptions else name
        if all(word in text for word in words):
            ranked.append((table != exact, not name.startswith(phrase), phrase not in name, phrase not in text, table))
    return [rank[-1] for rank in sorted(ranked)]


def _line(graph: Graph, table: str) -> str:
    description = graph.descriptions.get(table)
    return f"{graph.names[table]} | {shortened(description, 200)}" if description else graph.names[table]
