"""Finds the table whose columns bearings.yaml names."""

from collections.abc import Sequence

from bearings.errors import UserError
from bearings.names import key_of
from bearings.settings.lineage import End, LineageSource
from bearings.wording import listed
from bearings_graph.sheet.cells import is_code
from bearings_graph.sheet.ends import Ambiguous, Stage, columns_of, likeliest
from bearings_graph.sheet.header import Column, Header, Label, best, filled_rows, header_at, possible_headers
from bearings_graph.sheet.layout import Table, table_of
from bearings_graph.sheet.titles import SOURCE, TARGET, title_of
from bearings_tables import Sheet


def pinned_tables(sheet: Sheet, settings: LineageSource) -> list[Table]:
    """One at most. The header is the row that has the named titles. Letters fit any row, so they need header words."""
    keys = {key_of(text) for text in named_columns(settings) if len(text) > 1}
    for header in possible_headers(sheet, settings, keys):
        ends = columns_of(stages := _stages(header, settings))
        is_named = any(keys & {key_of(end.text), key_of(end.band), key_of(end.full_text)} for end in ends)
        has_titles = all(end.title.is_all_known or (end.title.role and end.title.says_table) for end in ends)
        if stages and (settings.header_row or is_named or (has_titles and _differ(ends) and not header.is_form)):
            return [table_of(header, stages, settings)]
    if settings.header_row:
        return []
    if settings.first_row:
        header = Header(sheet, range(settings.first_row - 1, settings.first_row - 1))
        return [table_of(header, stages, settings)] if (stages := _stages(header, settings)) else []
    # The first row with every end is a header in words that we do not know, or is the first link.
    for number in filled_rows(sheet):
        ends = columns_of(stages := _stages(header := header_at(sheet, number), settings))
        if stages and _differ(ends):
            as_link = settings.model_copy(update={"first_row": number + 1})
            return pinned_tables(sheet, as_link) if holds_names(ends) else [table_of(header, stages, settings)]
    return []


def fitting(tables: list[Table], settings: LineageSource) -> list[Table]:
    """Column letters fit any sheet, a cover too."""
    keys = set(map(key_of, named_columns(settings)))
    titled = [table for table in tables if any(end.title.role or key_of(end.text) in keys for end in table.ends)]
    if keys and not titled and len({tuple(end.text for end in table.ends) for table in tables}) > 1:
        raise UserError(
            f"The columns in bearings.yaml are filled on several sheets of {settings.path.name}: "
            f"{listed([table.sheet.name for table in tables])}. Give each sheet of links an entry with its `sheet`."
        )
    return titled if keys and titled else tables


def named_columns(settings: LineageSource) -> list[str]:
    ends = map(End.of, (*settings.source, *settings.via, *settings.target))
    return [end.table or end.column for end in ends if end.table or end.column]


def holds_names(columns: Sequence[Column]) -> bool:
    """Whether the supposed titles are names like those under them."""
    below = {name for column in columns for name in column.names}
    texts = [column.text for column in columns if not column.title.is_all_known]
    return (len(texts) == len(columns) and all(map(is_code, texts))) or any(key_of(text) in below for text in texts)


def _differ(ends: Sequence[Column]) -> bool:
    return len({end.full_text for end in ends} - {""}) == len(ends)


def _stages(header: Header, settings: LineageSource) -> list[Stage]:
    """Nothing, if the header lacks a column. An end that the settings leave out is the likeliest of the rest."""
    given = [(SOURCE, settings.source), *(("", (end,)) for end in settings.via), (TARGET, settings.target)]
    found = [[_end(header, end, role) for end in ends] for role, ends in given]
    if any(None in stage for stage in found):
        return []
    stages: list[Stage] = [list(filter(None, stage)) for stage in found]
    taken = columns_of(stages)
    if len({column.index for column in taken}) < len(taken):
        raise UserError(f"In bearings.yaml, two ends of the links are the same column of {header.sheet.place}.")
    spare = [column for column in header.columns if column not in taken]
    if any(end.title.kind == "field" and not end.title.has("field") for end in taken):
        for column in spare:  # The settings say that a bare Source holds tables, so a bare Target does too.
            column.title = title_of(column.full_text)
    for place, role in ((0, SOURCE), (-1, TARGET)):
        if not stages[place]:
            tables = likeliest(spare, role) or best(c for c in spare if not c.title.role and c.title.says_table)
            if len(tables) > 1:
                raise Ambiguous(header, f"several columns could be the {role}")
            stages[place] = [header.labels[role]] if not tables and role in header.labels else tables
    return stages if all(stages) else []


def _end(header: Header, setting: str | End, role: str) -> Column | Label | None:
    end = End.of(setting)
    if end.name:
        return Label(end.name) if not end.column or header.find(end.column) else None
    found = header.find(end.table)
    found = [column for column in found if column.title.role == role] or found
    if len(found) > 1:
        raise Ambiguous(header, f"several columns are called '{end.table}'")
    return found[0] if found else None
