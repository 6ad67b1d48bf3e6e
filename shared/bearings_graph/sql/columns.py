"""The columns of a table that SQL loads, and the statements that load it. They are worked out when asked."""

from bearings.names import key_of
from bearings.settings.lineage import LineageSource
from bearings_graph.reading import Code, Details, Reading


def details_of(source: LineageSource, reading: Reading, table: str) -> Details:
    """`table` is a key. For many tables, keep one `ColumnReader`."""
    return ColumnReader(source, reading).details_of(table)


class ColumnReader:
    """Good for as long as its reading is."""

    def __init__(self, source: LineageSource, reading: Reading) -> None:
        self._source, self._reading = source, reading

    def details_of(self, table: str) -> Details:
        origins = dict.fromkeys(link.origin for link in self._reading.links if key_of(link.target) == table)
        return Details(code=[Code(origin, "") for origin in origins])
