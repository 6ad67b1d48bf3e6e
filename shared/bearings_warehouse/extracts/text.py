"""CSV, tab text and SAP's lists, streamed: an extract may be many times larger than memory."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from bearings.errors import UserError
from bearings.text import decode
from bearings_tables.sap_list import is_sap_list, sap_list_rows
from bearings_warehouse.extracts.model import (
    HEAD_ROWS,
    Copy,
    Extract,
    Row,
    TargetKind,
    copied,
    find_header,
    header_score,
)
from bearings_warehouse.scratch import Scratch

_BLOCK_CHARACTERS = 2**18
_LONGEST_CELL = 2**22
_SEPARATORS = "\t;,|"  # The first wins a tie.
_LINE_END = re.compile(r"\r\n?|\n")
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<table|<meta|mime-version:)", re.IGNORECASE)


def read_text(file: Path, target_kind: TargetKind, scratch: Scratch) -> Extract:
    encoding = _encoding(file)
    try:
        with file.open(encoding=encoding, newline="") as stream:
            blocks = _blocks(stream)
            first = next(blocks, "")
            if _MARKUP.match(first) or "\0" in first[:4]:
                raise UserError(
                    f"{file.name} is a web page, XML or other data that cannot be read (UTF-16 needs a BOM). "
                    "Export it as text, or save it as .xlsx in Excel."
                )
            read = _read_list if is_sap_list(first) else _read_delimited
            return read(file.name, first, blocks, target_kind, scratch)
    except UnicodeError:
        raise UserError(
            f"{file.name} begins as {encoding.removesuffix('-sig')} text, but is cut short or damaged further on. "
            "Export or copy it again."
        ) from None


def _encoding(file: Path) -> str:
    """The first whole lines that are not ASCII tell it, however far into the file they are."""
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK_CHARACTERS) + stream.readline(_BLOCK_CHARACTERS):
            if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                return "utf-16"
            if not block.isascii():
                lines = block.rpartition(b"\n")[0]
                decoded = decode(block if lines.isascii() else lines)
                return "utf-8-sig" if decoded.is_unicode else decoded.encoding
    return "utf-8"


def _blocks(stream: TextIO) -> Iterator[str]:
    """Pieces that end with a line, and not within quotes."""
    while block := stream.read(_BLOCK_CHARACTERS) + stream.readline():
        lines, room = [block], _LONGEST_CELL
        quotes = block.count('"') if '"' in block else 0  # Looking is many times quicker than counting.
        while quotes % 2 and room > 0 and (line := stream.readline()):
            lines.append(line)
            quotes += line.count('"')
            room -= len(line)
        yield "".join(lines).removesuffix("\x1a")  # The end-of-file mark that `copy` appends on Windows.


def _read_list(file: str, first: str, blocks: Iterator[str], target_kind: TargetKind, scratch: Scratch) -> Extract:
    lines = chain.from_iterable(io.StringIO(block, newline="") for block in chain([first], blocks))
    rows = (row for _, row in sap_list_rows(file, lines))
    header = find_header(file, [next(rows)], target_kind)
    return copied(file, header, ",", scratch, lambda copy: copy.add_rows(rows, may_be_short=False))


def _read_delimited(file: str, first: str, blocks: Iterator[str], target_kind: TargetKind, scratch: Scratch) -> Extract:
    def score(dialect: _Dialect) -> tuple[int, int]:
        return max((header_score(row, target_kind) for row in islice(dialect.rows(first), HEAD_ROWS)), default=(0, 0))

    quotes_all = first.startswith('"')
    dialect = max((_Dialect(separator, quotes_all) for separator in _SEPARATORS), key=score)
    first_rows = list(dialect.rows(first))
    header = find_header(file, first_rows[:HEAD_ROWS], target_kind)
    last = first

    def fill(copy: Copy) -> None:
        nonlocal last
        copy.add_rows(first_rows[header.number + 1 :], may_be_short=dialect.is_tab)
        for last in blocks:
            lines = last.replace("\r\n", "\n") if "\r" in last else last
            if rows := dialect.plain_rows(lines, header.cells):
                copy.add_lines(lines, rows)
            else:
                copy.add_rows(dialect.rows(last), may_be_short=dialect.is_tab)

    extract = copied(file, header, dialect.separator, scratch, fill)
    if last.endswith(("\n", "\r")):
        return extract
    *_, last_row = dialect.rows(last)
    if any(map(str.strip, last_row)) and (len(last_row) < len(header.cells) or dialect.ends_in_open_quote(last)):
        raise UserError(f"{file} is cut short: it ends in the middle of a row. Export or copy it again.")
    return replace(extract, doubt=f"{file} does not end with a line break, so it may be cut short.")


class _Dialect:
    """SAP writes quotes as they stand, and Excel doubles them. So a cell is quoted only if it is so from end to end."""

    def __init__(self, separator: str, quotes_all: bool) -> None:
        self.separator = separator
        self.is_tab = separator == "\t"  # SAP's tab text leaves out the blank cells at the end of a row.
        # There `"Alpha"` is a name in quotes, since nothing in it would have made Excel add them.
        needs_quotes = r'(?="|[^"]*(?:[\t\r\n,;]|""))' if self.is_tab and not quotes_all else ""
        inside = rf"[^{separator}\r\n]"
        opening, closing = rf'"(?<!{inside}"){needs_quotes}', rf'"(?!{inside})'
        self._quoted_in_line = re.compile(rf'{opening}(?:[^"\r\n]++|"")*+{closing}')
        self._opening = re.compile(opening)
        self._cell = re.compile(
            rf'(?:{opening}((?:[^"]++|"")*+){closing}|({inside}*+))({re.escape(separator)}|\r?\n|\r|\Z)'
        )

    def rows(self, block: str) -> Iterator[Row]:
        if not self._opening.search(block):
            yield from (line.split(self.separator) for line in _LINE_END.split(block))
            return
        row = []
        for quoted, plain, end in self._cell.findall(block):
            row.append(quoted.replace('""', '"') or plain)
            if end != self.separator:
                yield row
                row = []
                if not end:
                    return

    def plain_rows(self, lines: str, header: Row) -> int:
        """Their number if each is plainly one row of data, else 0. Most are, and need not be parsed in Python."""
        bare = "\n" + (self._quoted_in_line.sub("", lines) if '"' in lines else lines)
        rows, blank_row = bare.count("\n") - 1, self.separator * (len(header) - 1)
        is_plain = (
            bare.endswith("\n")
            and bare.count(self.separator) == rows * len(blank_row)
            and not any(part in bare for part in ('"', "\r", f"\n{blank_row}\n", self.separator.join(header)))
        )
        return rows if is_plain else 0

    def ends_in_open_quote(self, block: str) -> bool:
        *_, (_, plain, _) = (cell for cell in self._cell.findall(block) if any(cell))
        return bool(plain.startswith('"') and plain.count('"') % 2)
