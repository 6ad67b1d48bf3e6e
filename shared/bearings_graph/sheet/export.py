"""Rows for our own exports, which must read back equal whatever the tables are called."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from bearings.settings.lineage import LineageSource
from bearings_graph.sheet.cells import fields_of
from bearings_graph.sheet.detect import detect
from bearings_graph.sheet.ends import Ambiguous
from bearings_graph.sheet.read import read_table
from bearings_tables.model import Cells, Sheet


def quoted_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[list[str]]:
    """The rows, with double quotes round just those names that would be misread, such as `a, b` or `N/A`."""
    written = list(map(list, rows))
    for index in (index for index, title in enumerate(header) if title.endswith("_column")):
        for row in written:
            row[index] = row[index] if fields_of(row[index]).names == (row[index],) else _quoted(row[index])
    ends = [header.index("source"), header.index("target")]
    plain = {(number, index) for number, row in enumerate(written) for index in ends if row[index]}
    # How a cell is read depends on the others, so only reading them all can tell.
    while misread := plain - _read_as_written(header, written, ends):
        for number, index in misread:
            written[number][index] = _quoted(written[number][index])
        plain -= misread
    return written


def _read_as_written(header: Sequence[str], rows: Sequence[Sequence[str]], ends: Sequence[int]) -> set[tuple[int, int]]:
    found = set()
    with suppress(Ambiguous):
        sheet = Sheet("", "Export", lambda: Cells([header, *rows]))
        for table in detect(sheet, LineageSource(path=Path()))[:1]:
            for side, index in zip(read_table(table).sides, ends, strict=False):
                entries = enumerate(side.entries, table.rows.start - 1)
                found |= {(n, index) for n, entry in entries if entry.names == (rows[n][index],) and not entry.problem}
    return found


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""')) if name else ""
