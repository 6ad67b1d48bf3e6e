"""What was read, and what about it deserves a second look."""

from collections.abc import Iterator

from bearings.paging import page
from bearings.wording import counted, listed
from bearings_graph.loading import Lineage
from bearings_graph.model import Graph
from bearings_lineage.disagreements import disagreements, strangers
from bearings_lineage.lookalikes import lookalikes


def report(lineage: Lineage, offset: int) -> str:
    graph, readings = lineage.graph, lineage.readings
    cycles = [unit for unit in graph.units if len(unit) > 1]
    loops = sorted(table for table, sources in graph.sources.items() if table in sources)
    findings = {
        "Not read": [line for reading in readings for line in reading.unread],
        "Doubtful": [line for reading in readings for line in reading.warnings],
        "Sources with no table in common": strangers(readings),
        "Sheet and code disagree": disagreements(readings),
        "Look-alike names": lookalikes(graph),
        "Cycles": [_cycle(graph, unit) for unit in cycles],
        "Self-loops": [_link(graph, table, table) for table in loops],
    }
    waves = max(graph.wave_of.values(), default=0)
    sizes = f"{counted(len(graph.names), 'table')}, {counted(graph.link_count, 'link')}, {counted(waves, 'wave')}"
    counts = "; ".join(f"{title}: {len(lines)}" for title, lines in findings.items() if lines)
    head = [sizes, counts or "Nothing doubtful: no cycles, look-alike names or unread rows.", *lineage.notices]

    def lines() -> Iterator[str]:
        yield "Read:"
        yield from (f"  {line}" for reading in readings for line in reading.summary)
        for title, entries in findings.items():
            if entries:
                yield f"{title}:"
                yield from (f"  {entry}" for entry in entries)

    return page(head, lines(), offset)


def _cycle(graph: Graph, tables: tuple[str, ...]) -> str:
    members = set(tables)
    links = [_link(graph, source, table) for table in tables for source in graph.sources[table] if source in members]
    return "\n    ".join([f"Cycle of {len(tables)}: {listed(graph.named(tables))}", *links])


def _link(graph: Graph, source: str, target: str) -> str:
    return f"{graph.names[target]} <- {graph.names[source]} ({graph.first_origin(source, target)})"
