"""Turns the rows of one table into links, and accounts for every row that gives none."""

from dataclasses import dataclass, field
from functools import cache

from bearings.errors import UserError
from bearings.limits import LINKS
from bearings.names import key_of, tidy
from bearings.wording import listed, shortened
from bearings_graph.reading import Link
from bearings_graph.sheet.asides import asides_in, is_note, overlong_rows
from bearings_graph.sheet.cells import BLANK, DITTO, NOTHING, Entry, entry_of, means_no_table
from bearings_graph.sheet.columns import Column
from bearings_graph.sheet.finding import Block
from bearings_graph.sheet.headings import SOURCE, TARGET
from bearings_graph.sheet.layout import Label, Side
from bearings_graph.sheet.namesakes import Namesake, namesakes_in
from bearings_tables import cell_at
from bearings_tables.writing import unguarded

_OVERLONG = "it has more cells than the header. Put quotes round a cell that holds the separator"
_MOST_STATEMENTS = 5 * LINKS  # A link may be stated many times, so the graph counts the distinct ones.


@dataclass
class Harvest:
    """What one table gave. Rows count from 1."""

    block: Block
    links: list[Link] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)
    unread: dict[int, str] = field(default_factory=dict)
    asides: set[int] = field(default_factory=set)  # Titles, notes and totals.
    doubts: dict[int, str] = field(default_factory=dict)
    namesakes: list[Namesake] = field(default_factory=list)


def harvest(block: Block, *, fill_down: bool) -> Harvest:
    return _Reader(block, fill_down).read()


