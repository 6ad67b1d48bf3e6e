"""Searches a sheet's XML as bytes, which takes a small part of the time that parsing it would."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from bearings_tables.model import Position, Span, position_of
from bearings_tables.package import Package

_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_FILLED = re.compile(rb"""r=["']([A-Z]{1,3})\d+["'][^>]*(?<!/)>""")
_MERGED = re.compile(rb"""<mergeCell\s[^>]*?ref=["']([A-Z]+\d+):([A-Z]+\d+)""")
_ERROR = re.compile(rb"""t=["']e["'][^>]*>(?:<f\b[^>]*/>|<f\b[^>]*>[^<]*</f>|\s)*<v>([^<]*)""")
# Some libraries store 0 for a formula that they have not computed, and Excel does for a reference to a blank cell.
_NO_VALUE = re.compile(rb"<f\b[^>]*(?:/>|>[^<]*</f>)\s*(?:<v\s*/>|<v>0?</v>)?\s*</c>")
_STRIKE = re.compile(rb"""<strike\s*(?:val=["'](?:1|true)["']\s*)?/?>""")
_STYLE = re.compile(rb"""\ss=["'](\d+)["'][^>]*(?<!/)>""")
_SHARED_STRING = re.compile(rb"""t=["']s["'][^>]*>\s*<v>(\d+)""")
_CELL = re.compile(rb"""<c\s(?:[^>]*\s)?r=["']([A-Z]+\d+)[^>]*>""")


class Styles:
    """The few styles and shared strings whose look changes what a cell means, by their numbers."""

    def __init__(self, package: Package) -> None:
        styles = package.xml("xl/styles.xml")
        fonts = {str(n) for n, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
        zeros = {
            form.get("numFmtId"): len(code)
            for form in styles.iterfind("{*}numFmts/{*}numFmt")
            if re.fullmatch("00+", code := form.get("formatCode", ""))
        }
        formats = list(enumerate(styles.iterfind("{*}cellXfs/{*}xf")))
        self.struck = {number for number, style in formats if style.get("fontId") in fonts}
        self.digits = {number: digits for number, style in formats if (digits := zeros.get(style.get("numFmtId")))}
        strings = package.read("xl/sharedStrings.xml")
        items = ElementTree.fromstring(strings) if b"strike" in strings else ()
        self.struck_strings = {number for number, item in enumerate(items) if _is_struck(item)}


def _is_struck(element: ElementTree.Element) -> bool:
    return any(strike.get("val", "1") in {"1", "true"} for strike in element.iterfind(".//{*}strike"))


class Scan:
    def __init__(self, xml: IO[bytes], styles: Styles) -> None:
        self.height = self.width = self.filled = 0
        self.merged: list[Span] = []
        self.faults: dict[Position, str] = {}
        self.struck: set[Position] = set()
        self.padded: dict[Position, int] = {}  # How many digits the cell's format shows.
        for chunk in _whole_rows(xml):
            self._measure(chunk)
            self._find_faults(chunk)
            self._find_styled(chunk, styles)
            for first, last in _MERGED.findall(chunk):
                self.merged.append(Span(*position_of(first.decode()), *position_of(last.decode())))

    def _measure(self, chunk: bytes) -> None:
        """The sheet's own <dimension> is often wrong, and counts cells that have only a style."""
        if columns := _FILLED.findall(chunk):
            self.filled += len(columns)
            self.width = max(self.width, *(position_of(column.decode())[1] + 1 for column in set(columns)))
            last = _CELL.search(chunk, max(chunk.rfind(b"<row", 0, chunk.rfind(b"</c>")), 0))
            self.height = max(self.height, position_of(last[1].decode())[0] + 1 if last else 0)

    def _find_faults(self, chunk: bytes) -> None:
        for found, position, tag in _cells_with(_NO_VALUE, chunk):
            is_empty_text = b'"str"' in tag and b"<v" in found[0]
            if not is_empty_text:
                self.faults[position] = "a formula with no value"
        for found, position, _ in _cells_with(_ERROR, chunk):
            self.faults[position] = f"the error {found[1].decode(errors='replace')}"

    def _find_styled(self, chunk: bytes, styles: Styles) -> None:
        self.struck.update(position for _, position, _ in _cells_with(_STRIKE, chunk))
        if styles.struck_strings:
            for found, position, _ in _cells_with(_SHARED_STRING, chunk):
                if int(found[1]) in styles.struck_strings:
                    self.struck.add(position)
        if styles.struck or styles.digits:
            for found, position, tag in _cells_with(_STYLE, chunk):
                if int(found[1]) in styles.struck:
                    self.struck.add(position)
                if int(found[1]) in styles.digits and (b" t=" not in tag or b' t="n"' in tag):
                    self.padded[position] = styles.digits[int(found[1])]


def _cells_with(pattern: re.Pattern[bytes], chunk: bytes) -> Iterator[tuple[re.Match[bytes], Position, bytes]]:
    """Each match that lies in a cell, with that cell's position and start tag."""
    for found in pattern.finditer(chunk):
        start = chunk.rfind(b"<c ", 0, found.start() + 1)
        cell = _CELL.match(chunk, start) if start >= 0 else None
        if cell and chunk.find(b"<row", start, found.start()) < 0:
            yield found, position_of(cell[1].decode()), cell[0]


def _whole_rows(xml: IO[bytes]) -> Iterator[bytes]:
    """The XML in pieces that end with a row, and without the namespace prefix that some writers use."""
    rest = xml.read(4096)
    prefix = found[1] if (found := _PREFIX.search(rest)) else b""
    while rest:
        more = xml.read(2**20)
        text = rest + more
        end = text.rfind(b"</" + prefix + b"row>") if more else len(text)
        chunk, rest = text[: max(end, 0)], text[max(end, 0) :]
        yield chunk.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</") if prefix else chunk
