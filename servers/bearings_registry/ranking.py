"""How much unfinished work lies behind each table."""

from collections.abc import Collection, Iterable, Mapping

from bearings_graph.model import Graph
from bearings_registry.plan import Item, Plan

_TABLES_A_PASS = 32_768  # Bounds the memory: a pass keeps this many bits for each table.


class Ranking:
    """What can be taken and what is being waited for, those with the most unfinished tables downstream first."""

    def __init__(self, plan: Plan) -> None:
        self.unfinished = [item for item in map(plan.item, plan.keys()) if item.is_unfinished]
        self.holds_up = unfinished_downstream(plan.graph, {item.key for item in self.unfinished})
        self.ready = self.ranked(filter(plan.is_ready, self.unfinished))
        taken = (item for item in self.unfinished if item.record.owner or item.status.category != "open")
        self.waiting = self.ranked(item for item in taken if self.holds_up.get(item.key))

    def ranked(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda item: (-self.holds_up.get(item.key, 0), item.key))


def unfinished_downstream(graph: Graph, unfinished: Collection[str]) -> Mapping[str, int]:
    """For each unfinished table, how many others are anywhere downstream of it.

    One sweep from the leaves up, with sets as the bits of an integer, instead of a walk for each table.
    """
    targets, leaves_first = graph.targets, graph.units[::-1]
    counted = [table for unit in leaves_first for table in unit if table in unfinished]
    # What loads before every unfinished table is downstream of none.
    leaves_first = leaves_first[: len(leaves_first) - graph.unit_number[counted[-1]]] if counted else []
    totals = dict.fromkeys(counted, -1)  # Each will be counted among its own.
    for start in range(0, len(counted), _TABLES_A_PASS):
        bit_numbers = {table: number for number, table in enumerate(counted[start : start + _TABLES_A_PASS])}
        reach: dict[str, int] = {}
        for unit in leaves_first:
            bits = 0
            for table in unit:
                if table in bit_numbers:
                    bits |= 1 << bit_numbers[table]
                for target in targets[table]:
                    bits |= reach.get(target, 0)
            for table in unit:
                reach[table] = bits
                if table in totals:
                    totals[table] += bits.bit_count()
    return totals
