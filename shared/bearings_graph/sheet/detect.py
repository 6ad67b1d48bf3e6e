"""Finds the tables of a sheet: under titles, under each other and side by side. What the settings say is kept."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from bearings.names import key_of, tidy
from bearings.settings.lineage import End, LineageSource
from bearings_graph.sheet.cells import PROSE, entry_of, fields_of, is_code, texts_of
from bearings_graph.sheet.ends import choose_stages, likeliest
from bearings_graph.sheet.header import Column, Header, header_from, labels_in, possible_headers
from bearings_graph.sheet.layout import Table, table_of
from bearings_graph.sheet.pinned import pinned_tables
from bearings_graph.sheet.titles import SOURCE, TARGET, is_sure_title, title_of
from bearings_tables import Sheet, cell_at
from bearings_tables.model import Row

_FORM_ROWS = 6  # How far a label may stand above a header that is under another table.
_FOOTER_ROWS = 500
_PLAINEST_TITLES = {"source", "target", "источник", "приемник", "приёмник"}
_FORMAT = re.compile(r"string|text|varchar|mandatory|required|optional|строка|текст|(?:не)?обязательно", re.I)
_SIGNATURE = re.compile(r"author|version|date|notes?|legend|автор|версия|дата|примечани[ея]|составил|утвердил", re.I)
_LISTED = {"table", "field", "owner", "responsible", "description", "comment"}
_CODED_NAME = re.compile(r"\S*(?:_|[^\W\d]{2}\d|\d[^\W\d])\S*")  # But not 1.0, v2 or a date.


def detect(sheet: Sheet, settings: LineageSource) -> list[Table]:
    """Raises `Ambiguous` where a header can be read in two ways."""
    is_pinned = settings.source or settings.target
    section, tables = (pinned_tables if is_pinned else _first_section)(sheet, settings), []
    while section:
        below = [] if is_pinned or settings.last_row else _next_section(section[0], settings)
        tops = below[0].heading_rows if below else [len(sheet.rows)]
        for table in section:
            # A label that opens a section under the same header is lower than the header.
            _find_rows(table, max(tops) if below and below[0].layout.first_row else min(tops))
            if settings.fill_down is None and _is_written_once(table):
                table.update(fill_down=True)
        tables += [table for table in section if table.rows or not below]
        section = below
    return tables


def is_like_a_link(row: Row, ends: Sequence[Column]) -> bool:
    """Whether a row above a header is a link, and not a label such as `Author, Ann`."""
    if len(ends) < 2:
        return False
    first = tidy(cell_at(row, min(end.index for end in ends)))
    return _is_written_like(row, ends[0].sample[:20], ends) and (is_code(first) or not title_of(first).is_all_known)


def _is_written_like(row: Row, others: Sequence[Row], ends: Sequence[Column]) -> bool:
    def style(row: Row, end: Column) -> tuple[bool, ...]:
        cell = tidy(cell_at(row, end.index))
        return (is_code(cell), cell.istitle() and not is_code(cell), " " in cell, ":" in cell) if cell else ()

    return all(style(row, end) in {style(other, end) for other in others} - {()} for end in ends)


def _first_section(sheet: Sheet, settings: LineageSource) -> list[Table]:
    for header in possible_headers(sheet, settings):
        tables = _tables_under(header, settings)
        if tables and (settings.header_row or not _is_data(tables[0])):
            return tables
        if {column.title.role for column in header.columns if column.title.kind == "field"} >= {SOURCE, TARGET}:
            break  # The rows below it are columns, which may well be called `source_table`.
    return []


def _tables_under(header: Header, settings: LineageSource) -> list[Table]:
    found = [] if header.is_form else [(part, choose_stages(part)) for part in _side_by_side(header)]
    return [table_of(part, stages, settings) for part, stages in found if stages]


def _side_by_side(header: Header) -> list[Header]:
    """`Source, Target, Source, Target` is two tables. So is `Source, Target, , Table, Owner`."""
    columns = header.columns
    ends = sorted(likeliest(columns, SOURCE) + likeliest(columns, TARGET), key=lambda column: column.index)
    titles = [(end.title.role, end.title.meanings - {"number"}) for end in ends]
    if len({role for role, _ in titles}) < 2 or titles != titles[:2] * (len(titles) // 2):
        return [header]
    starts = [end.index - ends[0].index + columns[0].index for end in ends[::2]]
    stop = max(column.index for column in columns if column.title.role)
    while header.at(stop).text:
        stop += 1
    parts = ([c for c in columns if start <= c.index < end] for start, end in pairwise([*starts, stop]))
    return [replace(header, columns=part, beside=[c for c in columns if c not in part]) for part in parts]


def _is_data(table: Table) -> bool:
    """`input_files, output_files` is a link if the cells below are made alike, or if links stand right above it."""
    ends, rows, number = table.ends, table.sheet.rows, table.header.rows.stop - 1
    for end in (end for end in ends if is_code(end.text) and not end.title.is_all_known and not end.band):
        alike = sum(title_of(value).meanings == end.title.meanings for value in end.values)
        if 2 * alike > len(end.values) or not end.values:
            return True
    top = next((n for n in range(number, 0, -1) if not is_like_a_link(rows[n - 1], ends)), 0)
    # Sorting moves a plain header down among its links, and leaves no other header at the top.
    is_sorted = all(end.title.is_sure and not is_code(end.text) for end in ends) and not (top and any(rows[top - 1]))
    return top < number and not is_sorted


def _next_section(table: Table, settings: LineageSource) -> list[Table]:
    """What stands under a table: another header, or a label that names a new table for the same one."""
    rows, start, has_labels = table.sheet.rows, table.rows.start, bool(table.labels)
    echoes = {text for column in table.header.columns for text in (column.text, column.band) if text}
    for number in range(start, len(rows)):
        row, above = rows[number], rows[number - 1]
        # A quick sieve: rows near the top, after a gap or a title, or with a cell of the header.
        is_after_gap = (len(above) < 2 or "" in above or above[0] == above[1]) and len({"", *above}) < 3
        if (is_after_gap or number < start + _FORM_ROWS or not echoes.isdisjoint(row)) and _has_titles(row):
            header = header_from(table.sheet, number, floor=max(table.header.rows.stop, number - _FORM_ROWS))
            if (found := _tables_under(header, settings)) and _is_new(found[0], table):
                return found
        if has_labels and (len({"", *row}) < 4 or ":" in "".join(row)) and (labels := labels_in(row, number)):
            header = replace(table.header, labels=table.header.labels | labels)
            if (stages := choose_stages(header)) and stages != table.stages:
                return [table_of(header, stages, settings.model_copy(update={"first_row": number + 2}))]
    return []


def _has_titles(row: Row) -> bool:
    texts = texts_of(row)
    words = [text for text in texts if len(texts) > 1 and not re.search(r'[\d"]', text)]  # Most names have a digit.
    titles = [text for text in words if title_of(text).is_all_known or is_sure_title(text)]
    return 2 * len(titles) >= max(len(texts), 3)


def _is_new(found: Table, table: Table) -> bool:
    """Tables may be called `origin` and `destinations`, so a header amid links needs more than such words."""
    top = found.header.rows.start
    before, now = ({c.index: key_of(c.full_text) for c in each.header.columns} for each in (table, found))
    if before == now or top == table.header.rows.stop:  # The same header again, or its translation.
        return any(label.rows for label in found.labels)
    if not all(end.title.is_all_known or " " in end.text for end in found.ends):
        return False
    titles = {now[end.index] for end in found.ends}
    if titles <= {*before.values(), *_PLAINEST_TITLES} or all(" " in title for title in titles):
        return True
    has_moved = {end.index for end in found.ends} != {end.index for end in table.ends}
    is_after_gap = not all(map(any, table.sheet.rows[max(top - 3, 0) : top]))
    return is_after_gap and (has_moved or (any(map(is_sure_title, titles)) and not any(map(is_code, titles))))


def _find_rows(table: Table, stop: int) -> None:
    """Leave out a second row of titles, and what stands under the table."""
    rows, start = table.sheet.rows, table.rows.start
    if not table.layout.first_row and start < stop and _is_caption(table, rows[start]):
        table.update(first_row=start + 2)
    if not table.layout.last_row:
        after_gaps = [n for n in range(start + 2, stop) if not any(rows[n - 1]) and any(rows[n])]
        stop = next((n for n in after_gaps if _opens_another_table(table, rows[n : min(n + 2, stop)])), stop)
        stop = next((n for n in after_gaps if 0 < stop - n <= _FOOTER_ROWS and _is_footer(table, n, stop)), stop)
        table.update(last_row=stop if stop < len(rows) else None)


def _is_written_once(table: Table) -> bool:
    """Whether a table is named only in the first of the rows that list its columns."""
    target = End.of(table.layout.target[-1])
    if not (target.table and target.column):
        return False
    names, fields = table.cells(target.table), table.cells(target.column)
    continued = {n for n, name in enumerate(names) if not name and fields_of(fields[n]).names}
    rows, ends = table.sheet.rows[table.rows.start : table.rows.stop], table.ends
    partial = (n for n, row in enumerate(rows) if len({not cell_at(row, end.index) for end in ends}) > 1)
    if table.layout.via:  # Beside a name, a blank layer is one that is skipped.
        return bool(continued) and next(partial, None) is None
    # A blank amid repeated targets may be an oversight.
    is_habit = any(names[:1]) and not any(name and name == above for above, name in pairwise(names))
    return bool(continued) and all(names[n] or (is_habit and n in continued) for n in partial)


def _is_caption(table: Table, row: Row) -> bool:
    """Whether the row under a header numbers its columns, or explains or translates them."""
    ends, texts = table.ends, texts_of(row)
    cells = [tidy(cell_at(row, end.index)) for end in ends]
    if texts == [str(n + 1) for n in range(max(len(texts), len(table.header.columns)))]:
        return not any(value.isdigit() for end in ends for value in end.values[1:2] or ["0"])

    def explains(cell: str, end: Column) -> bool:
        title = title_of(cell)
        if not cell or cell[0] == '"' or any(each.values.count(key_of(cell)) > 1 for each in ends):
            return False
        if _FORMAT.fullmatch(cell):
            return all(map(_FORMAT.fullmatch, cells))
        if title.role == end.title.role and title.may_name_tables:
            return " " in cell or cell.isascii() != end.text.isascii()
        if title.is_all_known:
            return " " in cell and (title.says_table or title.kind == "name")
        return (cell.count(" ") > 1 and len(end.values) > 2 and not end.holds_phrases) or cell[0] in "(<"

    return bool(ends) and all(map(explains, cells, ends))


def _opens_another_table(table: Table, rows: Sequence[Row]) -> bool:
    """Whether a header follows a gap, with or without a title: one of columns, of values, or of another target."""
    has_title = len(texts_of(rows[0])) == 1
    row = rows[-1] if has_title else rows[0]
    if not _has_titles(row):
        return False
    columns = table.ends or table.header.columns
    if all(key_of(cell_at(row, c.index)) in (key_of(c.text), key_of(c.band)) for c in columns):
        return has_title and bool(table.labels) and any(map(is_code, texts_of(rows[0])[0].split()))
    return any(map(is_sure_title, texts_of(row)))


def _is_footer(table: Table, start: int, stop: int) -> bool:
    """Whether the rows after a gap are notes, a signature, a legend, or a list of something else, such as owners."""
    rows, ends = table.sheet.rows[start:stop], table.ends
    texts, above = texts_of(rows[0]), table.sheet.rows[max(table.rows.start, start - _FOOTER_ROWS) : start]
    if not texts or all(len(texts_of(row)) < 2 for row in rows):
        return any(entry_of(cell_at(rows[0], end.index)).problem.startswith(PROSE) for end in ends)
    is_header = len(rows) > 1 and all(title_of(text).is_all_known and not is_code(text) for text in texts)
    is_list = _SIGNATURE.fullmatch(texts[0]) or (is_header and any(title_of(text).kind in _LISTED for text in texts))
    if not is_list and not any(" " in text or (text.istitle() and text.isalpha()) for text in texts):
        return False
    known = {key_of(cell_at(row, end.index)) for row in above for end in ends} - {""}
    cells = [[key_of(cell_at(row, end.index)) for end in ends] for row in rows]
    names = {cell for row in cells for cell in row if cell in known or _CODED_NAME.fullmatch(cell)}
    if is_list:
        values = ({cell for cell in row if not _SIGNATURE.fullmatch(cell)} for row in cells)
        return not any(row and row <= names for row in values)
    return any(map(any, cells)) and not names and not any(_is_written_like(row, above, ends) for row in rows)
