"""Cuts delimited text into cells. The csv module would swallow the rows after a quote that SAP left as it stood."""

import re
from collections.abc import Iterator

from bearings_warehouse.extracts.model import Row

_LINE_END = re.compile(r"\r\n?|\n")


class Dialect:
    """SAP writes quotes as they stand, and Excel doubles them. So a cell is quoted only if it is so from end to end."""

    def __init__(self, separator: str, *, quotes_all: bool = False, quotes_none: bool = False) -> None:
        self.separator = separator
        self.is_tab = separator == "\t"  # SAP's tab text leaves out the blank cells at the end of a row.
        # There `"Alpha"` is a name in quotes, since nothing in it would have made Excel add them.
        needs_quotes = r'(?="|[^"]*(?:[\t\r\n,;]|""))' if self.is_tab and not quotes_all else ""
        if quotes_none:
            needs_quotes = "(?!)"
        inside = rf"[^{separator}\r\n]"
        opening, closing = rf'"(?<!{inside}"){needs_quotes}', rf'"(?!{inside})'
        quoted = rf'{opening}((?:[^"]++|"")*+){closing}'
        self._opening = re.compile(opening)
        self._cell = re.compile(rf"(?:{quoted}|({inside}*+))([{separator}]|\r\n?|\n|\Z)")
        self._quoted_in_line = re.compile(rf'{opening}(?:[^"\r\n]++|"")*+{closing}'.encode())

    def rows(self, text: str) -> Iterator[Row]:
        text = text.removesuffix("\n").removesuffix("\r")
        if not self._opening.search(text):
            yield from (line.split(self.separator) for line in _LINE_END.split(text))
            return
        row = []
        for quoted, plain, end in self._cell.findall(text):
            row.append(quoted.replace('""', '"') or plain)
            if end != self.separator:
                yield row
                row = []
            if not end:
                return

    def count_plain_rows(self, lines: bytes, header: Row) -> int:
        """Their number if each line is plainly a row of data, else 0. Most are, and need no parsing in Python."""
        bare = b"\n" + (self._quoted_in_line.sub(b"", lines) if b'"' in lines else lines)
        rows, blank_row = bare.count(b"\n") - 1, self.separator * (len(header) - 1)
        oddities = ('"', "\r", f"\n{blank_row}\n", self.separator.join(header))
        is_plain = (
            bare.endswith(b"\n")
            and bare.count(self.separator.encode()) == rows * len(blank_row)
            and not any(oddity.encode() in bare for oddity in oddities)
        )
        return rows if is_plain else 0

    def ends_within_a_row(self, text: str, width: int) -> bool:
        *_, row = self.rows(text)
        *_, (_, plain, _) = [("", "", ""), *filter(any, self._cell.findall(text))]
        is_quote_open = plain.startswith('"') and plain.count('"') % 2 == 1
        return any(map(str.strip, row)) and (len(row) < width or is_quote_open)
