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
from bearings_graph.sheet.pinned import pinned_table
from bearings_graph.sheet.titles import SOURCE, TARGET, title_of
from bearings_tables import Sheet, cell_at
from bearings_tables.model import Row

_FORM_ROWS = 6  # How far a label may stand above a header that is under another table.
_SIGNATURE = re.compile(r"author|version|date|notes?|legend|автор|версия|дата|примечани[ея]|составил|утвердил", re.I)
_LISTED = {"table", "field", "owner", "responsible", "description", "comment"}
_CODED_NAME = re.compile(r"\S*(?:_|[^\W\d]{2}\d|\d[^\W\d])\S*")  # But not 1.0, v2 or a date.


def detect(sheet: Sheet, settings: LineageSource) -> list[Table]:
    """Raises `Ambiguous` where a header can be read in two ways."""
    if settings.source or settings.target:
        sections = [[table]] if (table := pinned_table(sheet, settings)) else []
    else:
        sections = [first] if (first := _first_section(sheet, settings)) else []
        while sections and not settings.last_row and (more := _next_section(sections[-1][0], settings)):
            sections.append(more)
    for section, below in pairwise([*sections, []]):
        for table in section:
            tops = below[0].heading_rows if below else [len(sheet.rows)]
            # A label that opens a section under the same header is lower than the header.
            _find_rows(table, max(tops) if below and below[0].layout.first_row else min(tops))
            if settings.fill_down is None and _is_written_once(table):
                table.layout = table.layout.model_copy(update={"fill_down": True})
    return [table for section in sections for table in section if table.rows or section is sections[-1]]


def is_like_a_link(row: Row, ends: Sequence[Column]) -> bool:
    """Whether a row has, at each end, a name that is written like the first few under the header."""

    def look(cell: str) -> tuple[bool, ...]:
        return bool(cell), is_code(cell), cell.istitle() and not is_code(cell), " " in cell, ":" in cell

    def is_alike(end: Column) -> bool:
        cell = tidy(cell_at(row, end.index))
        return bool(cell) and look(cell) in (look(tidy(cell_at(below, end.index))) for below in end.sample[:20])

    first = tidy(cell_at(row, min((end.index for end in ends), default=0)))
    is_label = not is_code(first) and title_of(first).is_all_known  # As in `Author, Ann`.
    return len(ends) > 1 and all(map(is_alike, ends)) and not is_label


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
    rows, has_labels = table.sheet.rows, bool(table.labels)
    echoes = {text for column in table.header.columns for text in (column.text, column.band) if text}
    for number in range(table.rows.start, len(rows)):
        row, above = rows[number], rows[number - 1]
        # A quick sieve: rows near the top, after a gap or a title, or with a cell of the header.
        is_after_gap = (len(above) < 2 or "" in above or above[0] == above[1]) and len({"", *above}) < 3
        if (is_after_gap or number < table.rows.start + _FORM_ROWS or not echoes.isdisjoint(row)) and _has_titles(row):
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
    titles = [title for title in map(title_of, words) if title.is_all_known]
    return any(title.role for title in titles) and 2 * len(titles) >= max(len(texts), 3)


def _is_new(found: Table, table: Table) -> bool:
    """Tables may be called `origin` and `destinations`, so a header amid links needs more than such words."""
    rows, top = table.sheet.rows, found.header.rows.start
    old, new = ({end.index: key_of(end.full_text) for end in each.ends} for each in (table, found))
    before, now = ([key_of(column.full_text) for column in each.header.columns] for each in (table, found))
    if (old, before) == (new, now) or top == table.header.rows.stop:  # The same header again, or its translation.
        return any(label.rows for label in found.labels)
    if not all(end.title.is_all_known or " " in end.text for end in found.ends):
        return False
    is_set_apart = old.keys() != new.keys() and not all(map(any, rows[max(top - 3, 0) : top]))
    return is_set_apart or set(old.values()) == set(new.values()) or all(" " in text for text in new.values())


def _find_rows(table: Table, stop: int) -> None:
    """Leave out a second row of titles, and what stands under the table."""
    rows, start = table.sheet.rows, table.rows.start
    if not table.layout.first_row and start < stop and _is_caption(table, rows[start]):
        table.layout = table.layout.model_copy(update={"first_row": start + 2})
    if not table.layout.last_row:
        after_gaps = (n for n in range(max(start + 2, stop - 500), stop) if any(rows[n]) and not any(rows[n - 1]))
        end = next((number for number in after_gaps if _is_footer(table, number, stop)), stop)
        table.layout = table.layout.model_copy(update={"last_row": end if end < len(rows) else None})


def _is_written_once(table: Table) -> bool:
    """Whether a table is named only in the first of the rows that list its columns."""
    target = End.of(table.layout.target[-1])
    fields = table.header.find(target.column) if target.table and target.column else []
    if not fields:
        return False
    rows, ends, via = table.sheet.rows[table.rows.start : table.rows.stop], table.ends, table.layout.via
    names = [cell_at(row, ends[-1].index) for row in rows]
    continued = {n for n, row in enumerate(rows) if not names[n] and fields_of(cell_at(row, fields[0].index)).names}
    # Beside a name, a blank layer is one that is skipped, and a blank amid repeated targets may be an oversight.
    is_habit = not via and any(names[:1]) and not any(name and name == above for above, name in pairwise(names))
    partial = (n for n, row in enumerate(rows) if len({not cell_at(row, end.index) for end in ends}) > 1)
    return bool(continued) and all((is_habit and n in continued) or (names[n] and not via) for n in partial)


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
        if title.role == end.title.role and title.may_name_tables:
            return " " in cell or cell.isascii() != end.text.isascii()
        if title.is_all_known:
            return " " in cell and (title.says_table or title.kind == "name")
        return (cell.count(" ") > 1 and len(end.values) > 2 and not end.holds_phrases) or cell[0] in "(<"

    return bool(ends) and all(map(explains, cells, ends))


def _is_footer(table: Table, start: int, stop: int) -> bool:
    """Whether the rows after a gap are notes, a signature, or a table of something else, such as owners."""
    rows, ends = table.sheet.rows[start:stop], table.ends
    texts = texts_of(rows[0])
    if len(texts) < 2:
        is_note = any(entry_of(cell_at(rows[0], end.index)).problem.startswith(PROSE) for end in ends)
        return is_note and all(len(texts_of(row)) < 2 for row in rows)
    titles = list(map(title_of, texts))
    is_header = len(rows) > 1 and all(title.is_all_known for title in titles) and not any(map(is_code, texts))
    if not _SIGNATURE.fullmatch(texts[0]) and not (is_header and any(title.kind in _LISTED for title in titles)):
        return False
    above = {key_of(cell_at(row, end.index)) for row in table.sheet.rows[table.rows.start : start] for end in ends}

    def is_link(row: Row) -> bool:
        names = [name for end in ends if not _SIGNATURE.fullmatch(name := key_of(cell_at(row, end.index)))]
        return bool(names) and all(name and (name in above or _CODED_NAME.fullmatch(name)) for name in names)

    return not any(map(is_link, rows))
