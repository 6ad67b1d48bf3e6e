"""What was read, or left, on a judgement that a person should check."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from bearings.names import key_of
from bearings.wording import listed
from bearings_graph.sheet.cells import is_code
from bearings_graph.sheet.checks import turned
from bearings_graph.sheet.columns import Column
from bearings_graph.sheet.finding import Block
from bearings_graph.sheet.headings import Heading
from bearings_graph.sheet.labels import SHEET_NAME
from bearings_graph.sheet.layout import Label, Layout
from bearings_graph.sheet.rows import Harvest
from bearings_graph.sheet.stages import runs_backward

_DISUSED = re.compile(
    r"(?<![^\W_])(?:old|obsolete|backup|copy|draft|example|sample|template|стар(?:ое|ый|ая)|копия|пример|шаблон)\b",
    re.IGNORECASE,
)
_LONGEST_SHEET_NAME = 31  # Excel cuts it there.


def doubts_of(found: Harvest) -> Iterator[str]:
    place = found.block.sheet.place
    if struck := _struck_rows(found):
        yield f"{place}, {rows_text(struck)}: struck through, but read. Delete what no longer holds."
    if found.asides:
        yield f"{place}, {rows_text(found.asides)}: taken for titles or notes, not links."
    for number, doubt in sorted((found.doubts | {each.number: str(each) for each in found.namesakes}).items()):
        yield f"{place}, row {number}: {doubt}."


def notices_of(harvests: Sequence[Harvest], *, is_named: bool) -> Iterator[str]:
    """What may make any answer wrong, and so goes with each. Columns that the settings name are not doubted."""
    sheets = {found.block.sheet.name: found.block.sheet for found in harvests if found.links}
    for name, sheet in sheets.items():
        if len(sheets) > 1 and _DISUSED.search(name):
            yield f"{sheet.place} was read too. If it is not in use, hide it, or name the others in bearings.yaml."
    for found in harvests:
        block, layout = found.block, found.block.layout
        if block.is_guess:
            yield f"Row {block.start} of {block.sheet.place} was taken for its header; header_row confirms that."
        of_columns = () if is_named else (*_columns_left(block), turned(layout), _backward(found), _systems(layout))
        reasons = filter(None, (*of_columns, _sheet_as_target(block), _false_loop(found)))
        yield from (f"In {block.sheet.place}, {reason}." for reason in reasons)


def _sheet_as_target(block: Block) -> str:
    name = block.sheet.name
    if not any(isinstance(side.names, Label) and side.names.origin == SHEET_NAME for side in block.layout.sides):
        return ""
    above = " ".join(cell for row in block.sheet.rows[: block.top] for cell in row).lower()
    names_another = re.search(r"\w_\w", above) and name.lower() not in above
    if len(name) == _LONGEST_SHEET_NAME or names_another or re.match(r"\d+[.)]", name):
        return "the sheet's name was taken for the target. If it is not, write `Target table: NAME` above the header"
    return ""


def _false_loop(found: Harvest) -> str:
    links = found.links if found.namesakes else ()
    loops = {key_of(link.source) for link in links if link.source.lower() == link.target.lower()}
    return next((f"row {each.number}: {each}" for each in found.namesakes if key_of(each.name) in loops), "")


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
