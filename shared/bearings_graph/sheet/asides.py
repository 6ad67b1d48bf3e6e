"""Rows within a table that are not its data: captions, section titles, totals, notes, another table."""

import re
from collections.abc import Iterator
from statistics import mode

from bearings.names import key_of, tidy
from bearings_graph.sheet.cells import entry_of, is_code, texts_of
from bearings_graph.sheet.finding import Block
from bearings_graph.sheet.headings import heading_of, is_title
from bearings_tables import cell_at
from bearings_tables.model import Row

_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|итого?|всего|разом)(?: \w+)?:? ?\d*|\(\d+ (?:rows?|строк)[\w ]*\)", re.I
)
_SIGNATURE = re.compile(
    r".*:|(?:prepared|approved|reviewed|created|updated|generated|exported|last) (?:by|on|at|updated?|modified)|author"
    r"|version|date|notes?|legend|автор|версия|дата|примечани[ея]|составил|согласовано|утвердил|обновлено",
    re.IGNORECASE,
)
_FOOTER_ROWS = 60
_FREE_TEXT = {"comment", "description"}


def asides_in(block: Block) -> set[int]:
    """Their numbers, from 1."""
    if not block.layout.name_columns:
        return set()
    found = [*_caption(block), *_merged_titles(block), *_footer(block), *_other_table(block)]
    return {number + 1 for number in found if any(block.sheet.rows[number])}


def is_note(block: Block, number: int) -> bool:
    """Whether a row is one cell of text, and no table's name."""
    texts = texts_of(block.sheet.rows[number])
    if len(texts) != 1 or " " not in texts[0]:
        return False
    entry = entry_of(texts[0])
    if entry.is_prose:
        return True
    above = _lone_cells_above(block, number)
    if above is None:
        return False
    has_phrase = any(" " in name for name in entry.names)
    return (has_phrase and _is_coded(block)) or any(entry_of(text).is_prose for text in above)


def overlong_rows(block: Block) -> set[int]:
    """In a CSV file, a list or a text that lacks its quotes moves every cell after it. The numbers count from 1."""
    rows, layout = block.sheet.rows, block.layout
    if block.sheet.name or block.top == block.start or not layout.name_columns:
        return set()
    width = max(len(rows[block.start - 1]), *(column.index + 1 for column in layout.columns))
    last = max(column.index for column in layout.name_columns)
    usual = max(width, mode([width, *map(len, rows[block.start : block.end])]))  # Rows may all end in a separator.
    # What spills from a last column of comments, or has spaces in it, has moved no name.
    is_open_ended = last + 1 < width and layout.columns[-1].heading.kind in _FREE_TEXT
    has_text_before = any(c.heading.kind in _FREE_TEXT or c.holds_phrases for c in layout.columns if c.index < last)

    def is_shifted(row: Row) -> bool:
        if any(cell.count("(") != cell.count(")") for cell in row[: last + 1]):
            return True
        if has_text_before and len(row) > usual and not is_code(row[last]):
            return True
        return any(row[width:]) and not is_open_ended and not any(" " in cell.strip() for cell in row[last + 1 :])

    return {n + 1 for n in range(block.start, block.end) if len(rows[n]) > width and is_shifted(rows[n])}


def _lone_cells_above(block: Block, number: int) -> list[str] | None:
    """The texts between a row and the blank row above it; None if a row of several cells comes first."""
    above: list[str] = []
    for row in reversed(block.sheet.rows[max(block.start, number - _FOOTER_ROWS) : number]):
        if len(texts := texts_of(row)) != 1:
            return None if texts else above
        above += texts
    return None


def _is_coded(block: Block) -> bool:
    return not any(column.holds_phrases for column in block.layout.name_columns)


def _name_cells(block: Block, number: int) -> list[str]:
    return [tidy(cell_at(block.sheet.rows[number], column.index)) for column in block.layout.name_columns]


def _caption(block: Block) -> Iterator[int]:
    """A second header row that numbers the columns, or explains or translates the first."""
    if block.start >= block.end or not block.start:
        return
    columns, cells = block.layout.name_columns, _name_cells(block, block.start)
    texts = texts_of(block.sheet.rows[block.start])
    is_numbering = texts == [str(n + 1) for n in range(len(texts))] and len(texts) >= len(block.layout.columns)
    if is_numbering and not any(value.isdigit() for column in columns for value in column.values[1:2] or ["0"]):
        yield block.start
    if not all(cells) or any(c.values.count(key_of(cell)) > 1 for c in columns for cell in cells):
        return

    def explains(cell: str, title: str, role: str) -> bool:
        heading = heading_of(cell)
        if heading.is_all_known and not heading.role:
            return (heading.says_table or heading.kind == "name") and (" " in cell or len(set(cells)) == 1)
        if heading.role == role and heading.may_name_tables:
            return " " in cell or cell.isascii() != title.isascii()
        return (cell.count(" ") > 1 and len(block.sheet.rows) > block.start + 2 and _is_coded(block)) or cell[0] in "(<"

    if all(explains(cell, column.title, column.heading.role) for cell, column in zip(cells, columns, strict=True)):
        yield block.start


def _merged_titles(block: Block) -> Iterator[int]:
    indexes = [column.index for column in block.layout.name_columns]
    for span in block.sheet.cells.merged:
        if span.top < block.end and span.bottom >= block.start and span.left < span.right:
            covered = sum(span.left <= index <= span.right for index in indexes)
            is_alone = len(texts_of(block.sheet.rows[span.top])) == 1
            if covered > 1 or (covered and is_alone and span.right - span.left > 1):
                yield from range(max(span.top, block.start), min(span.bottom + 1, block.end))


def _footer(block: Block) -> Iterator[int]:
    rows, after_blank = block.sheet.rows, False
    end = next((n + 1 for n in range(block.end - 1, block.start - 1, -1) if any(rows[n])), block.start)
    for number in range(max(block.start, end - _FOOTER_ROWS), end):
        first, *rest = texts_of(rows[number]) or [""]
        is_total = _TOTAL.fullmatch(first) and not any(re.search(r"[^\W\d]", text) for text in rest)
        is_apart = after_blank or " " in first
        is_signature = is_apart and _SIGNATURE.fullmatch(first) and (":" in first or not _has_names(block, number))
        if is_total or is_signature:
            yield number
        after_blank = not first or (after_blank and bool(is_total or is_signature or not rest))


def _has_names(block: Block, number: int) -> bool:
    """`Date, dim_date` is a link, though Date may also sign a sheet."""
    columns = block.layout.name_columns
    cells = set(map(key_of, _name_cells(block, number))) - {""}
    return any("_" in cell or sum(column.values.count(cell) for column in columns) > 1 for cell in cells)


def _other_table(block: Block) -> Iterator[int]:
    """A change log or a list of owners under the links: a blank row, then a header of its own."""
    rows = block.sheet.rows
    for number in range(block.start + 2, block.end):
        if any(rows[number - 1]) and any(rows[number - 2]):
            continue
        titles = texts_of(rows[number])
        if len(titles) > 1 and all("_" not in title and is_title(title) for title in titles):
            above = {cell for n in range(block.start, number) for cell in _name_cells(block, n) if cell}
            lists_tables = any(heading_of(title).kind == "table" for title in titles) and above.isdisjoint(titles)
            if lists_tables or not any(c in above for n in range(number, block.end) for c in _name_cells(block, n)):
                yield from range(number, block.end)
                return
