"""Compares lineage sources with each other."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from bearings_graph.model import Graph
from bearings_graph.reading import Reading


def strangers(readings: Sequence[Reading]) -> list[str]:
    """Pairs of sources whose chains cannot join."""
    if len(readings) < 2:
        return []
    tables = [(reading.label, Graph([reading]).names.keys()) for reading in readings]
    return [
        f"{first} and {second} share no table name. Sources merge by equal names: compare their schemas and prefixes."
        for (first, these), (second, those) in combinations(tables, 2)
        if these.isdisjoint(those)
    ]


def disagreements(readings: Sequence[Reading]) -> list[str]:
    """Links that only the sheets or only the code have, between tables that both know."""
    sheets = [reading for reading in readings if reading.kind == "sheet"]
    code = [reading for reading in readings if reading.kind != "sheet"]
    if not sheets or not code:
        return []
    in_sheets, in_code = Graph(sheets), Graph(code)
    return [*_only_in(in_sheets, "sheet", in_code, "code"), *_only_in(in_code, "code", in_sheets, "sheet")]


def _only_in(ours: Graph, our_name: str, theirs: Graph, their_name: str) -> Iterator[str]:
    for target in sorted(ours.names.keys() & theirs.names.keys()):
        missing = (theirs.names.keys() & ours.sources[target]) - set(theirs.sources[target])
        indirect = _behind_unshared_tables(theirs, target, ours) if missing else set()
        for source in sorted(missing):
            origin = ours.first_origin(source, target)
            detour = f"; the {their_name} has it through other tables" if source in indirect else ""
            yield f"only in the {our_name}: {ours.names[target]} <- {ours.names[source]} ({origin}){detour}"


def _behind_unshared_tables(graph: Graph, target: str, other: Graph) -> set[str]:
    """What feeds the target through steps that the other side does not list, such as staging tables."""
    found, queue = set(), [target]
    for table in queue:
        for source in graph.sources[table]:
            if source not in found:
                found.add(source)
                if source not in other.names:
                    queue.append(source)
    return found