class _Reader:
    def __init__(self, block: Block, fill_down: bool) -> None:
        self._block, self._fill_down = block, fill_down
        self._first = block.start + 1
        self._entry = cache(entry_of)
        self._found = Harvest(block, asides=asides_in(block), namesakes=namesakes_in(block))
        self._overlong = overlong_rows(block) - self._found.asides

    def read(self) -> Harvest:
        layout = self._block.layout
        self._found.unread = dict.fromkeys(self._overlong, _OVERLONG)
        if self._fill_down or layout.has_labels:  # A note would gain a target, and so become a link.
            numbers = range(self._block.start, self._block.end)
            self._found.asides.update(number + 1 for number in numbers if is_note(self._block, number))
        processes = self._texts(layout.process)
        reached: list[Entry] = []  # The last filled stage of each row.
        for flow in layout.flows:
            source, target = flow
            sources, targets = reached or self._entries(source), self._entries(target, fill_down=self._fill_down)
            self._blank_non_tables({SOURCE: sources, TARGET: targets})
            self._link(sources, targets, processes, may_end=layout.may_end(flow))
            self._describe(target, targets)
            if not reached:
                self._describe(source, sources)
            if layout.has_stages:
                reached = [new if new.names or new.problem else old for old, new in zip(sources, targets, strict=True)]
        return self._found

    def _texts(self, column: Column | None) -> list[str]:
        return list(map(cache(_free_text), self._block.cells(column)))

    def _column_entries(self, column: Column, *, fill_down: bool) -> list[Entry]:
        entries = list(map(self._entry, self._block.cells(column)))
        faults = self._block.sheet.cells.faults
        for offset in range(len(entries)) if faults else ():
            if fault := faults.get((self._block.start + offset, column.index)):
                entries[offset] = Entry(problem=fault)
        for number in self._found.asides:
            entries[number - self._first] = BLANK
        if fill_down or DITTO in entries:
            above = BLANK
            for offset, entry in enumerate(entries):
                if above is not BLANK and (entry is DITTO or (fill_down and entry is BLANK)):
                    entries[offset] = above
                elif entry is not BLANK:
                    above = entry
        return entries

    def _entries(self, side: Side, *, fill_down: bool = False) -> list[Entry]:
        if isinstance(side.names, Label):
            return [entry_of(side.names.name)] * (self._block.end - self._block.start)
        entries = self._column_entries(side.names, fill_down=fill_down)
        if not side.schema:
            return entries
        return list(map(cache(_qualified), self._column_entries(side.schema, fill_down=self._fill_down), entries))

    def _blank_non_tables(self, ends: dict[str, list[Entry]]) -> None:
        """`Derived` is a table only if it stands at both ends of links."""
        suspects = {
            entry for entry in set().union(*ends.values()) if len(entry.names) == 1 and means_no_table(*entry.names)
        }
        if not suspects:
            return
        keys = [{key_of(name) for entry in set(entries) for name in entry.names} for entries in ends.values()]
        suspects = {entry for entry in suspects if not all(key_of(*entry.names) in each for each in keys)}
        first_rows: dict[str, int] = {}
        for role, entries in ends.items():
            for offset, entry in enumerate(entries):
                if entry in suspects:
                    first_rows.setdefault(f'the {role} "{entry.names[0]}"', self._first + offset)
                    entries[offset] = NOTHING
        for what, number in first_rows.items():
            self._found.doubts[number] = f"{what} was taken to mean no table, here and below"

    def _link(self, sources: list[Entry], targets: list[Entry], processes: list[str], *, may_end: bool) -> None:
        found, place = self._found, f"{self._block.sheet.place}, row"
        links, skipped = found.links, found.asides | self._overlong
        for number, (source, target, process) in enumerate(zip(sources, targets, processes, strict=True), self._first):
            if number in skipped:
                continue
            starts, ends = source.names, target.names
            if len(starts) == 1 == len(ends) and not (source.problem or target.problem):
                links.append(Link(starts[0], ends[0], place, number, process))
            elif starts and ends:
                self._check_size(len(starts) * len(ends))
                links += [Link(start, end, place, number, process) for start in starts for end in ends]
                self._account_for_lists(number, source, target)
            elif source is not BLANK or target is not BLANK:
                self._account_for(number, source, target, may_end)

    def _check_size(self, more: int) -> None:
        if len(self._found.links) + more > _MOST_STATEMENTS:
            raise UserError(f"{self._block.sheet.place} is past the limit of {LINKS:,} links. Split it.")

    def _account_for_lists(self, number: int, source: Entry, target: Entry) -> None:
        if problem := _problem(source, target):
            self._found.unread[number] = f"{problem}; its other names were read"
        elif len(source.names) == len(target.names):
            self._found.doubts[number] = "both cells list several names, and each source was linked to each target"

    def _account_for(self, number: int, source: Entry, target: Entry, may_end: bool) -> None:
        """A row that gives no link."""
        found = self._found
        if not (source.names or target.names or source.problem or target.problem):
            return
        if is_note(self._block, number - 1):
            found.asides.add(number)
            return
        if not source.is_prose:
            for name in target.names:
                found.tables.setdefault(name, "")
        if problem := _problem(source, target):
            found.unread.setdefault(number, problem)
        elif source.names and not may_end:
            advice = " If the target above is meant, set fill_down: true." if target is BLANK else ""
            found.unread.setdefault(number, f"the source {listed(source.names, 3, 200)} has no target.{advice}")
        elif target.names and len(self._block.layout.flows) == 1 and (column := self._source_elsewhere(number)):
            found.unread[number] = f"the source is empty, but {column} is not"

    def _describe(self, side: Side, entries: list[Entry]) -> None:
        if not side.description:
            return
        found = self._found
        for number, (entry, text) in enumerate(zip(entries, self._texts(side.description), strict=True), self._first):
            if text and len(entry.names) == 1 and number not in found.unread and number not in found.asides:
                found.tables[entry.names[0]] = found.tables.get(entry.names[0]) or text

    def _source_elsewhere(self, number: int) -> Column | None:
        """A column such as Source File that is filled where Source Table is not."""
        row = self._block.sheet.rows[number - 1]
        spare = (column for column in self._block.layout.passed_over if column.heading.role == SOURCE)
        return next((column for column in spare if self._entry(cell_at(row, column.index)).names), None)


def _problem(source: Entry, target: Entry) -> str:
    if source.problem and source.problem == target.problem:
        return f"both cells hold {source.problem}"
    ends = {"source": source.problem, "target": target.problem}
    return " and ".join(f"the {end} holds {problem}" for end, problem in ends.items() if problem)


def _free_text(cell: str) -> str:
    text = unguarded(shortened(cell, 500))
    return "" if len(text) < 20 and entry_of(text) is NOTHING else tidy(text)


def _qualified(schema: Entry, entry: Entry) -> Entry:
    if not entry.names or not (schema.names or schema.problem):
        return entry
    schemas = schema.names * len(entry.names) if len(schema.names) == 1 else schema.names
    if schema.problem or len(schemas) != len(entry.names):
        return Entry(problem=f"a name whose schema is {schema.problem or 'one of several'}")
    names = (name if "." in name else f"{prefix}.{name}" for prefix, name in zip(schemas, entry.names, strict=True))
    return entry._replace(names=tuple(names))
