"""What was read, or left, on a judgement that a person should check."""

from collections.abc import Collection, Iterator
from itertools import groupby

from bearings.graph.readers.sheet.cells import is_code
from bearings.graph.readers.sheet.checks import turned
from bearings.graph.readers.sheet.columns import Column
from bearings.graph.readers.sheet.finding import Block
from bearings.graph.readers.sheet.headings import Heading
from bearings.graph.readers.sheet.layout import Layout
from bearings.graph.readers.sheet.rows import Harvest
from bearings.graph.readers.sheet.stages import runs_backward
from bearings.names import key_of
from bearings.wording import listed


def doubts_of(found: Harvest) -> Iterator[str]:
    place = found.block.sheet.place
    if struck := _struck_rows(found):
        yield f"{place}, {rows_text(struck)}: struck through, but read. Delete what no longer holds."
    if found.asides:
        yield f"{place}, {rows_text(found.asides)}: taken for titles or notes, not links."
    for number, doubt in sorted((found.doubts | {each.number: str(each) for each in found.namesakes}).items()):
        yield f"{place}, row {number}: {doubt}."


def notices_of(found: Harvest, *, is_named: bool) -> Iterator[str]:
    """What may make any answer wrong, and so goes with each. Columns that the settings name are not doubted."""
    block, layout = found.block, found.block.layout
    if block.is_guess:
        yield f"Row {block.start} of {block.sheet.place} was taken for its header; header_row confirms that."
    reasons = [] if is_named else [*_columns_left(block), turned(layout), _backward(found), _systems(layout)]
    loops = (
        {key_of(link.source) for link in found.links if link.source.lower() == link.target.lower()}
        if found.namesakes
        else set()
    )
    reasons += [f"row {each.number}: {each}" for each in found.namesakes if key_of(each.name) in loops][:1]
    yield from (f"In {block.sheet.place}, {reason}." for reason in reasons if reason)


def _columns_left(block: Block) -> Iterator[str]:
    layout = block.layout
    indexes = [column.index for column in layout.name_columns]
    has_both_ends = all(column.heading.role for column in layout.name_columns)
    for column in layout.passed_over:
        is_between = has_both_ends and indexes and min(indexes) < column.index < max(indexes)
        if column.heading.adds_links:
            yield f"{column} may hold more links; it was not read"
        elif not column.heading.role and (is_between or layout.has_stages):
            yield f"{column} may be a stage of the load; it was not read"
    # A list may run on to the right of its header.
    rows = block.sheet.rows[block.start : block.end]
    for index in {index + 1 for index in indexes} - {column.index for column in layout.columns}:
        untitled = Column(index, "", Heading(kind=""), rows, 0)
        if block.top < block.start and untitled.names and untitled.may_name_tables and untitled.mostly(is_code):
            yield f"column {untitled} has no header and may hold more names; it was not read"


def _backward(found: Harvest) -> str:
    """In a tree of dependencies the parent is the mart, and in a graph tool the source is."""
    link = runs_backward(found.links)
    if not link:
        return ""
    return f"links such as {link.source} -> {link.target} may be reversed; set source and target in bearings.yaml"


def _systems(layout: Layout) -> str:
    """In a list of tables, a bare Source is often the system that each comes from."""
    if layout.is_firm or len(layout.name_columns) != 2:
        return ""
    source, target = layout.name_columns
    is_bare = source.heading.is_sure and not source.heading.kind and not source.heading.is_relative
    are_few = 2 * len(source.names) <= len(source.values) and not source.mostly(is_code)
    if is_bare and are_few and not target.heading.role and source.names.isdisjoint(target.names):
        return f"{source} was read as tables, though it may name systems"
    return ""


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
