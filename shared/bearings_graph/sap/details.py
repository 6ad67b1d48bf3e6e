"""The columns, mappings and code of SAP objects. A large system has millions, so they are put together when asked."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import msgspec

from bearings_graph.reading import Code, Column, Details, Reading
from bearings_graph.sap.columns import Columns
from bearings_graph.sap.exports import Export, Tables
from bearings_graph.sap.mappings import Mappings


class Step(NamedTuple):
    """A load that has rules of its own, between objects as the lineage names them."""

    id: str
    source: str
    target: str
    code: list[tuple[int | None, Code]]  # Each with its rule, if it has one.
    caveats: list[str]
    has_row_routines: bool


@dataclass
class Inventory:
    """What the reader keeps, packed, in `Reading.deferred`."""

    steps: list[Step]
    columns: Columns
    rules: list[Export]


class DetailReader:
    def __init__(self, reading: Reading) -> None:
        inventory = msgspec.msgpack.decode(reading.deferred, type=Inventory)
        self._columns, self._rules = inventory.columns, Tables(inventory.rules)
        self._steps: defaultdict[str, list[Step]] = defaultdict(list)  # By either end.
        for step in inventory.steps:
            for name in {step.source, step.target}:
                self._steps[name].append(step)

    def details_of(self, name: str) -> Details:
        mappings = Mappings(self._rules.about({step.id for step in self._steps[name]}))
        details = Details(self._columns_of(name, mappings))
        for step in self._steps[name]:
            if step.target == name:
                details.column_links += mappings.links(step.id, step.source, step.has_row_routines)
                details.caveats += step.caveats
                for rule, code in step.code:
                    filled = "" if rule is None else mappings.filled_by(step.id, rule)
                    details.code.append(Code(f"{code.title}, for {filled}", code.text) if filled else code)
        return details

    def all_columns(self) -> dict[str, list[Column]]:
        """One pass over the rules, which is much quicker than asking for each object."""
        mappings, shared = Mappings(self._rules), cache(Column._make)  # Most columns stand in many objects.
        return {name: list(map(shared, self._columns_of(name, mappings))) for name in self._columns.listings}

    def _columns_of(self, name: str, mappings: Mappings) -> list[Column]:
        filled, read, keys = [], [], set()
        for step in self._steps[name]:
            if step.target == name:
                filled += mappings.target_fields(step.id)
                keys |= mappings.keys[step.id]
            if step.source == name:
                read += mappings.source_fields(step.id)
        return self._columns.of(name, [*filled, *read], keys)
