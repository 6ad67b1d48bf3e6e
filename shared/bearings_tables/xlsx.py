"""xlsx and xlsm: calamine reads the values, and a scan of the XML finds what calamine does not tell."""

import io
import warnings

from bearings_tables.model import Cells, Position, Row, Sheet
from bearings_tables.package import Package
from bearings_tables.values import ValueReader, fits_in_memory, text_rows, with_merged
from bearings_tables.xlsx_scan import Scan, Styles

WORKBOOK = "xl/workbook.xml"


def sheets_of(file: str, package: Package) -> list[Sheet]:
    related = package.related(WORKBOOK)
    parts = {
        sheet.attrib["name"]: related.get(value, "")
        for sheet in package.xml(WORKBOOK).iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }
    styles = Styles(package)
    reader = ValueReader(package.data)

    def load(name: str) -> Cells:
        with package.open(parts[name]) as xml:
            scan = Scan(xml, styles)
        if fits_in_memory(scan.height, scan.width, scan.filled):
            rows = reader.rows(name)
        else:
            rows = _streamed(package.data, name)
        rows += [()] * (max((top + 1 for top, _ in scan.faults), default=0) - len(rows))
        _add_leading_zeros(rows, scan.padded)
        return Cells(with_merged(name, rows, scan.merged), scan.merged, scan.faults, scan.struck)

    return reader.sheets(file, load)


def _streamed(data: bytes, name: str) -> list[Row]:
    """The slow way, for a sheet with a stray cell far from its table."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # They tell of features that openpyxl would not save.
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)[name]
        sheet.reset_dimensions()
        return text_rows(name, sheet.iter_rows(values_only=True))


def _add_leading_zeros(rows: list[Row], padded: dict[Position, int]) -> None:
    """A code that Excel shows as 00123 is that, though it is stored as 123."""
    for (top, left), digits in padded.items():
        row = rows[top] if top < len(rows) else ()
        if left < len(row) and row[left].isdigit():
            rows[top] = (*row[:left], row[left].zfill(digits), *row[left + 1 :])
