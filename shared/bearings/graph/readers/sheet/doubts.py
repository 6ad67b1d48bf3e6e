"""What was read, or left, on a judgement that a person should check."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from bearings.graph.readers.sheet.cells import entry_of
from bearings.graph.readers.sheet.columns import Column
from bearings.graph.readers.sheet.rows import Harvest
from bearings.graph.reading import Link
from bearings.names import key_of, tidy
from bearings.tables import cell_at
from bearings.wording import listed

_REMARK = re.compile(r" \(| [+&/] |[_.]\w* |\?| [a-z]\w?$")


def doubts_of(found: Harvest) -> Iterator[str]:
    place = found.block.sheet.place
    if struck := _struck_rows(found):
        yield f"{place}, {rows_text(struck)}: struck through, but read. Delete what no longer holds."
    if found.asides:
        yield f"{place}, {rows_text(found.asides)}: taken for titles or notes, not links."
    for number, doubt in sorted((found.doubts | _merged_namesakes(found)).items()):
        yield f"{place}, row {number}: {doubt}."


def odd_names(links: Iterable[Link]) -> list[str]:
    """Names that may be a remark, or two names. Slow for a large sheet, so it waits until it is asked for."""
    first: dict[str, Link] = {}
    for link in links:
        first.setdefault(link.source, link)
        first.setdefault(link.target, link)
    spaced = [name for name in first if " " in name]
    are_rare = 5 * len(spaced) < len(first)
    return [
        f'{first[name].origin}: "{name}" was read as the name of one table.'
        for name in spaced
        if _REMARK.search(name) or (are_rare and name.count(" ") > 1)
    ]


def rows_text(numbers: Collection[int]) -> str:
    """`row 4`, `rows 4-7, 12`."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(sorted(numbers)), lambda p: p[1] - p[0])]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(texts, 200)}"


def _struck_rows(found: Harvest) -> set[int]:
    block = found.block
    indexes = {column.index for column in block.layout.name_columns}
    struck = block.sheet.cells.struck
    return {row + 1 for row, index in struck if index in indexes and block.start <= row < block.end} - found.asides


def _merged_namesakes(found: Harvest) -> dict[int, str]:
    """Tables of one name in different databases have become one table."""
    block, doubts = found.block, {}
    homes: dict[tuple[str, str], str] = {}
    told = set()
    sides = [
        (s.names, s.schema, s.container) for s in block.layout.sides if isinstance(s.names, Column) and s.container
    ]
    for number in range(block.start, block.end) if sides else ():
        row = block.sheet.rows[number]
        for names, schema, container in sides:
            name, home = tidy(cell_at(row, names.index)), tidy(cell_at(row, container.index))
            table = (cell_at(row, schema.index).lower() if schema else "", name.lower())
            is_elsewhere = home and key_of(homes.setdefault(table, home)) != key_of(home)
            if is_elsewhere and table not in told and entry_of(name).names:
                told.add(table)
                doubts[number + 1] = f"{name} is in both {homes[table]} and {home}, and was read as one table"
    return doubts
