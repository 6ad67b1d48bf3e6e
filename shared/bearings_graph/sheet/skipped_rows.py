"""Rows whose cells only look like names: titles, totals, the header again, and CSV rows that have shifted."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from bearings.names import key_of
from bearings_graph.sheet.cells import Entry, is_code, texts_of
from bearings_graph.sheet.layout import Table
from bearings_tables import cell_at
from bearings_tables.model import Row

_Columns = Mapping[int, Sequence[str]]  # The cells of a table's columns, by index.
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|итого?|всего|разом)(?: \w+)?:? ?\d*", re.IGNORECASE)
_COUNT = re.compile(r"[\d .,%]*|\d+ \w+")


def rows_without_names(table: Table, columns: _Columns, entries: Mapping[str, Entry]) -> Iterator[tuple[int, str]]:
    """Each one's number, from 1, and the reason."""
    rows = table.sheet.rows
    for number in shifted_rows(table, columns):
        yield number, "it has more cells than the header. Put quotes round a cell that holds the separator"
    for span in table.sheet.cells.merged:
        covered = sum(span.left <= index <= span.right for index in columns)
        if covered > 1 or (covered and span.right - span.left > 1 and len(texts_of(rows[span.top])) == 1):
            numbers = range(max(span.top, table.rows.start), min(span.bottom + 1, table.rows.stop))
            yield from ((number + 1, "it is a title, merged across the columns") for number in numbers)
    phrases = {text for text in entries if " " in text and any(" " in name for name in entries[text].names)}
    phrases = phrases if 2 * len(phrases) < len(entries) else set()
    suspects = phrases.union(filter(_TOTAL.fullmatch, entries), filter(str.isdigit, entries))
    for number, cells in enumerate(zip(*columns.values(), strict=True), table.rows.start) if suspects else ():
        if not suspects.isdisjoint(cells):
            first = next(filter(str.strip, rows[number]), "").strip()
            if _TOTAL.fullmatch(first) and all(_COUNT.fullmatch(text) for text in texts_of(cells) if text != first):
                yield number + 1, "it is a total"
            elif not any(rows[number - 1]) and len(texts_of(rows[number])) == 1 and not phrases.isdisjoint(cells):
                yield number + 1, "it is a title or a note"


def repeated_headers(table: Table, columns: _Columns) -> Iterator[int]:
    """As on each page of a report, or in files that were joined."""
    rows = table.sheet.rows

    def keys(number: int) -> dict[int, str]:
        return {index: key_of(cell_at(rows[number], index).strip("\ufeff")) for index in columns}

    for titles in map(keys, table.header.rows):
        for index in [index for index in titles if titles[index]][:1]:
            word, cells = titles[index].split()[0], zip(table.rows, columns[index], strict=True)
            yield from (number + 1 for number, cell in cells if word in cell.casefold() and keys(number) == titles)


def shifted_rows(table: Table, indexes: Collection[int]) -> list[int]:
    """The rows of a CSV file in which a separator that lacks its quotes has moved one of these columns."""
    header, rows = table.header, table.sheet.rows
    if table.sheet.name or not header.rows or not indexes:
        return []
    last = max(indexes)
    width = max(last + 1, *(len(rows[number]) for number in header.rows))
    overlong = [number for number in table.rows if len(rows[number]) > width]
    usual = width + (2 * len(overlong) > len(table.rows) + 1)  # The rows may all end in a separator.
    texts = [c.index for c in header.columns if c.title.kind in {"comment", "description"} or c.holds_phrases]

    def is_shifted(row: Row) -> bool:
        if any(cell.count("(") != cell.count(")") for cell in row[: last + 1]):
            return True
        if texts and texts[0] < last and len(row) > usual and not is_code(row[last]):
            return True
        # What spills from a last column of comments, or has spaces in it, has moved no name.
        is_open_ended = last < width - 1 and width - 1 in texts
        return any(row[width:]) and not is_open_ended and not any(" " in cell.strip() for cell in row[last + 1 :])

    return [number + 1 for number in overlong if is_shifted(rows[number])]
