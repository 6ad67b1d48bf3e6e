"""How data gets from one table to another."""

from collections.abc import Iterator, Set

from bearings.paging import page
from bearings.wording import counted, listed, shortened
from bearings_graph.loading import Lineage
from bearings_graph.model import Graph


def between(lineage: Lineage, source_name: str, target_name: str, offset: int) -> str:
    graph = lineage.graph
    source, target = graph.require(source_name), graph.require(target_name)
    first, last = graph.names[source], graph.names[target]
    reached, feeding = graph.downstream([source]), graph.upstream([target])
    tables = reached.keys() & feeding.keys()
    links = sum(each in tables for table in tables for each in graph.sources[table])
    if not links:
        return page([_why_not(graph, source, target), *lineage.notices], [])
    shortest = f", the shortest way takes {reached[target]}" if source != target else ", a cycle"
    totals = f"From {first} to {last}: {counted(len(tables), 'table')}, {counted(links, 'link')}{shortest}"
    return page([totals, *lineage.notices], _lines(graph, tables), offset)


def _why_not(graph: Graph, source: str, target: str) -> str:
    first, last = graph.names[source], graph.names[target]
    if source == target:
        return f"Source and target are the same table, {first}, and it is in no cycle."
    if source in graph.downstream([target]):
        return f"No path from {first} to {last}: data flows only the other way, from {last} to {first}."
    return f"No path between {first} and {last} in either direction."


def _lines(graph: Graph, tables: Set[str]) -> Iterator[str]:
    in_order = graph.load_order(tables, closed=True)
    for table in in_order:
        if sources := [source for source in graph.sources[table] if source in tables]:
            yield f"{graph.names[table]} <- {', '.join(graph.named(sources))}"
        statements = graph.statements(table)
        for source in sources:
            processes = dict.fromkeys(shortened(link.process) for link in statements[source] if link.process)
            # A mapping sheet states a link once for each column; its first row is enough to find it.
            origins = {link.place: link.origin for link in reversed(statements[source])}
            by = f" by {listed(processes, most=3)}" if processes else ""
            yield f"  from {graph.names[source]}{by} ({listed(sorted(origins.values()), most=3)})"
    if described := [table for table in in_order if table in graph.descriptions]:
        yield "Descriptions:"
        yield from (f"  {graph.names[table]}: {shortened(graph.descriptions[table], 200)}" for table in described)
