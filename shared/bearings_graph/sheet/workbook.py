"""Decides which tables of a workbook are lineage, and reports on every sheet."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bearings.errors import UserError
from bearings.names import key_of, tidy
from bearings.settings.lineage import LineageSource
from bearings.wording import counted, listed
from bearings_graph.reading import Reading
from bearings_graph.sheet import advice
from bearings_graph.sheet.doubts import doubts_of, notices_of, rows_text
from bearings_graph.sheet.finding import Block, Undecided, blocks_in
from bearings_graph.sheet.glossary import descriptions_in
from bearings_graph.sheet.headings import heading_of
from bearings_graph.sheet.leftovers import keys_of, may_hold_links, sifted
from bearings_graph.sheet.named import named_blocks
from bearings_graph.sheet.remarks import drop_remarks, odd_names
from bearings_graph.sheet.rows import Harvest, harvest
from bearings_tables import Sheet, cell_at, read_workbook

_MOST_NOTICES = 3  # A sheet for each target may give the same one a hundred times; check_lineage has the rest.


@contextmanager
def _without_collections() -> Iterator[None]:
    """Rows and links are many and hold no cycles, so looking for garbage among them would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collections()
def read_sheet(source: LineageSource) -> Reading:
    book = read_workbook(source.path, encoding=source.encoding, separator=source.separator)
    sheets = [book.sheet(source.sheet)] if source.sheet else [sheet for sheet in book.sheets if not sheet.hidden]
    blocks, undecided = _find_tables(sheets, source)
    harvests = [harvest(block, fill_down=source.fill_down) for block in blocks]
    if undecided and not any(found.block.layout.is_firm and found.links for found in harvests):
        raise UserError(advice.undecided(undecided[0], source))
    if not harvests:
        raise UserError(advice.not_found(book, sheets, source))
    kept, unlikely = sifted(harvests)

    reading = Reading(book.file, "sheet")
    for found in kept:
        _add(reading, found)
    if not (reading.links or reading.tables):
        raise UserError(_nothing_read(kept[0], reading))
    renamed = drop_remarks(reading)
    with_headers = {block.sheet.name for block in blocks} | {problem.sheet.name for problem in undecided}
    others = [sheet for sheet in sheets if sheet.name not in with_headers]
    known = keys_of([reading]) if others else set()
    others = [sheet for sheet in others if not _add_descriptions(reading, sheet, known)]
    _add_skipped(reading, "no table of links", others)
    _add_skipped(reading, "hidden", [] if source.sheet else [sheet for sheet in book.sheets if sheet.hidden])

    left = {problem.sheet.place: advice.undecided(problem, source) for problem in undecided}
    left |= {found.block.sheet.place: _unlikely(found.block) for found in unlikely}
    if not (source.source or source.target):
        left |= {each.place: advice.not_found(book, [each], source) for each in others if may_hold_links(each, known)}
    notices = [*notices_of(kept, is_named=bool(source.source and source.target))]
    reading.notices += notices[:_MOST_NOTICES]
    if left:
        reading.notices.append(f"Not read, though it may hold links: {listed(left, 3, 200)}. See check_lineage.")
    if book.assumed_encoding:
        reading.notices.append(
            f"{book.file} is not Unicode and was read as {book.assumed_encoding}; see `encoding` in bearings.yaml."
        )
    # Worked out now, as the rows are not kept.
    doubts = [*left.values(), *notices[_MOST_NOTICES:], *(doubt for found in kept for doubt in doubts_of(found))]
    reading.warnings = doubts + renamed + odd_names(reading.links)
    return reading


def _find_tables(sheets: Sequence[Sheet], source: LineageSource) -> tuple[list[Block], list[Undecided]]:
    is_named = source.source or source.target or source.header_row
    blocks, undecided = [], []
    for sheet in sheets:
        try:
            blocks += named_blocks(sheet, source) if is_named else blocks_in(sheet)
        except Undecided as problem:
            undecided.append(problem)
    if source.source and source.target and len({block.sheet.name for block in blocks}) > 1:
        # Column letters fit any sheet, a cover too.
        titled = [block for block in blocks if _is_titled(block, source)]
        if not titled and len({tuple(c.title for c in block.layout.name_columns) for block in blocks}) > 1:
            raise UserError(advice.which_sheet([block.sheet for block in blocks], source))
        blocks = titled or blocks
    return blocks, undecided


def _is_titled(block: Block, source: LineageSource) -> bool:
    given = (key_of(source.source), key_of(source.target))
    return any(column.heading.role or key_of(column.title) in given for column in block.layout.name_columns)


def _add(reading: Reading, found: Harvest) -> None:
    block, place = found.block, found.block.sheet.place
    reading.links += found.links
    for name, description in found.tables.items():
        reading.tables[name] = reading.tables.get(name) or description
    unread = dict.fromkeys(_links_above(found), "it stands above the header. Move it below.") | found.unread
    reading.unread += [f"{place}, row {number}: {why.removesuffix('.')}." for number, why in sorted(unread.items())]
    if not found.links and not found.tables:
        return
    header = f"header in {rows_text(range(block.top + 1, block.start + 1))}" if block.top < block.start else "no header"
    spare = f"; not used: {listed(list(map(str, unused)))}" if (unused := block.layout.passed_over) else ""
    rows = counted(len({link.number for link in found.links}), "row")
    reading.summary.append(f"{place}, {header}: {block.layout}{spare}. {rows} with links.")


def _links_above(found: Harvest) -> list[int]:
    """Sorting a sheet can move its header down among the links."""
    block = found.block
    columns = block.layout.name_columns
    if len(columns) < 2 or not block.is_first:
        return []
    known = {name for column in columns for name in column.names}
    above = {n + 1: [tidy(cell_at(block.sheet.rows[n], c.index)) for c in columns] for n in range(block.top)}
    pairs = {n: cells for n, cells in above.items() if all(cells) and not any(" " in cell for cell in cells)}
    pairs = {n: cells for n, cells in pairs.items() if not heading_of(cells[0]).is_all_known and ":" not in cells[0]}
    return list(pairs) if any(key_of(cell) in known for cells in pairs.values() for cell in cells) else []


def _nothing_read(found: Harvest, reading: Reading) -> str:
    block = found.block
    if reading.unread:
        return f"No row of {reading.label} could be read as {block.layout}. {reading.unread[0]}"
    return f"{block.sheet.place} has a header in row {block.start} ({block.layout}), but no links under it."


def _add_descriptions(reading: Reading, sheet: Sheet, known: set[str]) -> bool:
    """Whether the sheet describes any table of the lineage."""
    descriptions = dict(descriptions_in(sheet))
    described = {name: reading.tables.get(name) or text for name, text in descriptions.items() if key_of(name) in known}
    if described:
        reading.tables |= described
        reading.summary.append(f"{sheet.place}: descriptions of {counted(len(described), 'table')}.")
    return bool(described)


def _add_skipped(reading: Reading, why: str, sheets: Sequence[Sheet]) -> None:
    if sheets:
        reading.summary.append(f"{reading.label}, sheets skipped ({why}): {listed([sheet.name for sheet in sheets])}.")


def _unlikely(block: Block) -> str:
    return (
        f"{block.sheet.place}, row {block.start}: {block.layout} was not read, as the other tables know none of its "
        "sources. If it holds links, add an entry to bearings.yaml with its sheet, source and target."
    )
