"""Reads links from the workbooks and CSV files that analysts keep.

`vocabulary` and `headings` read a header cell, and `columns` a header row. `choosing` picks the two ends and `layout`
the columns that go with them. `finding` walks a sheet for its tables, or `named` follows the settings. `cells` and
`rows` read the links, `asides` and `doubts` account for the rest, and `advice` words a refusal.
"""

from bearings.graph.readers.sheet.workbook import read_sheet

__all__ = ["read_sheet"]
