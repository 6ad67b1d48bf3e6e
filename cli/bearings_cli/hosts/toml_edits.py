"""Changes one value in TOML text, and leaves the rest as it was.

To tomlkit, a comment above a header is the end of the table before it: it would be deleted with that table, or parted
from its header by a new key. So the text is cut into tables and the gaps between them, and tomlkit edits one table.
"""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

_GAP = re.compile(r"^(?:[ \t]*(?:#.*)?\r?\n)*+(?=[ \t]*\[|\Z)", re.MULTILINE)
_LAST_BLANK_LINE = re.compile(r"^\n\Z", re.MULTILINE)


@dataclass
class _Table:
    text: str
    gap: str  # The blank lines and comments that follow it.

    @property
    def header(self) -> list[str]:
        first_line = self.text.lstrip().partition("\n")[0].rstrip()
        keys, nested = [], load(first_line) if first_line.startswith("[") else {}
        while isinstance(nested, dict) and nested:
            [(key, nested)] = nested.items()
            keys.append(key)
        return keys

    def opened_at(self, path: Sequence[str]) -> tuple[tomlkit.TOMLDocument, Any]:
        """The table as a document to edit, and the value at a path in it, or None."""
        document = tomlkit.parse(self.text)
        value: Any = document
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return document, value


def load(text: str) -> Any:
    """Raises ValueError, which names the line."""
    return tomllib.loads(text)


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """Set a value. A new table goes to the end of the text, unless it belongs in an inline one."""
    tables, (*above, key) = _tables(text), path
    for table in tables:
        document, holder = table.opened_at(above)
        if holder is None or len(table.header) > len(above):
            continue
        if isinstance(holder, InlineTable) or not isinstance(value, dict):
            holder[key] = value
            table.text = document.as_string()
            return _joined(tables)
    for outer in reversed(path):
        value = {outer: value}
    return (_ended(text) + "\n" if text.strip() else "") + tomlkit.dumps(value)


def without(text: str, path: Sequence[str]) -> str:
    """Remove a table and those inside it, however they are written."""
    tables, (*above, key) = _tables(text), path
    for number, table in enumerate(tables):
        document, holder = table.opened_at(above)
        if table.header[: len(path)] == list(path):
            table.text = ""
            tables[number - 1].gap = _LAST_BLANK_LINE.sub("", tables[number - 1].gap)
        elif isinstance(holder, dict) and key in holder:
            del holder[key]
            table.text = document.as_string()
    return _joined(tables).lstrip("\n")


def _tables(text: str) -> list[_Table]:
    """The keys before any header, then each table."""
    tables: list[_Table] = []
    text, start = _ended(text), 0
    for gap in _GAP.finditer(text):
        if (gap.start() > start or not tables) and _is_whole(piece := text[start : gap.start()]):
            tables.append(_Table(piece, gap[0]))
            start = gap.end()
    return tables


def _is_whole(piece: str) -> bool:
    """False where a line that looked like a header is inside a long string or a list."""
    try:
        load(piece)
    except ValueError:
        return False
    return True


def _joined(tables: Sequence[_Table]) -> str:
    return "".join(table.text + table.gap for table in tables)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
