"""Looks at what was read, and only warns."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import groupby

from bearings.names import key_of, tidy
from bearings.settings.lineage import LineageSource
from bearings.wording import listed
from bearings_graph.sheet.cells import entry_of, is_code
from bearings_graph.sheet.ends import direction_in_doubt
from bearings_graph.sheet.header import Column, Label
from bearings_graph.sheet.pinned import named_columns
from bearings_graph.sheet.read import Result
from bearings_graph.sheet.titles import SOURCE, TARGET, layer_of, title_of
from bearings_tables import cell_at

_DISUSED = re.compile(
    r"(?<![^\W_])(?:old|obsolete|backup|copy|draft|example|sample|template|стар(?:ое|ый|ая)|копия|пример|шаблон)\b",
    re.IGNORECASE,
)
_RETIRED = re.compile(r"deleted|removed|obsolete|deprecated|inactive|удал[её]н[оа]?|не ?актуальн[оа]|устарел[оа]?")
_IN_USE = re.compile(r"active|enabled|in use|актив(?:ен|н\w+)|актуал(?:ен|ьн\w+)|используется")
_FLAG_AFFIX = re.compile(r"^is[ _]?|[ _]?fla?g$|\?$")
_YES = re.compile(r"y|yes|true|1|x|да|истина")
_NO = re.compile(r"n|no|false|0|нет|ложь")
_MOST_STATUSES = 20
_LONGEST_SHEET_NAME = 31  # Excel cuts it there.


def notices(results: Sequence[Result], settings: LineageSource) -> Iterator[str]:
    """What may make any answer wrong, and so goes with each. What the settings say is not doubted."""
    sheets = {result.table.sheet.name: result.table.sheet.place for result in results if result.links}
    for name in filter(_DISUSED.search, sheets) if len(sheets) > 1 else ():
        yield f"{sheets[name]} was read too. If it is not in use, hide it, or name the others in bearings.yaml."
    checks = () if settings.source and settings.target else (_unused_columns, _direction, _systems, _labels)
    keys = set(map(key_of, named_columns(settings)))
    for result in results:
        header, place = result.table.header, result.table.sheet.place
        yield from (f"In {place}, {reason}." for check in (*checks, _false_loop) for reason in check(result))
        is_known = any(end.title.meanings - {"unknown"} or key_of(end.text) in keys for end in result.table.ends)
        if header.rows and result.table.ends and not settings.header_row and not is_known:
            yield f"Row {header.rows.stop} of {place} was taken for its header; header_row confirms that."


def warnings(results: Sequence[Result], settings: LineageSource) -> Iterator[str]:
    """For check_lineage alone."""
    for result in results:
        table, sheet = result.table, result.table.sheet
        indexes = {end.index for end in table.ends}
        if struck := {row + 1 for row, index in sheet.cells.struck if index in indexes and row in table.rows}:
            yield f"{sheet.place}, {rows_text(struck)}: struck through, but read. Delete what no longer holds."
        for column in (c for c in table.header.columns if c not in table.ends):
            if mark := _mark_of_retired_rows(column, result):
                yield f'{sheet.place}: rows with "{mark}" in {column} were read. Delete what no longer holds.'
        if table.header.rows and table.rows.start - 1 not in table.heading_rows and not settings.first_row:
            yield f"{sheet.place}, row {table.rows.start}: taken for a second row of titles. If not, set first_row."
        first_rows = {text: number for number, text in _same_names(result).values()}
        for number in sorted(result.irregular):
            entries = result.entries_in(number)
            for entry in (entry for entry in entries if entry.warning):
                first_rows.setdefault(entry.warning, number)
            if 1 < len(entries[0].names) == len(entries[-1].names):
                yield f"{sheet.place}, row {number}: both cells list names, and each source was linked to each target."
        yield from (f"{sheet.place}, row {number}: {text}." for text, number in first_rows.items())


def rows_text(numbers: Collection[int]) -> str:
    """`row 4`, `rows 4-7, 12`."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(sorted(numbers)), lambda p: p[1] - p[0])]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(texts, 200)}"


def _mark_of_retired_rows(column: Column, result: Result) -> str:
    """`obsolete` under any title, `no` under `Active`, `yes` under `Deleted`."""
    subject = _FLAG_AFFIX.sub("", key_of(column.text))
    flag = _NO if _IN_USE.fullmatch(subject) else _YES if _RETIRED.fullmatch(subject) else _RETIRED
    values = set(column.values)
    if len(values) <= _MOST_STATUSES:  # Only a column of statuses is worth a pass over all rows.
        rows = result.table.sheet.rows
        values = set(map(key_of, {cell_at(rows[number], column.index) for number in result.table.rows}))
    return min((value for value in values if _RETIRED.fullmatch(value) or flag.fullmatch(value)), default="")


