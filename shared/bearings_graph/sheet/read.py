"""Applies a layout literally. Each row gives a link, says that its table has no source, or is listed as not read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import mul
from statistics import mode

from bearings.errors import UserError
from bearings.limits import LINKS
from bearings.names import key_of
from bearings.settings.lineage import End
from bearings.wording import listed
from bearings_graph.reading import Link
from bearings_graph.sheet.cells import BLANK, DITTO, PROSE, Entry, entries_in, entry_of, free_text, is_code, texts_of
from bearings_graph.sheet.layout import Table
from bearings_graph.sheet.titles import SOURCE, TARGET
from bearings_tables import cell_at
from bearings_tables.model import Row

_MOST_STATEMENTS = 5 * LINKS  # A link may be stated many times, so the graph counts the distinct ones.
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|итого?|всего|разом)(?: \w+)?:? ?[\d .,]*", re.IGNORECASE)
_SHIFTED = "it has more cells than the header. Put quotes round a cell that holds the separator"


@dataclass
class Side:
    """One end of the layout, and the tables that each row has there."""

    end: End
    role: str
    entries: list[Entry] = field(default_factory=list)


@dataclass(eq=False)
class Result:
    """What one table gave. Rows count from 1."""

    table: Table
    numbers: range
    stages: list[list[Side]]
    links: list[Link] = field(default_factory=list)
    linked_rows: int = 0
    tables: dict[str, str] = field(default_factory=dict)  # As in a `Reading`.
    unread: dict[int, str] = field(default_factory=dict)
    nameless: set[int] = field(default_factory=set)  # Filled rows with no table: the header again, or pasted SQL.

    @property
    def sides(self) -> list[Side]:
        return [side for stage in self.stages for side in stage]

    def index(self, setting: str) -> int:
        if len(found := self.table.header.find(setting)) == 1:
            return found[0].index
        raise UserError(
            f"{self.table.sheet.place} has {'more than one' if found else 'no'} column '{setting}'. In bearings.yaml, "
            f"give the letter of one of these: {listed(list(map(str, self.table.header.columns)), 30)}."
        )

    def cells(self, setting: str) -> list[str]:
        """A text for each row; all blank if the layout has no such column."""
        if not setting:
            return [""] * len(self.numbers)
        index, rows = self.index(setting), self.table.sheet.rows[self.numbers.start - 1 : self.numbers.stop - 1]
        return [row[index] if index < len(row) else "" for row in rows]


def read_table(table: Table) -> Result:
    layout = table.layout
    given = [(SOURCE, layout.source), *(("layer", (end,)) for end in layout.via), (TARGET, layout.target)]
    stages = [[Side(End.of(end), role) for end in ends] for role, ends in given]
    result = Result(table, range(table.rows.start + 1, table.rows.stop + 1), stages)
    _read_names(result)
    _link(result)
    _account_for_the_rest(result)
    for side in (side for side in result.sides if side.end.table_description):
        texts = map(cache(free_text), result.cells(side.end.table_description))
        for entry, text in zip(side.entries, texts, strict=True):
            if text and len(entry.names) == 1 and not result.tables.get(entry.names[0]):
                result.tables[entry.names[0]] = text
    return result


def shifted_rows(result: Result, indexes: Sequence[int]) -> list[int]:
    """The rows of a CSV file in which a separator that lacks its quotes has moved one of these columns."""
    header, rows = result.table.header, result.table.sheet.rows
    if header.sheet.name or not header.rows or not indexes:
        return []
    last, width = max(indexes), max(*indexes, *(len(rows[number]) - 1 for number in header.rows)) + 1
    if not (overlong := [number for number in result.numbers if len(rows[number - 1]) > width]):
        return []
    usual = mode(len(rows[number - 1]) for number in (header.rows.stop, *result.numbers))  # All may end in a comma.
    texts = [c.index for c in header.columns if c.title.kind in {"comment", "description"} or c.holds_phrases]

    def is_shifted(row: Row) -> bool:
        if any(cell.count("(") != cell.count(")") for cell in row[: last + 1]):
            return True
        if texts and texts[0] < last and len(row) > usual and not is_code(row[last]):
            return True
        # What spills from a last column of comments, or has spaces in it, has moved no name.
        is_open_ended = last < width - 1 and width - 1 in texts
        return any(row[width:]) and not is_open_ended and not any(" " in cell.strip() for cell in row[last + 1 :])

    return [number for number in overlong if is_shifted(rows[number - 1])]


def _read_names(result: Result) -> None:
    sides, fill_down, first = result.sides, result.table.layout.fill_down, result.numbers.start
    columns = {side.end.table: result.cells(side.end.table) for side in sides if side.end.table}
    fields = {side.end.column: result.cells(side.end.column) for side in sides if side.end.column}
    entries = entries_in(list(columns.values()), maps_columns=bool(fields))
    result.unread = dict(_rows_without_names(result, columns, entries))
    result.nameless = set(_repeated_headers(result, columns or fields))
    blank = {*result.unread, *result.nameless}
    if fill_down or len(columns) < len(sides):  # A name from elsewhere does not fill a row that has nothing.
        rows = enumerate(zip(*columns.values(), *fields.values(), strict=True), first)
        blank |= {number for number, cells in rows if not "".join(cells).strip()}

    def read_column(setting: str, found: list[Entry], is_filled_down: bool) -> list[Entry]:
        index = result.index(setting) if setting else None
        for (row, column), fault in result.table.sheet.cells.faults.items():
            if column == index and row + 1 in result.numbers and row + 1 not in result.unread:
                found[row + 1 - first] = Entry(problem=fault)
        above = BLANK
        for offset, entry in enumerate(found) if is_filled_down or DITTO in found else ():
            if above is not BLANK and (entry is DITTO or (is_filled_down and entry is BLANK)):
                found[offset] = above
            elif entry is not BLANK and offset + first not in blank:
                above = entry
        for number in blank:
            if not found[number - first].problem or number in result.unread:
                found[number - first] = BLANK
        return found

    for side in sides:
        end = side.end
        found = (
            [entry_of(end.name)] * len(result.numbers)
            if end.name
            else list(map(entries.__getitem__, columns[end.table]))
        )
        side.entries = read_column(end.table, found, fill_down and side.role != SOURCE)
        if end.table_schema:
            schemas = read_column(
                end.table_schema, list(map(cache(entry_of), result.cells(end.table_schema))), fill_down
            )
            side.entries = list(map(cache(_qualified), schemas, side.entries))
        if fill_down and side.role == SOURCE and end.column:  # A row of nothing but columns goes on with the one above.
            for offset, (name, *tables) in enumerate(zip(fields[end.column], *columns.values(), strict=True)):
                if offset and not any(tables) and entry_of(name).names:
                    side.entries[offset] = side.entries[offset - 1]


def _qualified(schema: Entry, entry: Entry) -> Entry:
    if not entry.names or not (schema.names or schema.problem):
        return entry
    schemas = schema.names * len(entry.names) if len(schema.names) == 1 else schema.names
    if schema.problem or len(schemas) != len(entry.names):
        return Entry(problem=f"a name whose schema is {schema.problem or 'one of several'}")
    names = (name if "." in name else f"{prefix}.{name}" for prefix, name in zip(schemas, entry.names, strict=True))
    return entry._replace(names=tuple(names))


def _repeated_headers(result: Result, columns: dict[str, list[str]]) -> Iterator[int]:
    """As on each page of a report, or in files that were joined."""
    rows, indexes = result.table.sheet.rows, list(map(result.index, columns))

    def keys(row: Row) -> list[str]:
        return [key_of(cell_at(row, index).strip("\ufeff")) for index in indexes]

    for titles in (keys(rows[number]) for number in result.table.header.rows if any(keys(rows[number]))):
        title, cells = max(zip(titles, columns.values(), strict=True), key=lambda pair: pair[0])
        spellings = {cell for cell in set(cells) if title[:3] in cell.casefold() and key_of(cell).endswith(title)}
        numbers = (n for n, cell in zip(result.numbers, cells, strict=True) if cell in spellings) if spellings else ()
        yield from (number for number in numbers if keys(rows[number - 1]) == titles)


def _rows_without_names(
    result: Result, columns: dict[str, list[str]], entries: dict[str, Entry]
) -> Iterator[tuple[int, str]]:
    """Each row whose cells only look like names, and why."""
    sheet, indexes = result.table.sheet, list(map(result.index, columns))
    yield from ((number, _SHIFTED) for number in shifted_rows(result, indexes))
    for span in sheet.cells.merged:
        covered = sum(span.left <= index <= span.right for index in indexes)
        if covered > 1 or (covered and span.right - span.left > 1 and len(texts_of(sheet.rows[span.top])) == 1):
            numbers = (number for number in range(span.top + 1, span.bottom + 2) if number in result.numbers)
            yield from ((number, "it is a title, merged across the columns") for number in numbers)
    phrases = {text for text in entries if " " in text and any(" " in name for name in entries[text].names)}
    suspects = set(filter(_TOTAL.fullmatch, entries)) | (phrases if 2 * len(phrases) < len(entries) else set())
    for number, cells in enumerate(zip(*columns.values(), strict=True), result.numbers.start) if suspects else ():
        if not suspects.isdisjoint(cells):
            first, *rest = texts_of(cells)
            if _TOTAL.fullmatch(first) and not any(map(str.isalpha, "".join(rest))):
                yield number, "it is a total"
            elif len(texts_of(sheet.rows[number - 1])) == 1 and not any(sheet.rows[number - 2]):
                yield number, "it is a title or a note"


def _link(result: Result) -> None:
    """Each stage is loaded from the last one before it that the row fills."""
    place = f"{result.table.sheet.place}, row"
    processes = list(map(cache(free_text), result.cells(result.table.layout.process)))
    reached = _names(result.stages[0])
    for stage in result.stages[1:]:
        names = _names(stage)
        if len(result.links) + sum(map(mul, map(len, reached), map(len, names))) > _MOST_STATEMENTS:
            raise UserError(f"{result.table.sheet.place} is past the limit of {LINKS:,} links. Split it.")
        result.links += [
            Link(source, target, place, number, process)
            for number, sources, targets, process in zip(result.numbers, reached, names, processes, strict=True)
            for source in sources
            for target in targets
        ]
        if stage[0].role != TARGET:  # A row that has only a column in a layer does not skip it.
            fields = map(cache(entry_of), result.cells(stage[0].end.column))
            rows = zip(reached, stage[0].entries, fields, strict=True)
            reached = [new.names if new.names or new.problem or own.names else old for old, new, own in rows]


def _names(stage: Sequence[Side]) -> list[tuple[str, ...]]:
    names = [entry.names for entry in stage[0].entries]
    for side in stage[1:]:
        names = [before + entry.names for before, entry in zip(names, side.entries, strict=True)]
    return names


def _account_for_the_rest(result: Result) -> None:
    """The rows that gave no link, or hold something besides names."""
    numbers, sides, header, ends = result.numbers, result.sides, result.table.header, result.table.ends
    linked = {link.number for link in result.links}
    result.linked_rows = len(linked)
    rest = {n for side in sides for n, entry in zip(numbers, side.entries, strict=True) if entry.problem}
    rest.update(number for number in numbers if number not in linked)
    # A row of layers must reach the last. With `Upstream, Table, Downstream` it need not.
    must_end = any(end.band or end.layer is not None for end in ends[1:-1]) and not ends[-1].title.is_relative
    if must_end:
        rest.update(n for n, names in zip(numbers, _names(result.stages[-1]), strict=True) if not names)
    # Where else a row may name its source: a source column, or Source File beside Source Table.
    others = [header.at(result.index(side.end.column)) for side in result.stages[0] if side.end.column]
    spare = [c for c in header.columns if c.title.role == SOURCE and c.title.says_table and c.may_name_tables]
    for number in sorted(rest - result.unread.keys() - result.nameless):
        row, entries = header.sheet.rows[number - 1], [side.entries[number - numbers.start] for side in sides]
        problems = {side.role: entry.problem for side, entry in zip(sides, entries, strict=True) if entry.problem}
        sources = [name for entry in entries[: len(result.stages[0])] for name in entry.names]
        targets = [name for entry in entries[len(result.stages[0]) :] for name in entry.names]
        if number not in linked and not problems.get(SOURCE, "").startswith(PROSE):
            result.tables |= {name: "" for name in targets if name not in result.tables}
        unused = (c for c in (spare if targets else others) if c not in ends)
        other = next((column for column in unused if entry_of(cell_at(row, column.index)).names), None)
        advice = ". If the target above is meant, set fill_down: true" if entries[-1] is BLANK else ""
        if problems:
            why = " and ".join(f"the {role} holds {problem}" for role, problem in problems.items())
            result.unread[number] = f"{why}; its other names were read" if number in linked else why
        elif sources or (must_end and targets and not entries[-1].names):
            result.unread[number] = f"the source {listed(targets[-1:] or sources, 3, 200)} has no target{advice}"
        elif other:
            result.unread[number] = f"the source is empty, but {other} is not{advice}"
        elif not targets and texts_of(row):
            result.nameless.add(number)
