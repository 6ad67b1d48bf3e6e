"""Reads links from the workbooks and CSV files that analysts keep, in three steps that do not mix.

1. `detect` gives each table a `layout`: the data that a user can also write in bearings.yaml. It reads the `titles` of
   a `header` and picks the `ends` of the links, unless they are `pinned` by the settings.
2. `read` applies a layout literally to the `cells`, and `details` does the same for columns.
3. `lint` looks at the result, and only warns.
"""

from bearings.errors import UserError
from bearings.settings.lineage import LineageSource
from bearings.wording import listed
from bearings_graph.reading import Reading
from bearings_graph.sheet import advice, lint, workbook
from bearings_graph.sheet.detect import detect
from bearings_graph.sheet.ends import Ambiguous
from bearings_graph.sheet.pinned import fitting
from bearings_graph.sheet.read import read_table
from bearings_tables import read_workbook

_MOST_NOTICES = 3  # A sheet for each target may give the same one a hundred times; check_lineage has the rest.


def read_sheet(source: LineageSource) -> Reading:
    book = read_workbook(source.path, encoding=source.encoding, separator=source.separator)
    sheets = [book.sheet(source.sheet)] if source.sheet else [sheet for sheet in book.sheets if not sheet.hidden]

    tables, not_read = [], {}
    for sheet in sheets:
        try:
            tables += detect(sheet, source)
        except Ambiguous as problem:
            not_read[sheet.place] = advice.ambiguous(problem, source)

    results = [read_table(table) for table in fitting(tables, source)]
    if not_read and not any(result.links and workbook.clarity(result) for result in results):
        raise UserError(next(iter(not_read.values())))
    if not results:
        raise UserError(advice.not_found(book, sheets, source))
    results, unrelated = workbook.sort_out(results)
    reading = workbook.merge(book.file, results, source)
    not_read |= unrelated
    not_read |= workbook.add_other_sheets(reading, book, {*not_read, *(r.table.sheet.place for r in results)}, source)

    notices = list(lint.notices(results, source))
    reading.notices = notices[:_MOST_NOTICES]
    reading.warnings = [*not_read.values(), *notices[_MOST_NOTICES:], *lint.warnings(results, source)]
    if not_read:
        reading.notices.append(f"Not read, though it may hold links: {listed(not_read, 3, 200)}. See check_lineage.")
    if book.assumed_encoding:
        reading.notices.append(
            f"{book.file} is not Unicode and was read as {book.assumed_encoding}; see `encoding` in bearings.yaml."
        )
    return reading
