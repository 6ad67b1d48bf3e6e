"""The tables and sheets of a workbook that are not read, though they may hold links."""

from collections.abc import Iterable

from bearings.names import key_of
from bearings_graph.reading import Reading
from bearings_graph.sheet.cells import is_code
from bearings_graph.sheet.finding import filled_rows
from bearings_graph.sheet.headings import heading_of
from bearings_graph.sheet.rows import Harvest
from bearings_tables import Sheet


def sifted(harvests: list[Harvest]) -> tuple[list[Harvest], list[Harvest]]:
    """The tables to keep, and those to leave: a table with vaguer headers than another must share names with it.

    A bare `Source, Target` may map types, codes or columns, and `From, To` may be a log of changes.
    """
    top = max((_clarity(found) for found in harvests if found.links), default=0)
    if all(_clarity(found) >= top for found in harvests):
        return harvests, []
    known = keys_of(found for found in harvests if _clarity(found) >= top)
    kept, unlikely = [], []
    for found in harvests:
        shared = keys_of([found]) if _clarity(found) else {key_of(link.source) for link in found.links}
        if _clarity(found) >= top or not known.isdisjoint(shared):
            kept.append(found)
            known |= keys_of([found]) if _clarity(found) else set()
        elif found.links:
            unlikely.append(found)
    return kept, unlikely


def keys_of(parts: Iterable[Harvest | Reading]) -> set[str]:
    names: set[str] = set()
    for part in parts:
        names.update(part.tables, *(link[:2] for link in part.links))
    return set(map(key_of, names))


def may_hold_links(sheet: Sheet, known: set[str]) -> bool:
    """Whether a sheet that gave nothing has a header such as Source Table, or known tables in two of its columns."""
    columns = set()
    for row in (sheet.rows[number] for number in filled_rows(sheet.rows)[:30]):
        headings = [heading for cell in row if (heading := heading_of(cell)).is_all_known]
        roles = {heading.role for heading in headings if heading.is_sure}
        if len(roles - {""}) > 1 and any(heading.role and heading.says_table for heading in headings):
            return True
        names = {cell for cell in row if cell}
        columns |= {row.index(name) for name in names if len(names) > 1 and is_code(name) and key_of(name) in known}
    return len(columns) > 1


def _clarity(found: Harvest) -> int:
    """2 where the headers speak of tables or dependencies, 1 for a bare `Source, Target`, and 0 for anything vaguer."""
    layout = found.block.layout
    is_bare = layout.name_columns and not any(
        c.heading.says_table or c.heading.is_relative for c in layout.name_columns
    )
    return (1 if is_bare else 2) if layout.is_firm else 0
