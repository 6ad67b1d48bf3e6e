"""The lineage server: what depends on what, and what each load does.

`tools` declares the tools, and `sides` picks the old system or the new one for a call. The answers are worded by
`table_lineage` and `column_lineage`, `describe`, `paths`, `load_order`, `search` and `check`.
"""
