"""Workbooks and CSV files as sheets of text. `reading.read_workbook` reads them, and `writing.write_table` writes."""

from bearings_tables.model import Sheet, Workbook, cell_at, column_letter
from bearings_tables.reading import read_workbook

__all__ = ["Sheet", "Workbook", "cell_at", "column_letter", "read_workbook"]
