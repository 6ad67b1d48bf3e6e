"""The cells of an export, in whichever layout SAP or Excel saved it.

Text is streamed and never trimmed, unlike by `read_workbook`: an export may have millions of rows, and ABAP's
meaning hangs on the blanks before a star.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from bearings.errors import UserError
from bearings.limits import FILE_BYTES
from bearings.settings.lineage import LineageSource
from bearings.text import decode, sendable
from bearings_graph.code_files import bytes_of
from bearings_tables import read_workbook
from bearings_tables.delimited import refuse_other_formats
from bearings_tables.sap_list import sap_list_rows

HEAD_ROWS = 60  # The header is among these.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FRAME = re.compile(r"^-{4,} *\n\|", re.MULTILINE)
_ROWS_COMPARED = 500
_SLICE_CHARACTERS = 2**20

Rows = Iterator[tuple[int, Sequence[str]]]  # Each with its number, from 1.


class Grid(NamedTuple):
    place: str  # `RSTRAN.txt`, or `bw.xlsx, sheet RSTRAN`.
    unit: str  # What the numbers count.
    rows: Rows
    code_page: str = ""  # Set for text that was not Unicode.
    may_be_cut: bool = False  # Within its last cell, where nothing else shows it.


def grids_of(file: Path, source: LineageSource) -> list[Grid]:
    with file.open("rb") as content:
        is_workbook = content.read(4) in _WORKBOOKS
    if not is_workbook:
        return [_text_grid(file, source)]
    book = read_workbook(file)
    sheets = [book.sheet(source.sheet)] if source.sheet else [sheet for sheet in book.sheets if not sheet.hidden]
    return [Grid(sendable(each.place), "row", enumerate(each.rows, 1)) for each in sheets if any(each.rows)]


def is_framed(text: str) -> bool:
    """Whether it starts as SAP's unconverted list does, even one that is too damaged to be read."""
    return _FRAME.search("".join(islice(_lines(text), HEAD_ROWS))) is not None


def _text_grid(file: Path, source: LineageSource) -> Grid:
    name = sendable(file.name)
    decoded = decode(bytes_of(file), source.encoding)
    text, code_page = decoded.text.removesuffix("\x1a"), "" if decoded.is_unicode else decoded.encoding
    if is_framed(text):
        return Grid(name, "line", sap_list_rows(name, _lines(text), padded=True), code_page)
    return Grid(name, "line", _delimited(name, text), code_page, may_be_cut=not text.endswith(("\n", "\r")))


def _lines(text: str) -> Iterator[str]:
    def slices() -> Iterator[io.StringIO]:  # One for the whole text would take four bytes a character.
        start = 0
        while start < len(text):
            end = text.find("\n", start + _SLICE_CHARACTERS) + 1 or len(text)
            yield io.StringIO(text[start:end].replace("\0", " "), newline=None)  # Some fields are padded with zeros.
            start = end

    return chain.from_iterable(slices())


def _delimited(file: str, text: str) -> Rows:
    refuse_other_formats(file, text[:40])  # Further on, the padding of a row might be taken for binary data.
    head = list(islice(_lines(text), HEAD_ROWS))
    header = next((line for line in head if "OBJVERS" in line.upper() or "AS4LOCAL" in line.upper()), "".join(head))
    separator = max("\t;,|", key=header.count)
    if separator == "\t":
        # SAP's own tab text has an empty first column, and quotes nothing.
        yield from _tabbed(_lines(text), has_margin=header.startswith("\t"))
    else:
        yield from _csv(file, _lines(text), separator)
    # Nothing marks the end of such a file, but a cut is likely to leave the last row with the fewest cells.
    *earlier, last = text[-_SLICE_CHARACTERS:].split("\n")
    counts = [line.count(separator) for line in takewhile(lambda line: separator in line, earlier[:-_ROWS_COMPARED:-1])]
    if last.strip() and last.count(separator) < min(counts, default=0):
        raise UserError(f"{file} is cut short: its last line stops before its last cells. Export or copy it again.")


def _tabbed(lines: Iterable[str], has_margin: bool) -> Rows:
    for number, line in enumerate(lines, 1):
        cells = line.rstrip("\n").split("\t")
        if not has_margin:
            yield number, _unquoted(line, cells) if '"' in line else cells
        elif not cells[0]:  # Only titles stand in the margin.
            yield number, cells


def _unquoted(line: str, cells: list[str]) -> list[str]:
    """Excel quotes a cell that has a quote in it. Other programs do not, and a quote starts a comment in ABAP."""
    try:
        return next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error:
        return cells


def _csv(file: str, lines: Iterable[str], separator: str) -> Rows:
    csv.field_size_limit(FILE_BYTES)
    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        yield from enumerate(reader, 1)
    except csv.Error:
        raise UserError(
            f"{file}, line {reader.line_num}: a quote is not properly closed, so the file is cut short or was edited. "
            "Export it again."
        ) from None
