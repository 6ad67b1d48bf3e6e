"""Tables of one name in different databases, which have become one table."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bearings.names import key_of, tidy
from bearings_graph.sheet.cells import entry_of
from bearings_graph.sheet.columns import Column
from bearings_graph.sheet.finding import Block


class Namesake(NamedTuple):
    number: int  # The row that shows it, from 1.
    name: str
    homes: tuple[str, str]

    def __str__(self) -> str:
        return f"{self.name} is in both {' and '.join(self.homes)}, and was read as one table"


def namesakes_in(block: Block) -> list[Namesake]:
    homes: dict[tuple[str, str], str] = {}
    found: dict[tuple[str, str], Namesake] = {}
    key = cache(key_of)
    for number, home, schema, name in _mentions(block):
        table = (key(schema), key(name))
        first = homes.setdefault(table, home)
        if key(first) != key(home) and table not in found and entry_of(name).names:
            found[table] = Namesake(number, tidy(name), (tidy(first), tidy(home)))
    return list(found.values())


def _mentions(block: Block) -> Iterator[tuple[int, str, str, str]]:
    """Row, database, schema and name, for each end of each row that has a database."""
    ends = [
        (block.cells(side.container), block.cells(side.schema), block.cells(side.names))
        for side in block.layout.sides
        if side.container and isinstance(side.names, Column)
    ]
    has_several = len({home for homes, _, _ in ends for home in homes}) > 1
    for offset in range(block.end - block.start) if has_several else ():
        for homes, schemas, names in ends:
            if homes[offset].strip():
                yield block.start + offset + 1, homes[offset], schemas[offset], names[offset]
