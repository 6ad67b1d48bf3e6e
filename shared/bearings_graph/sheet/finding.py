"""Finds the tables in a sheet: under titles, under two-row headers, and under each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from bearings.names import key_of
from bearings_graph.sheet.cells import texts_of
from bearings_graph.sheet.choosing import choose
from bearings_graph.sheet.columns import Column, band_groups, columns_at
from bearings_graph.sheet.headings import SOURCE, TARGET, heading_of, is_title
from bearings_graph.sheet.labels import PREAMBLE_ROWS, labels_above, labels_in
from bearings_graph.sheet.layout import Ambiguous, Label, Layout, Side
from bearings_tables import Sheet, cell_at
from bearings_tables.model import Row

_SEARCHED_ROWS = 200  # Filled rows, before a sheet is taken to have no header.
_FORM_ROWS = 6


@dataclass
class Block:
    """One table of a sheet. Rows count from 0."""

    sheet: Sheet
    layout: Layout
    top: int  # The first row of its header.
    start: int  # The first row of its data.
    end: int
    is_first: bool = False
    is_guess: bool = False  # Its header might be its first link.

    def cells(self, column: Column | None) -> list[str]:
        """A text for each row of data; all blank for a column that is not there."""
        if not column:
            return [""] * (self.end - self.start)
        index = column.index
        return [row[index] if index < len(row) else "" for row in self.sheet.rows[self.start : self.end]]


class Undecided(Exception):
    """A header that can be read in more than one way."""

    def __init__(self, sheet: Sheet, header: int, choice: Ambiguous) -> None:
        self.sheet, self.header, self.choice = sheet, header, choice


def blocks_in(sheet: Sheet) -> list[Block]:
    first = next(filter(None, (_block_at(sheet, number, 0) for number in filled_rows(sheet.rows))), None)
    return with_following(first) if first else []


def with_following(first: Block, *, repeats_only: bool = False) -> list[Block]:
    """The block, cut short at the next header, and the blocks under it."""
    blocks = [first]
    while following := _next_block(blocks[-1], repeats_only):
        is_another = following.layout.columns is not first.layout.columns
        if is_another and _is_form(blocks[-1]) and following.top - blocks[-1].top <= _FORM_ROWS:
            blocks.pop()
        else:
            blocks[-1].end = following.top
        blocks.append(following)
    blocks[0].is_first = True
    return blocks


def filled_rows(rows: Sequence[Row]) -> list[int]:
    """The first rows that hold anything: a header is among them."""
    return list(islice((number for number, row in enumerate(rows) if any(row)), _SEARCHED_ROWS))


def header_under(rows: Sequence[Row], number: int) -> tuple[int, int | None]:
    """The row of titles for a header that starts at `number`, and its band if it has one."""
    groups = band_groups(rows[number])
    sides = [span for text, span in groups if heading_of(text).role and not text.endswith(":")]
    lower = next((n for n in range(number + 1, min(number + 3, len(rows))) if any(rows[n])), None)
    if not sides or lower is None or len(groups) < 2 - (sides[0].start > 0):
        return number, None
    titles = [(index, heading_of(cell)) for index, cell in enumerate(rows[lower]) if cell.strip()]
    known = [index for index, heading in titles if heading.kind and heading.is_all_known]
    # The last band's text stands over every column to its right, even where its row ends sooner.
    reach = [range(span.start, len(rows[lower])) if span == groups[-1][1] else span for span in sides]
    spans_titles = any(sum(index in span for index, _ in titles) > 1 for span in reach)
    names_things = any(h.is_all_known and (h.says_table or h.kind in {"name", "field"}) for _, h in titles)
    is_band = spans_titles and names_things and len(known) > 1 and 3 * len(known) > len(titles)
    return (lower, number) if is_band else (number, None)


def _block_at(sheet: Sheet, number: int, floor: int) -> Block | None:
    """The table whose header starts at this row. Its labels may stand as high as `floor`."""
    rows = sheet.rows
    if not any(h.role or h.says_table or h.kind == "field" for h in map(heading_of, filter(None, rows[number]))):
        return None
    header, band = header_under(rows, number)
    columns = columns_at(rows, header, band)
    if band is None and _is_labels(rows[number], number):
        return None
    try:
        layout = choose(columns, labels_above(sheet, number, floor, columns))
    except Ambiguous as choice:
        raise Undecided(sheet, header, choice) from None
    if not layout or _is_data(layout):
        return None
    if band is None:
        _check_for_unknown_titles(sheet, header, layout)
    return Block(sheet, layout, number, header + 1, len(rows))


def _is_labels(row: Row, number: int) -> bool:
    """`Source table:, ORDERS, Target table:, SALES`, as against `Table, Source table`."""
    cells = texts_of(row)
    is_punctuated = any(cell.endswith(":") for cell in cells)
    return (
        (len(cells) < 3 or is_punctuated)
        and len(cells) <= sum(1 + len(label.name.split(", ")) for label in labels_in(row, number).values())
        and not all(heading_of(cell).role or (" " in cell and heading_of(cell).says_table) for cell in cells)
    )


def _check_for_unknown_titles(sheet: Sheet, header: int, layout: Layout) -> None:
    """Source and Target may each stand over several columns, whose own titles are in words that we do not know."""
    if len(layout.name_columns) != 2 or header + 1 == len(sheet.rows):
        return
    titled = {column.index for column in layout.columns}
    under = sheet.rows[header + 1]
    if all(c.index + 1 not in titled and cell_at(under, c.index + 1).strip() for c in layout.name_columns):
        columns = columns_at(sheet.rows, header + 1, header)
        sources, targets = ([c for c in columns if c.heading.role == role] for role in (SOURCE, TARGET))
        if sources and targets:
            raise Undecided(sheet, header + 1, Ambiguous("each end has several columns", sources, targets))


def _is_data(layout: Layout) -> bool:
    """`src_orders_table, tgt_orders_table` are names, if the cells around them are made the same way."""
    return any(
        column.heading.unknown_words
        and " " not in column.title
        and (not column.values or column.mostly(lambda value: heading_of(value).role))
        for column in layout.name_columns
    )


def _is_form(block: Block) -> bool:
    """`Source, SAP, Target, Postgres` above the real header: labels, each with its value."""
    row = block.sheet.rows[block.start - 1]
    following = [heading_of(cell_at(row, column.index + 1)) for column in block.layout.name_columns]
    return bool(following) and all(each.meanings and not each.kind and not each.role for each in following)


def _next_block(block: Block, repeats_only: bool) -> Block | None:
    rows, layout = block.sheet.rows, block.layout
    for number in _possible_headers(block):
        header = header_under(rows, number)[0] if any(column.band for column in layout.columns) else number
        if _repeats(rows[header], layout):
            return Block(block.sheet, layout, number, header + 1, len(rows))
        if not repeats_only and _looks_like_a_header(rows, number, block):
            found = _block_at(block.sheet, number, max(block.start, number - 6))
            if found and all(c.heading.is_all_known or " " in c.title for c in found.layout.name_columns):
                return found
        if layout.has_labels and (relabelled := _relabelled(layout, labels_in(rows[number], number))):
            return Block(block.sheet, relabelled, number, number + 1, len(rows))
    return None


def _repeats(row: Row, layout: Layout) -> bool:
    """The same header again, as on each page of a report or in files that were joined."""
    columns = layout.name_columns or layout.columns
    return all(c.title and key_of(cell_at(row, c.index).strip("\ufeff")) == key_of(c.title) for c in columns)


def _possible_headers(block: Block) -> Iterator[int]:
    """A quick sieve: rows near the top, after a gap, or with a cell of the header."""
    rows = block.sheet.rows
    titles = {text for column in block.layout.columns for text in (column.title, column.band) if text}
    always = len(rows) if block.layout.has_labels else block.start + PREAMBLE_ROWS
    after_gap = False
    for number in range(block.start, len(rows)):
        cells = {"", *rows[number]}
        if len(cells) > 1 and (number < always or (after_gap and len(cells) > 2) or not titles.isdisjoint(cells)):
            yield number
        after_gap = len(cells) < 3


def _looks_like_a_header(rows: Sequence[Row], number: int, block: Block) -> bool:
    """Tables may be called `src` and `tgt`, so a row in the midst of the data needs more than such words."""
    cells = texts_of(rows[number])
    titles = [cell for cell in cells if is_title(cell)]
    if len(titles) < 2 or 2 * len(titles) < len(cells):
        return False
    roles = [title for title in titles if heading_of(title).role]
    earlier = {text for column in block.layout.columns for text in (column.title, column.band)}
    after_blank = any(not any(row) for row in rows[max(block.start, number - 3) : number])
    is_echo = set(roles) <= earlier and len(earlier.intersection(titles)) > 1
    return bool(roles) and (after_blank or _is_form(block) or is_echo or all(" " in role for role in roles))


def _relabelled(layout: Layout, labels: dict[str, Label]) -> Layout | None:
    """The same columns for a new section, which a label such as `Target table: ITEMS` opens."""

    def side(old: Side, role: str) -> Side:
        label = labels.get(role) or labels.get("")
        return replace(old, names=label) if label and isinstance(old.names, Label) else old

    flows = [(side(source, SOURCE), side(target, TARGET)) for source, target in layout.flows]
    return replace(layout, flows=flows) if flows != list(layout.flows) else None