def _unused_columns(result: Result) -> Iterator[str]:
    header, ends = result.table.header, result.table.ends
    indexes, via = [end.index for end in ends if end.title.role] or [0], result.table.layout.via
    for column in (c for c in header.columns if c not in ends and c.names):
        title, is_between = column.title, min(indexes) < column.index < max(indexes)
        is_coded = title.kind in ({"", "other"} if via else {""}) and column.mostly(re.compile(r"\w+_\w+").fullmatch)
        is_stage = column.may_name_tables and (title.says_table or (column.layer is not None and len(column.names) > 2))
        if column.may_name_tables and (title.is_relative or (title.role and title.has("one_of"))):
            yield f"{column} may hold more links; it was not read"
        elif (is_stage or is_coded) and not title.role and (is_between or via):
            yield f"{column} may be a stage of the load; it was not read"
    fields = [c for c in header.columns if c.title.kind == "field" and c.values]
    bands = {c.band for c in fields if all(end.band not in ("", c.band) for end in ends) and not result.table.labels}
    layers = {c.text for c in fields if c.layer is not None and not c.title.role and not ends and len(fields) > 2}
    for text in sorted((bands | layers) - {""}):
        yield f'"{text}" has columns and may be a stage of the load; it was not read'
    for column in (header.at(end.index + 1) for end in ends):  # A list may run on to the right of its title.
        if header.rows and not column.text and column.names and column.may_name_tables and column.mostly(is_code):
            yield f"column {column} has no header and may hold more names; it was not read"


def _direction(result: Result) -> Iterator[str]:
    table = result.table
    if reason := direction_in_doubt(table.header, table.ends):
        yield reason
    if table.layout.via and (bands := [c.band for c in table.ends if c.band and not c.title.role and c.layer is None]):
        yield f'"{bands[0]}" was read as a layer, by its place; the layout in check_lineage confirms that'
    rows, first = table.sheet.rows, table.rows.start
    for number in (n for n in table.rows[1:5000] if not any(rows[n - 1]) and len(table.ends) > 1):
        roles = {title_of(cell_at(rows[number], end.index)).role for end in table.ends}
        if roles >= {SOURCE, TARGET} and number + 1 not in result.nameless:
            yield f"row {number + 1} was read as a link. If it is a header, give it the titles of row {first}"
    # In a tree of dependencies the parent is the mart, and in a graph tool the source is.
    layer = cache(lambda name: layer_of(re.split("[_.]", name)[0]))
    ranks = [(link, layer(link.source), layer(link.target)) for link in result.links[:500]]
    steps = [(link, end - start) for link, start, end in ranks if start is not None and end is not None]
    backward = [link for link, step in steps if step < 0]
    if len(backward) > 2 * sum(step > 0 for _, step in steps) + 1:
        yield f"links such as {' -> '.join(backward[0][:2])} may be reversed; set source and target in bearings.yaml"


def _systems(result: Result) -> Iterator[str]:
    """In a list of tables, a bare Source is often the system that each comes from."""
    if len(result.table.ends) == 2:
        source, target = result.table.ends
        is_bare = source.title.is_sure and not source.title.kind and not source.title.is_relative
        are_few = 2 * len(source.names) <= len(source.values) and not source.mostly(is_code)
        if is_bare and are_few and not target.title.role and source.names.isdisjoint(target.names):
            yield f"{source} was read as tables, though it may name systems"


def _labels(result: Result) -> Iterator[str]:
    header, name = result.table.header, result.table.sheet.name
    if (label := header.labels.get(SOURCE)) and label.says_table and result.table.labels:
        sources = {key_of(link.source).rpartition(".")[2] for link in result.links}
        if unused := [n for n in entry_of(label.name).names if key_of(n).rpartition(".")[2] not in sources]:
            yield f"row {label.rows[0] + 1} names the source {listed(unused, 3, 200)}, which is in no link"
    if Label(tidy(name)) in result.table.labels:
        above = " ".join(cell for row in header.sheet.rows[: header.rows.start] for cell in row).lower()
        names_another = re.search(r"\w_\w", above) and name.lower() not in above
        if len(name) == _LONGEST_SHEET_NAME or names_another or re.match(r"\d+[.)]", name):
            yield "the sheet's name was taken for the target. If it is not, write `Target table: NAME` above the header"


def _false_loop(result: Result) -> list[str]:
    same = _same_names(result)
    loops = {key_of(link.source) for link in result.links if key_of(link.source) == key_of(link.target)} if same else ()
    return [f"row {number}: {text}" for key, (number, text) in same.items() if key in loops][:1]


def _same_names(result: Result) -> dict[str, tuple[int, str]]:
    """Tables of one name in different databases have become one. For each, a row that shows it, and the finding."""
    homes: dict[str, str] = {}
    found: dict[str, tuple[int, str]] = {}
    for side in result.sides:
        kinds = {"database", "system"} if side.end.table_schema else {"database", "system", "schema"}
        own = (c for c in result.table.header.columns if c.title.role == side.role and c not in result.table.ends)
        column = next((c for c in own if c.values and (c.title.kind in kinds or "dataset" in c.text.lower())), None)
        for row, entry in zip(result.table.rows, side.entries, strict=True) if column else ():
            if column and entry.names and (home := tidy(cell_at(result.table.sheet.rows[row], column.index))):
                first = homes.setdefault(key := entry.names[0].casefold(), home)
                if first.casefold() != home.casefold():
                    text = f"{entry.names[0]} is in both {first} and {home}, and was read as one table"
                    found.setdefault(key, (row + 1, text))
    return found
