"""Reads links from the workbooks and CSV files that analysts keep.

`vocabulary` and `headings` read a header cell, and `columns` a header row. `choosing` picks the two ends, or the
`stages` between them; `layout` adds the columns that go with them, and `checks` holds the choice against the cells.
`finding` walks a sheet for its tables, or `named` follows the settings. `cells`, `rows` and `remarks` read the links,
`asides`, `namesakes`, `leftovers` and `doubts` account for the rest, and `advice` words a refusal.
"""

from bearings_graph.sheet.workbook import read_sheet

__all__ = ["read_sheet"]
