"""Finds the table from what bearings.yaml says of it."""

import re

from bearings.errors import UserError
from bearings.names import key_of, tidy
from bearings.settings.lineage import LineageSource
from bearings_graph.sheet.cells import is_code
from bearings_graph.sheet.choosing import best_for, choose
from bearings_graph.sheet.columns import Column, columns_at
from bearings_graph.sheet.finding import Block, Undecided, filled_rows, header_under, with_following
from bearings_graph.sheet.headings import SOURCE, TARGET, Heading, heading_of
from bearings_graph.sheet.labels import labels_above
from bearings_graph.sheet.layout import Ambiguous, Layout, layout_of
from bearings_tables import Sheet, cell_at
from bearings_tables.model import position_of

_LETTERS = re.compile(r"[A-Za-z]{1,3}")


def named_blocks(sheet: Sheet, settings: LineageSource) -> list[Block]:
    """Empty if the sheet lacks the columns."""
    rows = sheet.rows
    if settings.header_row and settings.header_row > len(rows):
        return []
    numbers = [settings.header_row - 1] if settings.header_row else filled_rows(rows)
    given = {role: text for role, text in ((SOURCE, settings.source), (TARGET, settings.target)) if text}
    # A setting is a header if any row has it, and only otherwise a column letter.
    titles = {key_of(cell) for number in numbers for cell in rows[number]}
    letters = {text for text in given.values() if _LETTERS.fullmatch(text) and key_of(text) not in titles}
    if not settings.header_row:
        letters |= _letters_among_names(sheet, given)
    by_letters_alone = bool(given) and letters == set(given.values()) and not settings.header_row
    for number in numbers:
        header, band = _header(sheet, number, is_given=bool(settings.header_row))
        for attempt in dict.fromkeys([(header, band), (number, None)]):
            layout = _layout(sheet, *attempt, given, letters)
            if layout and (not by_letters_alone or _is_header(layout)):
                return with_following(Block(sheet, layout, number, attempt[0] + 1, len(rows)), repeats_only=True)
    return _without_known_header(sheet, given, letters) if by_letters_alone and len(given) == 2 else []


def _header(sheet: Sheet, number: int, *, is_given: bool) -> tuple[int, int | None]:
    """`header_row` may be either row of a two-row header."""
    if is_given and number and header_under(sheet.rows, number - 1)[0] == number:
        return number, number - 1
    return header_under(sheet.rows, number)


def _layout(sheet: Sheet, header: int, band: int | None, given: dict[str, str], letters: set[str]) -> Layout | None:
    columns = columns_at(sheet.rows, header, band)
    try:
        if not given:
            return choose(columns, labels_above(sheet, band or header, 0, columns))
        ends = {role: _matching(sheet, header, columns, text, text in letters) for role, text in given.items()}
        for role, found in ends.items():
            ends[role] = [column for column in found if column.heading.role == role] or found
        spare = [column for column in columns if not any(column in found for found in ends.values())]
        sources, targets = (ends[role] if role in ends else best_for(spare, role) for role in (SOURCE, TARGET))
        if not sources or not targets:
            return None
        if len(sources) > 1 or len(targets) > 1:
            raise Ambiguous("several columns fit the settings", sources, targets)
    except Ambiguous as choice:
        raise Undecided(sheet, header, choice) from None
    if sources[0].index == targets[0].index:
        raise UserError(f"In bearings.yaml, source and target are both column {sources[0]} of {sheet.place}.")
    return layout_of(columns, [(sources[0], targets[0])], is_firm=True)


def _matching(sheet: Sheet, header: int, columns: list[Column], text: str, is_letter: bool) -> list[Column]:
    if not is_letter:
        return [c for c in columns if key_of(text) in (key_of(c.title), key_of(f"{c.band} / {c.title}"))]
    index = position_of(text)[1]
    column = next((c for c in columns if c.index == index), Column(index, "", Heading(), sheet.rows, header + 1))
    return [column] if column.title or column.values else []


def _letters_among_names(sheet: Sheet, given: dict[str, str]) -> set[str]:
    """`A` and `B` are no headers in a sheet whose tables are called so."""
    single = {text for text in given.values() if len(text) == 1 and _LETTERS.fullmatch(text)}
    wide = [sheet.rows[number] for number in filled_rows(sheet.rows) if len({"", *sheet.rows[number]}) > 2]
    names = {key_of(cell) for row in wide[1:] for cell in row}
    return single if any(key_of(text) in names for text in single) else set()


def _is_header(layout: Layout) -> bool:
    headings = [column.heading for column in layout.name_columns]
    titles = {column.title for column in layout.name_columns}
    is_titled = all(h.is_all_known or (h.role and h.says_table) for h in headings)
    return is_titled and (len(titles) > 1 or all(heading.role for heading in headings))


def _without_known_header(sheet: Sheet, given: dict[str, str], letters: set[str]) -> list[Block]:
    """The first row with both cells is a header in words that we do not know, or is the first link."""
    rows, indexes = sheet.rows, [position_of(given[role])[1] for role in (SOURCE, TARGET)]
    filled = (n for n in filled_rows(rows) if len({"", *(tidy(cell_at(rows[n], index)) for index in indexes)}) == 3)
    number = next(filled, None)
    if number is None or not (layout := _layout(sheet, number, None, given, letters)):
        return []
    if not holds_names(layout.name_columns):
        return with_following(Block(sheet, layout, number, number + 1, len(rows), is_guess=True), repeats_only=True)
    source, target = (Column(index, "", Heading(), rows, number) for index in indexes)
    return [Block(sheet, layout_of([source, target], [(source, target)], is_firm=True), number, number, len(rows))]


def holds_names(columns: list[Column]) -> bool:
    """Whether the supposed titles are names like those under them."""
    below = {name for column in columns for name in column.names}
    titles = [column.title for column in columns if not heading_of(column.title).is_all_known]
    is_coded = len(titles) == len(columns) and all(map(is_code, titles))
    return is_coded or any(key_of(title) in below for title in titles)
