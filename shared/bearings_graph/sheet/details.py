"""The columns of a sheet that has a row for each, and what each is filled from. No source is ever guessed."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from bearings.names import key_of
from bearings_graph.reading import Column, ColumnLink, Details
from bearings_graph.sheet.cells import BLANK, Entry, fields_of, free_text
from bearings_graph.sheet.read import Result, Side
from bearings_graph.sheet.skipped_rows import shifted_rows
from bearings_tables.writing import unguarded

_KEY_MARK = re.compile(r".*\b(?:pk|primary)\b.*|key|y|yes|true|x|да|[+✓✔1-9]", re.IGNORECASE)
_KEY_IN_TYPE = re.compile(r"[ ,]*\(?\b(?:PK|primary key)\b\)?", re.IGNORECASE)


class _Mention(NamedTuple):
    """What one row has at one end."""

    setting: str  # Of the column that holds the fields.
    tables: Entry
    fields: Entry
    column: Column  # Without its name.
    rule: str


def add_details(result: Result, details: dict[str, Details]) -> None:
    if not (indexes := [result.table.index(side.end.column) for side in result.sides if side.end.column]):
        return
    shifted = set(shifted_rows(result.table, indexes))
    for number in shifted:
        result.unread.setdefault(number, "it has more cells than the header, so its columns were not read")
    stages = [zip(*(_mentions(result, side) for side in stage), strict=True) for stage in result.stages]
    for number, row in zip(result.numbers, zip(*stages, strict=True), strict=True):
        sources: Sequence[_Mention] | None = None
        for mentions in row if number not in shifted else ():
            for mention in mentions:
                _add(details, mention, sources)
            if sources is None or any(m.tables.names or m.tables.problem or m.fields.names for m in mentions):
                sources = mentions


def _mentions(result: Result, side: Side) -> Iterator[_Mention]:
    end, fields, text = side.end, cache(fields_of), cache(free_text)
    cells = map(result.table.cells, (end.column, end.type, end.key, end.description, end.rule))
    for tables, name, data_type, key, description, rule in zip(side.entries, *cells, strict=True):
        data_type, marks = _KEY_IN_TYPE.subn("", text(data_type))
        column = Column("", data_type, bool(marks or _KEY_MARK.fullmatch(key.strip())), text(description))
        yield _Mention(end.column, tables, fields(name), column, text(rule) and unguarded(rule.strip()))


def _add(details: dict[str, Details], mention: _Mention, sources: Sequence[_Mention] | None) -> None:
    pairs = _pairs([mention])
    if sources is not None and not pairs:  # A row may fill one column of several tables.
        pairs = list(product(mention.tables.names, mention.fields.names))
    if sources and mention.setting and not mention.fields.names:
        for table, (source, name) in product(mention.tables.names, _pairs(sources)):
            details.setdefault(table, Details()).caveats.append(f"the sheet does not say what {source}.{name} fills")
    for table, name in pairs:
        own = details.setdefault(table, Details())
        own.columns.append(mention.column._replace(name=name))
        own.column_links += _links(name, mention, sources) if sources is not None else []


def _links(name: str, target: _Mention, sources: Sequence[_Mention]) -> list[ColumnLink]:
    unread = [source.fields.problem for source in sources if source.fields.problem]
    rule = "; ".join(filter(None, [*dict.fromkeys(unread), target.rule]))
    pairs = _pairs(sources)
    if pairs and len(target.fields.names) == 1:
        return [ColumnLink(name, table, column, rule) for table, column in pairs]
    tables = [table for source in sources for table in source.tables.names]
    has_source = tables or any(source.fields.names or source.tables.problem for source in sources)
    says_so = rule or any(source.tables is not BLANK for source in sources)
    return [ColumnLink(name, tables[0] if len(tables) == 1 else "", "", rule, bool(says_so) and not has_source)]


def _pairs(mentions: Sequence[_Mention]) -> list[tuple[str, str]]:
    """Each column with its table; nothing, if one of them could be in several tables."""
    pairs = []
    for mention in mentions:
        # `Source 1` and `Source 2` may share one `Source column`.
        tables = [table for other in mentions if other.setting == mention.setting for table in other.tables.names]
        for name in mention.fields.names:
            prefix, _, bare = name.rpartition(".")
            owners = [table for table in tables if prefix and f".{key_of(table)}".endswith(f".{key_of(prefix)}")]
            if len(owners or tables) != 1 or mention.tables.problem:
                return []
            pairs.append((owners[0], bare) if owners else (tables[0], name))
    return list(dict.fromkeys(pairs))


def merge_repeats(details: Details) -> None:
    """A column may have a row for each of its sources."""
    columns: dict[str, Column] = {}
    for column in details.columns:
        first = columns.setdefault(key := key_of(column.name), column)
        columns[key] = Column._make(old or new for old, new in zip(first, column, strict=True))
    details.columns, details.column_links = list(columns.values()), list(dict.fromkeys(details.column_links))
