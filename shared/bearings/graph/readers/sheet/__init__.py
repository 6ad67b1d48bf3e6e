"""Reads links from the workbooks and CSV files that analysts keep."""

import re

from bearings.errors import UserError
from bearings.graph.reading import Link, Reading
from bearings.names import key_of, tidy
from bearings.settings.project import LineageSource
from bearings.tables import cell_at, read_workbook
from bearings.tables.writing import unguarded

_HEADERS = ("source|src|источник|depends_on", "target|tgt|при[её]мник|view_name", "descr|описание", "process|процесс")


def read_sheet(source: LineageSource) -> Reading:
    book = read_workbook(source.path, encoding=source.encoding, separator=source.separator)
    reading = Reading(book.file)
    wanted = [re.escape(key_of(source.source)), re.escape(key_of(source.target)), "", ""]
    for sheet in [book.sheet(source.sheet)] if source.sheet else book.sheets:
        header = [key_of(cell) for row in sheet.rows[:1] for cell in row]
        columns = [
            next((number for number, cell in enumerate(header) if re.search(named or usual, cell)), len(header))
            for named, usual in zip(wanted, _HEADERS, strict=True)
        ]
        if len(header) in columns[:2]:
            continue
        reading.summary.append(f"{sheet.place}: {header[columns[0]]} -> {header[columns[1]]}")
        place = f"{sheet.place}, row"
        for number, row in enumerate(sheet.rows[1:], 2):
            start, end, description, process = (unguarded(tidy(cell_at(row, column))) for column in columns)
            if start and end:
                reading.links.append(Link(start, end, place, number, process))
            if end and (description or not start):
                reading.tables[end] = reading.tables.get(end) or description
            if start and not end:
                reading.unread.append(f"{place} {number}: source {start} has no target")
    if not reading.summary:
        raise UserError(f"{book.file} has no source and target columns. Name them in bearings.yaml.")
    return reading
