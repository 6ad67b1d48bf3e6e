"""Names that are given once for a whole table: `Target table: ORDERS` above it, or the name of its sheet."""

import re
from collections.abc import Sequence
from itertools import takewhile

from bearings.names import tidy
from bearings_graph.sheet.cells import entry_of, is_code, texts_of
from bearings_graph.sheet.columns import Column
from bearings_graph.sheet.headings import SOURCE, TARGET, heading_of
from bearings_graph.sheet.layout import Label
from bearings_tables import Sheet, cell_at
from bearings_tables.model import Row

PREAMBLE_ROWS = 30
SHEET_NAME = "the sheet's name"
_STOCK_SHEET_NAME = re.compile(
    r"(?:sheet|лист|аркуш|tabelle|hoja|feuil|planilha)\s*\d*|.*(?:s2t|sttm|map|мапп?инг|lineage|template|шаблон).*",
    re.I,
)


def labels_above(sheet: Sheet, header: int, floor: int, columns: Sequence[Column]) -> dict[str, Label]:
    """The nearest label of each role above a header, as high as the row `floor`."""
    labels: dict[str, Label] = {}
    is_listing = False
    for number in range(max(floor, header - PREAMBLE_ROWS), header):
        row = sheet.rows[number]
        found = labels_in(row, number)
        # Sources may be listed down the rows, with the label repeated or not.
        more = [found[SOURCE].name] if SOURCE in found else texts_of(row)
        is_listing = (
            is_listing and bool(more) and (SOURCE in found or (not cell_at(row, 0) and all(map(is_code, more))))
        )
        if is_listing:
            found[SOURCE] = Label(", ".join([labels[SOURCE].name, *more]), labels[SOURCE].origin)
        labels |= found
        is_listing = SOURCE in found
    if not labels.keys() & {"", TARGET} and (label := _sheet_label(sheet.name, columns)):
        labels[TARGET] = label
    return labels


def labels_in(row: Row, number: int) -> dict[str, Label]:
    """The labels of a row, by role. A plain `Table: ORDERS` has the empty role."""
    cells = list(dict.fromkeys(filter(None, map(str.strip, row))))
    labels = {}
    for index, cell in enumerate(cells):
        title, _, value = cell.partition(":")
        heading, value = heading_of(title), value.strip() or cell_at(cells, index + 1)
        if not heading.is_all_known or not heading.may_name_tables or heading.kind == "code":
            continue
        is_label = heading.says_table or (heading.is_sure and is_code(value))
        names = entry_of(value).names
        if heading.role == SOURCE and cell.endswith(":"):
            names += tuple(takewhile(is_code, cells[index + 2 :]))
        beside = heading_of(value)
        is_header = beside.is_all_known or (beside.says_table and " " in value and ":" not in cell and len(cells) > 2)
        if is_label and names and not is_header:
            labels[heading.role] = Label(", ".join(names), f"row {number + 1}")
    return labels


def _sheet_label(name: str, columns: Sequence[Column]) -> Label | None:
    """The sheet's name as the target, if the sheet lists sources and its name looks like a table's."""
    name = tidy(name)
    if not name or " " in name or _STOCK_SHEET_NAME.fullmatch(name) or heading_of(name).is_all_known:
        return None
    if not any(column.heading.role == SOURCE for column in columns):
        return None
    fields = {column.heading.role for column in columns if column.heading.kind == "field"}
    maps_fields = TARGET in fields or {"", SOURCE} <= fields
    return Label(name, SHEET_NAME) if maps_fields or is_code(name) else None
