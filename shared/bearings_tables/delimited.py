"""CSV and its kin. Rows are numbered as Excel shows them, so a cell with line breaks is still one row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from bearings.errors import UserError
from bearings.limits import FILE_BYTES
from bearings.text import decode
from bearings_tables.model import Cells, Row, Sheet, Workbook
from bearings_tables.sap_list import is_sap_list, sap_list_rows

CSV_LINES = 5_000_000
_SEPARATORS = "\t;,|"  # The first wins a tie.
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<table|<meta|mime-version:)", re.IGNORECASE)


def read_delimited(file: str, data: bytes, encoding: str, separator: str) -> Workbook:
    if max(data.count(b"\n"), data.count(b"\r")) > CSV_LINES:
        raise UserError(f"{file} is past the limit of {CSV_LINES:,} lines. Remove repeated rows, or split it.")
    decoded = decode(data, encoding) if data else None
    if not decoded or not decoded.text.strip():
        raise UserError(f"{file} is empty. If it is being saved or copied, ask again.")
    text = decoded.text.removesuffix("\x1a")  # The end-of-file mark that `copy` appends on Windows.
    refuse_other_formats(file, text[:4096])
    is_list = not separator and is_sap_list(text)
    cells = Cells(_sap_rows(file, text) if is_list else _csv_rows(file, text, separator))
    return Workbook(file, [Sheet(file, "", lambda: cells)], "" if decoded.is_unicode else decoded.encoding)


def _sap_rows(file: str, text: str) -> list[Row]:
    rows: list[Row] = []
    for number, cells in sap_list_rows(file, _lines(text)):
        rows += [()] * (number - 1 - len(rows))  # So that a row's number is its line's.
        rows.append(tuple(cells))
    return rows


def _csv_rows(file: str, text: str, separator: str) -> list[Row]:
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    csv.field_size_limit(FILE_BYTES)
    delimiter = _checked(separator) if separator else declared[1] if declared else _likeliest_separator(text)
    try:
        return list(map(tuple, _parsed(_lines(text), delimiter, strict=True)))
    except csv.Error:
        return list(_rows_with_stray_quotes(file, list(_lines(text)), delimiter))


def refuse_other_formats(file: str, start: str) -> None:
    if _MARKUP.match(start):
        raise UserError(f"{file} is a web page or XML, not a workbook. Open it in Excel and save it as .xlsx.")
    if start.startswith("%PDF") or len(_CONTROL.findall(start)) > max(2, len(start) // 50):
        raise UserError(
            f"{file} is neither a workbook nor text that can be read (UTF-16 needs a BOM). "
            "Save it as .xlsx, or as CSV UTF-8."
        )


def _checked(separator: str) -> str:
    character = _SPELLED_OUT.get(separator.lower(), separator)
    if len(character) != 1 or character in '"\r\n':
        raise UserError(f"The separator '{separator}' will not do. Give one character, such as \";\", or the word tab.")
    return character


def _likeliest_separator(text: str) -> str:
    """The one that divides most rows, and most evenly. csv.Sniffer is misled by titles and by lists in cells."""
    sample = text[:200_000]

    def evenness(separator: str) -> int:
        widths = Counter(len(row) for row in islice(_parsed(_lines(sample), separator), 500) if len(row) > 1)
        return widths.total() + max(widths.values(), default=0)

    return max(_SEPARATORS, key=evenness)


def _rows_with_stray_quotes(file: str, lines: list[str], separator: str) -> Iterator[Row]:
    """A stray quote is harmless within one line. One that runs on would swallow the rows after it."""
    # The added line shows a quote that the last line leaves open.
    reader = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=True)
    start = 0
    for row in reader:
        if reader.line_num > start + 1:
            try:
                list(_parsed(lines[start : reader.line_num], separator, strict=True))
            except csv.Error:
                raise UserError(
                    f"{file}, line {start + 1}: a quote is opened and not properly closed, so the rows after it "
                    "cannot be told apart. Close or remove it; if the file was cut short, copy it again."
                ) from None
        if start < len(lines):
            yield row
        start = reader.line_num


def _parsed(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _lines(text: str) -> Iterable[str]:
    return io.StringIO(text, newline="")
