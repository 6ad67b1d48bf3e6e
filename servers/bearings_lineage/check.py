"""What was read, and what about it deserves a second look."""

from bearings.paging import page
from bearings.wording import counted, listed
from bearings_graph.loading import Lineage
from bearings_graph.model import Graph
from bearings_lineage import sides
from bearings_lineage.similar_names import similar_names
from bearings_lineage.source_comparison import disagreements, unconnected_sources

_ALL_CLEAR = "Nothing doubtful: no cycles, look-alike names or unread rows."


def report(lineage: Lineage, offset: int) -> str:
    head, body = [], []
    for label, side in sides.both(lineage):
        findings = _findings(side)
        counts = "; ".join(f"{title}: {len(lines)}" for title, lines in findings.items() if lines)
        head += [label + _sizes(side.graph), counts or _ALL_CLEAR, *side.notices]
        summary = [line for reading in side.readings for line in reading.summary]
        for title, entries in {"Read": summary, **findings}.items():
            if entries:
                body += [f"{label}{title}:", *(f"  {entry}" for entry in entries)]
    return page(head, body, offset)


def _sizes(graph: Graph) -> str:
    waves = len(graph.outline.waves)
    return f"{counted(len(graph.names), 'table')}, {counted(graph.link_count, 'link')}, {counted(waves, 'wave')}"


def _findings(lineage: Lineage) -> dict[str, list[str]]:
    graph, readings = lineage.graph, lineage.readings
    loops = sorted(table for table, sources in graph.sources.items() if table in sources)
    return {
        "Not read": [line for reading in readings for line in reading.unread],
        "Doubtful": [line for reading in readings for line in reading.warnings],
        "Sources with no table in common": unconnected_sources(readings),
        "Sheet and code disagree": disagreements(readings),
        "Look-alike names": similar_names(graph),
        "Cycles": [_cycle(graph, unit) for unit in graph.cycles],
        "Self-loops": [_link(graph, table, table) for table in loops],
    }


def _cycle(graph: Graph, tables: tuple[str, ...]) -> str:
    members = set(tables)
    links = [_link(graph, source, table) for table in tables for source in graph.sources[table] if source in members]
    return "\n    ".join([f"Cycle of {len(tables)}: {listed(graph.named(tables))}", *links])


def _link(graph: Graph, source: str, target: str) -> str:
    return f"{graph.names[target]} <- {graph.names[source]} ({graph.first_origin(source, target)})"
