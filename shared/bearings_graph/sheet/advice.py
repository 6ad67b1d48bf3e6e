"""What to say when a sheet cannot be read: what it has, and the lines for bearings.yaml.

The lines never guess a column, since a guess that is pasted into the settings is never doubted again.
"""

from collections.abc import Sequence
from itertools import groupby

from bearings.settings.lineage import End, LineageSource
from bearings.wording import listed
from bearings_graph.sheet.cells import texts_of
from bearings_graph.sheet.ends import Ambiguous, likeliest
from bearings_graph.sheet.header import Header, filled_rows, header_from
from bearings_graph.sheet.layout import yaml_of
from bearings_graph.sheet.pinned import holds_names, named_columns
from bearings_graph.sheet.titles import SOURCE, TARGET
from bearings_tables import Sheet, Workbook

_SHEETS_SHOWN = 6


def ambiguous(problem: Ambiguous, settings: LineageSource) -> str:
    header = problem.header
    how = _how_to_name(header, settings)
    return f"{header.sheet.place}, row {header.rows.stop}: {problem}. It has: {_columns(header)}.\n{how}"


def not_found(book: Workbook, sheets: Sequence[Sheet], settings: LineageSource) -> str:
    headers = [header for sheet in sheets if (header := _likeliest_header(sheet, settings))]
    hidden = [sheet.name for sheet in book.sheets if sheet.hidden and sheet not in sheets]
    skipped = [f"Hidden sheets are read only if `sheet` names one: {listed(hidden)}."] if hidden else []
    if not headers:
        where = f"has no row {settings.header_row}" if any(map(filled_rows, sheets)) else "is empty"
        return " ".join([f"{sheets[0].place if len(sheets) == 1 else book.file} {where}.", *skipped])
    wanted = [f"'{text}'" for text in named_columns(settings)]
    lines = [
        f"Found no table with the columns {' and '.join(wanted)} in {book.file}."
        if wanted
        else f"Found no table of links in {book.file}: no header has a column of source tables and one of targets.",
        *(f"{each.sheet.place}, row {each.rows.stop} has: {_columns(each)}." for each in headers[:_SHEETS_SHOWN]),
    ]
    header = max(headers, key=lambda each: (sum(bool(c.title.role) for c in each.columns), len(each.sheet.rows)))
    if book.assumed_encoding:
        lines.append(f"It was read as {book.assumed_encoding}; if that looks wrong, set `encoding`.")
    if not header.sheet.name and len(header.columns) == 1:
        lines.append("It has one column; if its cells are divided by another sign, set `separator`.")
    return "\n".join([*lines, *skipped, _how_to_name(header, settings)])


def _likeliest_header(sheet: Sheet, settings: LineageSource) -> Header | None:
    """The row that the settings name; else the first wide row of the longest run of filled ones."""
    if settings.header_row:
        return header_from(sheet, settings.header_row - 1) if settings.header_row <= len(sheet.rows) else None
    widths = [(number, len(texts_of(sheet.rows[number]))) for number in filled_rows(sheet)[:60]]
    runs = [[pair for _, pair in run] for _, run in groupby(enumerate(widths), lambda each: each[1][0] - each[0])]
    run = max(runs, key=lambda run: sum(width for _, width in run), default=[])
    return next((header_from(sheet, n) for n, width in run if 3 * width >= 2 * max(w for _, w in run)), None)


def _columns(header: Header) -> str:
    return listed(list(map(str, header.columns)), 30, 700) or "nothing"


def _how_to_name(header: Header, settings: LineageSource) -> str:
    def end(role: str) -> tuple[str | End]:
        fields = [c for c in header.columns if c.title.role == role and c.title.kind == "field"]
        if len(fields) == 1 and not likeliest(header.columns, role):
            return (End(name="TABLE", column=header.setting_for(fields[0])),)
        return ("COLUMN",)

    row = {"first_row": header.rows.start + 1} if holds_names(header.columns) else {"header_row": header.rows.stop}
    if not header.rows.start and not any(column.title.meanings - {"unknown"} for column in header.columns):
        row = {}  # It may be the first link.
    ends = {SOURCE: end(SOURCE), TARGET: end(TARGET)}
    layout = settings.model_copy(update={"sheet": header.sheet.name, "header_row": None} | row | ends)
    how = (
        "If it has a row for each link, name the columns in bearings.yaml, by header or by letter. Data flows from "
        "source to target; `source: [A, B]` names several, and `via: [C, D]` the layers between"
        if set(ends.values()) == {("COLUMN",)}
        else "Its rows seem to map columns. Write `Source table: NAME` or `Target table: NAME` above the header, "
        "or name the tables in bearings.yaml"
    )
    return "\n".join([f"{how}:", "lineage:", *yaml_of(layout)])
