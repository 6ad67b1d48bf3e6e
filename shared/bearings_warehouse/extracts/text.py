"""CSV, tab text and SAP's lists, streamed: an extract may be many times larger than memory."""

import codecs
import io
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from bearings.errors import UserError
from bearings.text import decode
from bearings.wording import counted
from bearings_tables.sap_list import is_sap_list, sap_list_rows
from bearings_warehouse.extracts.dialect import Dialect
from bearings_warehouse.extracts.model import (
    HEAD_ROWS,
    BlankRows,
    Copy,
    Extract,
    TargetKind,
    copied,
    find_header,
    header_score,
)
from bearings_warehouse.scratch import Scratch

_BLOCK_BYTES = 2**18
_LONGEST_CELL = 2**22
_SEPARATORS = "\t;,|"  # The first wins a tie.
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<table|<meta|mime-version:)", re.IGNORECASE)


def read_text(file: Path, target_kind: TargetKind, scratch: Scratch) -> Extract:
    encoding = _encoding(file)
    try:
        with closing(_blocks(file, encoding)) as blocks:
            first = next(blocks, b"").decode("utf-8-sig")
            if _MARKUP.match(first) or "\0" in first[:4]:
                raise UserError(
                    f"{file.name} is a web page, XML or other data that cannot be read (UTF-16 needs a BOM). "
                    "Export it as text, or save it as .xlsx in Excel."
                )
            read = _read_list if is_sap_list(first) else _read_delimited
            extract = read(file.name, first, blocks, target_kind, scratch)
    except UnicodeError:
        raise UserError(
            f"{file.name} begins as {encoding} text, but is cut short or damaged further on. Export or copy it again."
        ) from None
    return extract if encoding.startswith("utf") else _noted(extract, f"It is not Unicode, and was read as {encoding}")


def _noted(extract: Extract, note: str) -> Extract:
    return replace(extract, notes=[*extract.notes, note])


def _encoding(file: Path) -> str:
    """The first whole lines that are not ASCII tell it, however far into the file they are."""
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
            if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                return "utf-16"
            if not block.isascii():
                lines = block.rpartition(b"\n")[0]
                decoded = decode(block if lines.isascii() else lines)
                return "utf-8" if decoded.is_unicode else decoded.encoding
    return "utf-8"


def _blocks(file: Path, encoding: str) -> Generator[bytes, None, None]:
    """The text as UTF-8, in pieces that end with a line, and not within quotes."""
    decoder, rest = codecs.getincrementaldecoder(encoding)(), b""
    with file.open("rb") as stream:
        while data := stream.read(_BLOCK_BYTES):
            rest += data if encoding == "utf-8" else decoder.decode(data).encode()  # DuckDB checks UTF-8 itself.
            end = rest.rfind(b"\n") + 1 or rest.rfind(b"\r", 0, -1) + 1
            is_in_quotes = b'"' in rest and rest.count(b'"', 0, end) % 2 and len(rest) < _LONGEST_CELL
            if end and not is_in_quotes and len(data) == _BLOCK_BYTES:
                yield rest[:end]
                rest = rest[end:]
    decoder.decode(b"", final=True)
    if rest := rest.removesuffix(b"\x1a"):  # The end-of-file mark that `copy` appends on Windows.
        yield rest


def _read_list(file: str, first: str, blocks: Iterator[bytes], target_kind: TargetKind, scratch: Scratch) -> Extract:
    lines = chain.from_iterable(io.StringIO(text, newline="") for text in chain([first], map(bytes.decode, blocks)))
    totals: list[str] = []
    rows = (row for _, row in sap_list_rows(file, lines, padded=True, on_total=totals.append))
    headings = next(rows)
    header = find_header(file, [list(map(str.strip, headings))], target_kind)
    unpadders = list(map(_unpadder, headings))
    cells = ([unpad(cell) for unpad, cell in zip(unpadders, row, strict=True)] for row in rows)
    extract = copied(file, header, ",", scratch, lambda copy: copy.add_rows(cells))
    # A list has no leftovers: each of its blank rows is data.
    extract = replace(extract, blank_rows=BlankRows(certain=extract.blank_rows.certain + extract.blank_rows.possible))
    return _noted(extract, f"Skipped {counted(len(totals), 'line')} of totals") if totals else extract


def _unpadder(heading: str) -> Callable[[str], str]:
    """A heading is aligned as its column is. Spaces that begin a cell are its own, but for those of the alignment."""
    indent = len(heading) - len(heading.lstrip())
    if indent and not heading.endswith(" "):
        return str.strip
    return lambda cell: (cell[:indent].lstrip(" ") + cell[indent:]).rstrip(" ")


def _read_delimited(
    file: str, first: str, blocks: Iterator[bytes], target_kind: TargetKind, scratch: Scratch
) -> Extract:
    def score(dialect: Dialect) -> tuple[int, int]:
        return max(header_score(row, target_kind) for row in islice(dialect.rows(first), HEAD_ROWS))

    dialect = max((Dialect(separator, quotes_all=first.startswith('"')) for separator in _SEPARATORS), key=score)
    header = find_header(file, list(islice(dialect.rows(first), HEAD_ROWS)), target_kind)
    if dialect.is_tab and header.has_margin and not first.startswith('"'):  # SAP's own, in which nothing is quoted.
        dialect = Dialect("\t", quotes_none=True)
    layout = {"may_be_short": dialect.is_tab, "has_gaps": dialect.is_tab and header.has_margin}
    last = first.encode()

    def fill(copy: Copy) -> None:
        nonlocal last
        copy.add_rows(islice(dialect.rows(first), len(header.above) + 1, None), **layout)
        for last in blocks:
            lines = last.replace(b"\r\n", b"\n") if b"\r" in last else last
            if rows := dialect.count_plain_rows(lines, header.cells):
                copy.add_lines(lines, rows)
            else:
                copy.add_rows(dialect.rows(last.decode()), **layout)

    extract = copied(file, header, dialect.separator, scratch, fill)
    if last.endswith((b"\n", b"\r")):
        return extract
    if dialect.ends_within_a_row(last.decode(), len(header.cells)):
        raise UserError(f"{file} is cut short: it ends in the middle of a row. Export or copy it again.")
    return _noted(extract, "It does not end with a line break, so it may be cut short")
