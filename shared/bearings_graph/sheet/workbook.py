"""Makes one reading of a workbook's tables, and accounts for the rows and sheets that are in none."""

from collections.abc import Sequence
from itertools import groupby

from bearings.errors import UserError
from bearings.names import key_of, tidy
from bearings.settings.lineage import LineageSource
from bearings.wording import counted, listed
from bearings_graph.reading import Reading
from bearings_graph.sheet import advice
from bearings_graph.sheet.cells import free_text, is_code
from bearings_graph.sheet.details import add_details, merge_repeats
from bearings_graph.sheet.detect import is_like_a_link
from bearings_graph.sheet.header import Header, filled_rows, header_at
from bearings_graph.sheet.layout import Table, yaml_of
from bearings_graph.sheet.lint import rows_text
from bearings_graph.sheet.read import Result
from bearings_tables import Workbook, cell_at


def clarity(result: Result) -> int:
    """2 where the titles speak of tables or dependencies, 1 for a bare `Source, Target`, and 0 for anything vaguer."""
    titles = [end.title for end in result.table.ends if end.title.role]
    if result.table.layout.via or all(title.says_table or title.is_relative for title in titles):
        return 2
    return len(titles) > 1 and all(title.says_table or (title.is_sure and title.is_all_known) for title in titles)


def sort_out(results: Sequence[Result]) -> tuple[list[Result], dict[str, str]]:
    """Leave a table that has vaguer titles than another and none of its names: it may map types, or log changes."""
    top = max((clarity(result) for result in results if result.links), default=0)
    clear = [result for result in results if clarity(result) >= top]
    known = set().union(*map(_keys, clear)) if len(clear) < len(results) else set()
    # A vaguer table joins by any name that it shares. The vaguest, such as `Table, Source`, must share a source.
    known = known.union(*(keys for r in results if known and clarity(r) and (keys := _keys(r)) & known))
    left = [r for r in results if r not in clear and known.isdisjoint(key_of(link.source) for link in r.links)]
    why = (
        "{}, row {}: the table was not read, as the others know none of its sources. "
        "If it holds links, give it an entry in bearings.yaml, with its `sheet` and `header_row`."
    )
    headers = {result.table.sheet.place: result.table.header.rows.stop for result in left if result.links}
    return [result for result in results if result not in left], {at: why.format(at, n) for at, n in headers.items()}


def merge(file: str, results: Sequence[Result], settings: LineageSource) -> Reading:
    reading = Reading(file, "sheet", summary=["lineage:"])
    for place, run in groupby(results, lambda result: result.table.sheet.place):
        of_sheet = list(run)
        unread = _rows_outside([result.table for result in of_sheet], settings)
        for result in of_sheet:
            reading.links += result.links
            reading.tables |= {name: reading.tables.get(name) or text for name, text in result.tables.items()}
            add_details(result, reading.details)
            unread |= result.unread
            first, *rest = yaml_of(result.table.layout)
            nameless = f"; no table in {rows_text(result.nameless)}" if result.nameless else ""
            linked = counted(len(result.numbers) - len(result.unlinked), "row")
            reading.summary += [f"{first}  # {linked} with links{nameless}", *rest]
        reading.unread += [f"{place}, row {number}: {why}." for number, why in sorted(unread.items())]
    for details in reading.details.values():
        merge_repeats(details)
    if reading.links or reading.tables:
        return reading
    table = results[0].table
    ends, row = " and ".join(map(str, table.ends)), table.header.rows.stop
    if reading.unread:
        raise UserError(f"No row of {file} could be read as a link between {ends}. {reading.unread[0]}")
    raise UserError(f"{table.sheet.place} has a header in row {row} ({ends}), but no links under it.")


def add_other_sheets(reading: Reading, book: Workbook, seen: set[str], settings: LineageSource) -> dict[str, str]:
    """Take descriptions from the sheets that have no table of links. Gives advice for those that seem to have one."""
    others = [] if settings.sheet else [sheet for sheet in book.sheets if sheet.place not in seen]
    visible = [sheet for sheet in others if not sheet.hidden]
    known = _keys(reading) if visible else set()
    not_read = {}
    for sheet in visible:
        headers = [header_at(sheet, number) for number in filled_rows(sheet)[:20]]
        if described := {name: text for name, text in _descriptions(headers[:10]) if key_of(name) in known}:
            reading.tables |= {name: reading.tables.get(name) or text for name, text in described.items()}
            reading.summary.append(f"# {sheet.place}: descriptions of {counted(len(described), 'table')}")
            others.remove(sheet)
        elif not (settings.source or settings.target) and _may_hold_links(headers, known):
            not_read[sheet.place] = advice.not_found(book, [sheet], settings)
    if names := [sheet.name + " (hidden)" * sheet.hidden for sheet in others]:
        reading.summary.append(f"# Sheets of {book.file} that were skipped: {listed(names)}")
    return not_read


def _keys(part: Result | Reading) -> set[str]:
    return set(map(key_of, set(part.tables).union(*(link[:2] for link in part.links))))


def _rows_outside(tables: Sequence[Table], settings: LineageSource) -> dict[int, str]:
    """The rows of a sheet that detection, and not the user, has left out of its tables."""
    rows, ends = tables[0].sheet.rows, tables[0].ends
    top = min(tables[0].heading_rows, default=tables[0].rows.start)
    left = set(range(top, settings.last_row or len(rows))).difference(*(table.rows for table in tables))
    left = left.difference(*(table.heading_rows for table in tables), range(tables[0].rows.start))
    why = "it stands under the table. Set last_row to confirm where that ends"
    found = {n + 1: why for n in left if n < len(rows) and any(cell_at(rows[n], end.index).strip() for end in ends)}
    # Sorting a sheet can move its header down among the links.
    above = range(0 if settings.header_row or settings.first_row else top)
    return found | {n + 1: "it stands above the header. Move it below" for n in above if is_like_a_link(rows[n], ends)}


def _descriptions(headers: Sequence[Header]) -> list[tuple[str, str]]:
    """From a sheet such as `Table, Description`. A list of columns describes no table."""
    for header in headers:
        columns = [column for column in header.columns if column.title.is_all_known and column.title.kind]
        names = max((c for c in columns if c.title.may_name_tables), key=lambda column: column.score, default=None)
        texts = next((column for column in columns if column.title.kind == "description"), None)
        if names and texts and not any(column.title.has("field") for column in header.columns):
            rows = (row for row in header.sheet.rows[header.rows.stop :] if free_text(cell_at(row, texts.index)))
            return [(tidy(cell_at(row, names.index)), free_text(cell_at(row, texts.index))) for row in rows]
    return []


def _may_hold_links(headers: Sequence[Header], known: set[str]) -> bool:
    """Whether a sheet has a title such as Source Table, or known tables in two of its columns."""
    indexes = set()
    for header in headers:
        titles = [column.title for column in header.columns if column.title.is_all_known and column.title.is_sure]
        if len({title.role for title in titles}) > 1 and any(title.says_table for title in titles):
            return True
        cells = {column.text: column.index for column in header.columns}
        indexes |= {cells[text] for text in cells if len(cells) > 1 and is_code(text) and key_of(text) in known}
    return len(indexes) > 1
