"""Applies a layout literally. Each row gives a link, says that its table has no source, or is listed as not read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import mul

from bearings.errors import UserError
from bearings.limits import LINKS
from bearings.settings.lineage import End
from bearings.wording import listed
from bearings_graph.reading import Link
from bearings_graph.sheet.cells import BLANK, DITTO, PROSE, Entry, entries_in, entry_of, free_text, tables_in, texts_of
from bearings_graph.sheet.header import Column
from bearings_graph.sheet.layout import Table
from bearings_graph.sheet.skipped_rows import repeated_headers, rows_without_names
from bearings_graph.sheet.titles import SOURCE, TARGET
from bearings_tables import cell_at

_MOST_STATEMENTS = 5 * LINKS  # A link may be stated many times, so the graph counts the distinct ones.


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
    irregular: set[int] = field(default_factory=set)  # The rows that have anything but one plain name at each end.
    unlinked: set[int] = field(default_factory=set)
    tables: dict[str, str] = field(default_factory=dict)  # As in a `Reading`.
    unread: dict[int, str] = field(default_factory=dict)
    nameless: set[int] = field(default_factory=set)  # Filled rows with no table: the header again, or pasted SQL.

    @property
    def sides(self) -> list[Side]:
        return [side for stage in self.stages for side in stage]

    def entries_in(self, number: int) -> list[Entry]:
        return [side.entries[number - self.numbers.start] for side in self.sides]


def read_table(table: Table) -> Result:
    layout = table.layout
    given = [(SOURCE, layout.source), *(("layer", (end,)) for end in layout.via), (TARGET, layout.target)]
    stages = [[Side(End.of(end), role) for end in ends] for role, ends in given]
    result = Result(table, range(table.rows.start + 1, table.rows.stop + 1), stages)
    _read_names(result)
    _link(result)
    _account_for_the_rest(result)
    for side in (side for side in result.sides if side.end.table_description):
        texts = map(cache(free_text), result.table.cells(side.end.table_description))
        for entry, text in zip(side.entries, texts, strict=True):
            if text and len(entry.names) == 1 and not result.tables.get(entry.names[0]):
                result.tables[entry.names[0]] = text
    return result


def _read_names(result: Result) -> None:
    table, sides, fill_down = result.table, result.sides, bool(result.table.layout.fill_down)
    tables = {side.end.table: table.cells(side.end.table) for side in sides if side.end.table}
    fields = {side.end.column: table.cells(side.end.column) for side in sides if side.end.column}
    entries = entries_in(list(tables.values()), maps_columns=bool(fields))
    by_index = {table.index(setting): cells for setting, cells in (tables or fields).items()}
    result.unread = dict(rows_without_names(table, by_index, entries)) if tables else {}
    result.nameless = set(repeated_headers(table, by_index))
    blank = set()
    if fill_down or len(tables) < len(sides):  # A name from elsewhere does not fill a row that has nothing.
        rows = enumerate(zip(*tables.values(), *fields.values(), strict=True), result.numbers.start)
        blank = {number for number, cells in rows if not "".join(cells).strip()}
    for side in sides:
        end = side.end
        entry_in = cache(tables_in) if end.table == end.column else entries.__getitem__
        names = [entry_of(end.name)] * len(table.rows) if end.name else list(map(entry_in, tables[end.table]))
        side.entries = _completed(result, end.table, names, blank, fill_down=fill_down and side.role != SOURCE)
        if end.table_schema:
            schemas = list(map(cache(entry_of), table.cells(end.table_schema)))
            schemas = _completed(result, end.table_schema, schemas, blank, fill_down=fill_down)
            side.entries = list(map(cache(_qualified), schemas, side.entries))
        if fill_down and side.role == SOURCE and end.column:  # A row of nothing but columns goes on with the one above.
            for offset, (name, *cells) in enumerate(zip(fields[end.column], *tables.values(), strict=True)):
                if offset and not any(cells) and entry_of(name).names:
                    side.entries[offset] = side.entries[offset - 1]


def _completed(result: Result, setting: str, entries: list[Entry], blank: set[int], *, fill_down: bool) -> list[Entry]:
    """With the cells' errors, and what a ditto mark or `fill_down` takes from above. Skipped rows are emptied."""
    first, index = result.numbers.start, result.table.index(setting) if setting else None
    faults = {row + 1: why for (row, column), why in result.table.sheet.cells.faults.items() if column == index}
    skipped = (blank - faults.keys()).union(result.unread, result.nameless)
    for number in filter(result.numbers.__contains__, skipped.union(faults)):
        entries[number - first] = BLANK if number in skipped else Entry(problem=faults[number])
    above = BLANK
    for offset, entry in enumerate(entries) if fill_down or DITTO in entries else ():
        if above is not BLANK and (entry is DITTO or (fill_down and entry is BLANK and offset + first not in skipped)):
            entries[offset] = above
        elif entry is not BLANK:
            above = entry
    return entries


