"""Descriptions from a sheet that lists the tables, such as `Table, Description`."""

from collections.abc import Iterator

from bearings.names import tidy
from bearings.wording import shortened
from bearings_graph.sheet.columns import columns_at
from bearings_graph.sheet.finding import filled_rows
from bearings_tables import Sheet, cell_at


def descriptions_in(sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Each name with its description. A list of columns describes no table."""
    for header in filled_rows(sheet.rows)[:10]:
        columns = columns_at(sheet.rows, header)
        names = [c for c in columns if c.heading.is_all_known and c.heading.kind and c.heading.may_name_tables]
        texts = [c for c in columns if c.heading.is_all_known and c.heading.kind == "description"]
        if names and texts and not any("field" in column.heading.meanings for column in columns):
            name = max(names, key=lambda column: column.score)
            for row in sheet.rows[header + 1 :]:
                if text := shortened(cell_at(row, texts[0].index), 500):
                    yield tidy(cell_at(row, name.index)), text
            return
