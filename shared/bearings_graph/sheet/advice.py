"""What to say when the table cannot be found: the candidate columns, and the lines for bearings.yaml."""

import json
import re
from collections.abc import Sequence

from bearings.names import key_of
from bearings.settings.lineage import LineageSource
from bearings.wording import listed
from bearings_graph.sheet.cells import texts_of
from bearings_graph.sheet.columns import Column, columns_at
from bearings_graph.sheet.finding import Undecided, filled_rows, header_under
from bearings_graph.sheet.headings import heading_of
from bearings_graph.sheet.named import holds_names
from bearings_tables import Sheet, Workbook

_SHEETS_SHOWN = 6


def undecided(problem: Undecided, settings: LineageSource) -> str:
    choice = problem.choice
    source = choice.sources[0]
    target = next((column for column in choice.targets if column is not source), None)
    columns = columns_at(problem.sheet.rows, problem.header)
    ends = _setting(source, columns), _setting(target, columns) if target else "COLUMN"
    return (
        f"{problem.sheet.place}, row {problem.header + 1}: {choice}. "
        f"For the source: {_columns(choice.sources)}. For the target: {_columns(choice.targets)}. "
        f"Say which in bearings.yaml, for example:\n{_entry(settings, problem.sheet, problem.header + 1, *ends)}"
    )


def not_found(book: Workbook, sheets: Sequence[Sheet], settings: LineageSource) -> str:
    filled = [(sheet, header) for sheet in sheets if (header := _likeliest_header(sheet, settings)) is not None]
    hidden = [sheet.name for sheet in book.sheets if sheet.hidden and sheet not in sheets]
    skipped = [f"Hidden sheets are read only if `sheet` names one: {listed(hidden)}."] if hidden else []
    if not filled:
        where = f"has no row {settings.header_row}" if any(any(map(any, s.rows)) for s in sheets) else "is empty"
        return " ".join([f"{sheets[0].place if len(sheets) == 1 else book.file} {where}.", *skipped])
    wanted = [f"{role} '{text}'" for role, text in (("source", settings.source), ("target", settings.target)) if text]
    lines = [
        f"Found no table with {' and '.join(wanted)} in {book.file}."
        if wanted
        else f"Found no table of links in {book.file}: no header has a source column and a target column."
    ]
    for sheet, header in filled[:_SHEETS_SHOWN]:
        lines.append(f"{sheet.place}, row {header + 1} has: {_columns(columns_at(sheet.rows, header))}.")
    if book.assumed_encoding:
        lines.append(f"It was read as {book.assumed_encoding}; if that looks wrong, set `encoding`.")
    sheet, header = max(filled, key=lambda found: _header_words(*found))
    columns = columns_at(sheet.rows, header)
    if not sheet.name and len(columns) == 1:
        lines.append("It has one column; if its cells are divided by another sign, set `separator`.")
    header_row = None if holds_names(columns) else header + 1
    lines += [
        *skipped,
        "If it has a row for each link, name the columns in bearings.yaml, by header or by letter "
        "(data flows from source to target):",
        _entry(settings, sheet, header_row, "COLUMN", "COLUMN"),
    ]
    return "\n".join(lines)


def which_sheet(sheets: Sequence[Sheet], settings: LineageSource) -> str:
    return (
        f"Columns {settings.source} and {settings.target} are filled on several sheets of {sheets[0].file}: "
        f"{listed([sheet.name for sheet in sheets])}. Give bearings.yaml an entry for each sheet of links:\n"
        + _entry(settings, sheets[0], None, settings.source, settings.target)
    )


def _likeliest_header(sheet: Sheet, settings: LineageSource) -> int | None:
    if settings.header_row:
        return settings.header_row - 1 if settings.header_row <= len(sheet.rows) else None
    numbers = filled_rows(sheet.rows)[:30]
    widths = {number: len(texts_of(sheet.rows[number])) for number in numbers}
    wide = [number for number, width in widths.items() if 3 * width >= 2 * max(widths.values())]
    return header_under(sheet.rows, wide[0])[0] if wide else None


def _header_words(sheet: Sheet, header: int) -> tuple[int, int]:
    return sum(bool(heading_of(cell).role) for cell in sheet.rows[header]), len(sheet.rows)


def _columns(columns: Sequence[Column]) -> str:
    return listed(list(map(str, columns)), 30, 700) or "nothing"


def _setting(column: Column, columns: Sequence[Column]) -> str:
    is_unique = sum(key_of(other.title) == key_of(column.title) for other in columns) == 1
    return column.title if is_unique else column.letter


def _entry(settings: LineageSource, sheet: Sheet, header_row: int | None, source: str, target: str) -> str:
    keys = {"path": settings.path.as_posix(), "sheet": sheet.name, "header_row": header_row}
    lines = [
        f"{key}: {_scalar(str(value))}" for key, value in (keys | {"source": source, "target": target}).items() if value
    ]
    return "lineage:\n  - " + "\n    ".join(lines)


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[\w/](?:[\w/. -]*\w)?", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)