def _qualified(schema: Entry, entry: Entry) -> Entry:
    if not entry.names or not (schema.names or schema.problem):
        return entry
    schemas = schema.names * len(entry.names) if len(schema.names) == 1 else schema.names
    if schema.problem or len(schemas) != len(entry.names):
        return Entry(problem=f"a name whose schema is {schema.problem or 'one of several'}")
    names = (name if "." in name else f"{prefix}.{name}" for prefix, name in zip(schemas, entry.names, strict=True))
    return entry._replace(names=tuple(names))


def _link(result: Result) -> None:
    """Each stage is loaded from the last one before it that the row fills."""
    place = f"{result.table.sheet.place}, row"
    processes = list(map(cache(free_text), result.table.cells(result.table.layout.process)))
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
            fields = map(cache(entry_of), result.table.cells(stage[0].end.column))
            rows = zip(reached, stage[0].entries, fields, strict=True)
            reached = [new.names if new.names or new.problem or own.names else old for old, new, own in rows]


def _names(stage: Sequence[Side]) -> list[tuple[str, ...]]:
    names = [entry.names for entry in stage[0].entries]
    for side in stage[1:]:
        names = [before + entry.names for before, entry in zip(names, side.entries, strict=True)]
    return names


def _account_for_the_rest(result: Result) -> None:
    for side in result.sides:
        rows = zip(result.numbers, side.entries, strict=True)
        result.irregular.update(n for n, entry in rows if entry.problem or entry.warning or len(entry.names) != 1)
    result.unlinked = result.irregular and result.irregular - {link.number for link in result.links}
    # Where else a row may show that it has a source: a source column, or Source File beside Source Table.
    spare = [c for c in result.table.header.columns if c.title.role == SOURCE and c not in result.table.ends]
    others = [c for c in spare if c.title.kind == "field" or (c.title.says_table and c.may_name_tables)]
    for number in sorted(result.irregular - result.unread.keys() - result.nameless):
        _account_for(result, number, others)


def _account_for(result: Result, number: int, others: Sequence[Column]) -> None:
    row, entries = result.table.sheet.rows[number - 1], result.entries_in(number)
    count, ends = len(result.stages[0]), result.table.ends
    sources, targets = ([name for entry in part for name in entry.names] for part in (entries[:count], entries[count:]))
    problems = {side.role: entry.problem for side, entry in zip(result.sides, entries, strict=True) if entry.problem}
    is_linked = number not in result.unlinked
    if not is_linked and not problems.get(SOURCE, "").startswith(PROSE):
        result.tables |= {name: "" for name in targets if name not in result.tables}
    # A row of layers must reach the last. With `Upstream, Table, Downstream` it need not.
    has_layers = bool(result.table.layout.via) and any(end.band or end.layer is not None for end in ends[1:-1])
    is_stranded = has_layers and not entries[-1].names and not ends[-1].title.is_relative
    advice = ". If the target above is meant, set fill_down: true" if entries[-1] is BLANK else ""
    if problems:
        why = " and ".join(f"the {role} holds {problem}" for role, problem in problems.items())
        result.unread[number] = f"{why}; its other names were read" if is_linked else why
    elif (sources and not is_linked) or (targets and is_stranded):
        result.unread[number] = f"the source {listed(targets[-1:] or sources, 3, 200)} has no target{advice}"
    elif not is_linked:
        filled = (c for c in others if c.title.says_table == bool(targets) and entry_of(cell_at(row, c.index)).names)
        if other := next(filled, None):
            result.unread[number] = f"the source is empty, but {other} is not{advice}"
        elif not targets and texts_of(row):
            result.nameless.add(number)
