"""Changes one value in JSON or JSONC text, and leaves every other character where it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

# Strings are matched only to be stepped over: `//` in a URL starts no comment.
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*(?s:.*?)\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{,]\s*,|(,)(?=\s*[\]}}])")
_NEXT_TOKEN = re.compile(r"[^\s:,]")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int
    comma: int | None


class _Object(NamedTuple):
    opening: int
    members: list[_Member]
    closing: int

    def find(self, key: str) -> _Member | None:
        """Of a key that is there twice, the one that counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def load(text: str) -> Any:
    """Allows comments and trailing commas. Raises ValueError, which names the line."""
    return load_strict(_blanked(_TRAILING_COMMA, _blanked(_COMMENT, text)))


def load_strict(text: str) -> Any:
    return json.loads(text) if text.strip() else {}


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """Set a value, making the objects above it where they are missing."""
    if not _blanked(_COMMENT, text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    holder, (key, *below) = _deepest_object(text, path)
    for inner in reversed(below):
        value = {inner: value}
    step = found[1] if (found := _INDENT.search(text)) else "  "
    if member := holder.find(key):
        return text[: member.value_start] + _rendered(value, _indent_at(text, member.start), step) + text[member.end :]
    return _with_member(text, holder, key, value, step)


def without(text: str, path: Sequence[str]) -> str:
    """Remove a member of an object, with its comma and its line."""
    while True:
        holder, (key, *below) = _deepest_object(text, path)
        member = holder.find(key)
        if below or not member:
            return text
        if member.comma is not None:
            text = _cut(text, member.comma, member.comma + 1)
        before = text[: member.start].rstrip(" \t")
        rest_of_line = text[member.end :].partition("\n")[0]
        text = _cut(text, len(before) if rest_of_line.strip() else len(before.removesuffix("\n")), member.end)
        if len(holder.members) == 1:
            text = text[: holder.opening] + re.sub(r"\A\{\s+\}", "{}", text[holder.opening :])
        elif member.comma is None and (comma := holder.members[-2].comma):
            text = _cut(text, comma, comma + 1)


def _with_member(text: str, holder: _Object, key: str, value: Any, step: str) -> str:
    outer, last = _indent_at(text, holder.opening), holder.members[-1] if holder.members else None
    indent = _indent_at(text, last.start) if last and "\n" in text[holder.opening : last.start] else outer + step
    line = f"\n{indent}{_rendered(key)}: {_rendered(value, indent, step)}"
    # After the last comment rather than the last member, so that a comment stays beside what it describes.
    head = text[: holder.closing].rstrip()
    gap = text[len(head) : holder.closing]
    if last and last.comma is None:
        head = f"{head[: last.end]},{head[last.end :]}"
    elif last:
        line += ","
    return head + line + (gap if "\n" in gap else f"\n{outer}") + text[holder.closing :]


def _deepest_object(text: str, path: Sequence[str]) -> tuple[_Object, Sequence[str]]:
    """The last object that exists on the way to a value, and the keys that lead on from it."""
    plain = _blanked(_COMMENT, text)
    spaced = _blanked(_TRAILING_COMMA, plain)
    holder = _object_at(plain.index("{"), plain, spaced)
    while len(path) > 1 and (member := holder.find(path[0])) and plain[member.value_start] == "{":
        holder, path = _object_at(member.value_start, plain, spaced), path[1:]
    return holder, path


def _object_at(opening: int, plain: str, spaced: str) -> _Object:
    """`plain` has no comments, and `spaced` no trailing commas either; positions are the same in both."""
    members = []
    start = _next_token(plain, opening + 1)
    while plain[start] != "}":
        key, after_key = _DECODER.raw_decode(spaced, start)
        value_start = _next_token(plain, after_key)
        end = _DECODER.raw_decode(spaced, value_start)[1]
        following = _next_token(plain, end)
        comma = plain.find(",", end, following)
        members.append(_Member(key, start, value_start, end, comma if comma >= 0 else None))
        start = following
    return _Object(opening, members, start)


def _next_token(plain: str, position: int) -> int:
    return next(_NEXT_TOKEN.finditer(plain, position)).start()


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of the pattern's group, so that positions and line numbers stay."""
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def _rendered(value: Any, indent: str = "", step: str = "") -> str:
    """An object gets a line for each member; a list stays on one."""
    if not isinstance(value, dict) or not value:
        return json.dumps(value, ensure_ascii=False)
    inner = indent + step
    lines = ",\n".join(f"{inner}{_rendered(key)}: {_rendered(item, inner, step)}" for key, item in value.items())
    return f"{{\n{lines}\n{indent}}}"


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _cut(text: str, start: int, end: int) -> str:
    return text[:start] + text[end:]
