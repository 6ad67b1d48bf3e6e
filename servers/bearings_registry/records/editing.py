"""Changes a record by splicing its text, so that comments, order, line endings and encoding stay."""

import re
from collections.abc import Mapping, Sequence

import yaml

from bearings import yaml_text
from bearings.errors import UserError
from bearings.text import decode
from bearings_registry.limits import RECORD_BYTES
from bearings_registry.records.record import CORE_KEYS, Record, canonical_key, parse

_NEEDS_ESCAPE = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]')
_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_PLAIN_KEY = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z_][a-z0-9_]*", re.IGNORECASE)
_LINE_END = re.compile(r"[\r\n]|\Z")


def new_record(name: str) -> bytes:
    return f"object: {_quoted(name)}\n".encode()


def edited(file: str, content: bytes, values: Mapping[str, str], notes: Sequence[str]) -> bytes:
    """Set values (an empty one clears its key) and append notes. The result is read back before it is trusted."""
    before = parse(content)
    text, encoding = decode(content)
    byte_order_mark = content[: len(content) - len(text.encode(encoding, "replace"))]
    try:
        for key, value in values.items():
            text = _Document(text).with_value(key, value)
        for note in notes:
            text = _Document(text).with_note(note)
        # What a legacy code page lacks becomes \uXXXX, which YAML reads back inside double quotes.
        result = byte_order_mark + text.encode(encoding, "backslashreplace")
        if len(result) > RECORD_BYTES:
            raise UserError(
                f"{file} would pass the limit of {RECORD_BYTES // 2**20} MB. Move its old notes out by hand."
            )
        if _says(parse(result), before, values, notes):
            return result
    except yaml_text.YamlError:
        pass
    raise UserError(
        f"{file} is laid out in a way that cannot be changed safely (an anchor or an alias, say), "
        "so nothing was written. Rewrite that part by hand as plain `key: value` lines, with notes as a list."
    )


def _says(after: Record, before: Record, values: Mapping[str, str], notes: Sequence[str]) -> bool:
    expected = {key: value for key, value in {**before.values, **values}.items() if value}
    return (after.name, after.values, after.notes) == (before.name, expected, (*before.notes, *notes))


class _Document:
    """A record's text with the places of its keys. Each method returns the text after one edit."""

    def __init__(self, text: str) -> None:
        root = yaml_text.compose(text)
        assert isinstance(root, yaml.MappingNode)
        self._text = text
        self._entries: dict[str, tuple[yaml.Node, yaml.Node]] = {canonical_key(k.value): (k, v) for k, v in root.value}
        self._in_braces = bool(root.flow_style)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._indent = " " * root.value[0][0].start_mark.column

    def with_value(self, key: str, value: str) -> str:
        if key not in self._entries:
            # A new key goes above the notes, which grow.
            keys = list(self._entries)
            above = keys[: keys.index("notes")] if "notes" in keys[1:] else keys
            return self._with_entry(key, _quoted(value), after=above[-1]) if value else self._text
        if value or key in CORE_KEYS or self._in_braces:
            return self._with_replaced(key, _quoted(value))
        return self._without(key)

    def with_note(self, note: str) -> str:
        if "notes" not in self._entries:
            return _Document(self._with_entry("notes", "[]", after=list(self._entries)[-1])).with_note(note)
        node = self._entries["notes"][1]
        if isinstance(node, yaml.SequenceNode) and node.value:
            end = self._end(node.value[-1])
            if node.flow_style:
                return self._spliced(end, end, f", {_quoted(note)}")
            return self._with_line(end, f"{' ' * node.start_mark.column}- {_quoted(note)}")
        if isinstance(node, yaml.MappingNode) and not node.flow_style:
            text = self._text
            for key, _ in reversed(node.value):
                text = f"{text[: key.start_mark.index]}- {text[key.start_mark.index :]}"
            return _Document(text).with_note(note)
        # Nothing yet, or one note that was not written as a list.
        items = [_quoted(each) for each in (*parse(self._text.encode()).notes, note)]
        if self._in_braces:
            return self._with_replaced("notes", f"[{', '.join(items)}]")
        emptied = _Document(self._with_replaced("notes", ""))
        lines = self._newline.join(f"{self._indent}  - {item}" for item in items)
        return emptied._with_line(emptied._entries["notes"][0].end_mark.index, lines)

    def _with_entry(self, key: str, value: str, after: str) -> str:
        end = self._end(self._entries[after][1])
        if self._in_braces:
            return self._spliced(end, end, f", {_quoted(key)}: {value}")
        return self._with_line(end, f"{self._indent}{key if _PLAIN_KEY.fullmatch(key) else _quoted(key)}: {value}")

    def _with_replaced(self, key: str, value: str) -> str:
        key_node, node = self._entries[key]
        colon = self._text.index(":", key_node.end_mark.index) + 1
        start, end = node.start_mark.index, self._end(node)
        if value and colon < start < end and not isinstance(node, yaml.CollectionNode):
            return self._spliced(start, end, value)
        return self._spliced(colon, max(colon, end), f" {value}".rstrip())

    def _without(self, key: str) -> str:
        key_node, node = self._entries[key]
        start, end = key_node.start_mark.index, self._end(node)
        line_end = self._line_end(end)
        if comment := self._text[end:line_end].strip():
            return self._spliced(start, line_end, comment)
        start -= len(self._indent)
        if line_end == len(self._text):
            return self._text[:start]
        return self._spliced(start, line_end + (2 if self._text.startswith("\r\n", line_end) else 1), "")

    def _with_line(self, after: int, line: str) -> str:
        end = self._line_end(after)
        return self._spliced(end, end, self._newline + line)

    def _spliced(self, start: int, end: int, replacement: str) -> str:
        return self._text[:start] + replacement + self._text[end:]

    def _end(self, node: yaml.Node) -> int:
        """Just past a value's last character. A block's own mark lies beyond the comments and blank lines below it."""
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            last = node.value[-1]
            return self._end(last[1] if isinstance(node, yaml.MappingNode) else last)
        return len(self._text[: node.end_mark.index].rstrip())

    def _line_end(self, index: int) -> int:
        found = _LINE_END.search(self._text, index)
        assert found
        return found.start()


def _quoted(text: str) -> str:
    """Always in double quotes, so that every YAML reader takes it as text."""
    return '"' + _NEEDS_ESCAPE.sub(lambda sign: _SHORT_ESCAPES.get(sign[0], f"\\u{ord(sign[0]):04x}"), text) + '"'
