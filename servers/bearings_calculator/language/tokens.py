"""Splits an expression into tokens that remember their place."""

import re
from typing import Literal, NamedTuple

from bearings.errors import UserError
from bearings.wording import shortened

Kind = Literal["number", "name", "string", "superscript", "symbol", "end"]

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_FROM_SUPERSCRIPT = str.maketrans(_SUPERSCRIPTS, "0123456789-")
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_TOKEN = re.compile(
    rf"""(?P<gap>[\s\u200b\ufeff]*+)(?:
      (?P<number>0[xX](?:_?[0-9a-fA-F])+ | 0[bB](?:_?[01])+ | 0[oO](?:_?[0-7])+
        | (?:{_DIGITS}(?:\.(?:{_DIGITS})?)? | \.{_DIGITS}) (?:[eE][-+−]?{_DIGITS})?)
    | (?P<superscript>⁻?[{_SUPERSCRIPTS[:-1]}]+)
    | (?:(?i:math|statistics)\.)? (?P<name>∞ | [^\W\d{_SUPERSCRIPTS}][^\W{_SUPERSCRIPTS}]*)
    | (?P<string>'[^'\n]*' | "[^"\n]*")
    | (?P<symbol>\*\* | // | << | >> | [<>=]= | !=(?!=) | .)
    | (?P<end>\Z)
    )""",
    re.VERBOSE,
)
_KEYWORDS = {"if", "else", "for", "in", "and", "or", "not"}
_SPELLINGS = {
    **dict.fromkeys("×·⋅∙∗", "*"),
    **dict.fromkeys("−–", "-"),
    "**": "^",
    "÷": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
}
_EXCERPT = 30  # Characters on each side of a fault.


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    gap: str  # The white space before it, which tells `1,000` from `1, 000`.

    @property
    def ends_a_value(self) -> bool:
        return self.kind != "symbol" or self.text in (")", "]", "!", "°")

    @property
    def shown(self) -> str:
        return "the end" if self.kind == "end" else repr(shortened(self.text, 30) or self.text)


class Unreadable(Exception):
    """A fault at one token."""

    def __init__(self, token: Token, problem: str) -> None:
        super().__init__(problem)
        self.token = token

    def pointing_into(self, source: str) -> UserError:
        place = self.token.start
        before = ("…" if place > _EXCERPT else "") + source[max(0, place - _EXCERPT) : place]
        after = source[place : place + _EXCERPT] + ("…" if len(source) > place + _EXCERPT else "")
        excerpt = re.sub(r"\s", " ", before + after)
        return UserError(f"{self}\nAt character {place + 1}:\n{excerpt}\n{' ' * len(before)}^")


def tokenize(source: str) -> list[Token]:
    """The last token is always the end."""
    tokens: list[Token] = []
    depth = 0
    assigned = ""  # The variable whose value is being read.
    for match in _TOKEN.finditer(source):
        token = _token(match)
        if token.kind == "end":
            break
        # A line break ends an assignment. Anywhere else it is white space, so that a column of terms is one sum.
        is_new_line = "\n" in token.gap and bool(tokens) and tokens[-1].ends_a_value
        if assigned and not depth and is_new_line and _starts_a_step(token, assigned, source):
            tokens.append(Token("symbol", ";", token.start, ""))
            assigned = ""
        if token.text in ("(", "["):
            depth += 1
        elif token.text in (")", "]"):
            depth -= 1
        elif token.text in ("=", ";"):
            assigned = tokens[-1].text if token.text == "=" and tokens else ""
        tokens.append(token)
    return [*_without_padding(tokens), Token("end", "", len(source.rstrip()), "")]


def _starts_a_step(first: Token, assigned: str, source: str) -> bool:
    """A line that begins with an operator goes on from the one above. A minus may also be a sign."""
    if first.text != "-":
        return first.kind != "symbol" or first.text in ("(", "[", "~", "√", "not")
    if assigned in re.findall(r"\w+", source[first.start :].partition("\n")[0]):
        return True
    raise Unreadable(first, "This minus is ambiguous: join its line to the one above, or end that one with ;")


def _token(match: re.Match[str]) -> Token:
    kind: Kind = match.lastgroup  # type: ignore[assignment]
    text = match[kind]
    if kind == "symbol":
        text = _SPELLINGS.get(text, text)
    elif kind == "superscript":
        text = text.translate(_FROM_SUPERSCRIPT)
    elif kind == "name" and text.lower() in _KEYWORDS:
        kind, text = "symbol", text.lower()
    return Token(kind, text, match.end("gap"), match["gap"])


def _without_padding(tokens: list[Token]) -> list[Token]:
    """Drop the `=` that starts a spreadsheet's formula, and the `=`, `= ?` or `;` that ends a question."""
    while tokens and tokens[-1].text in ("=", "?", ";"):
        tokens.pop()
    if tokens and tokens[-1].text == "!=":  # With nothing to compare, `5!=` asks for a factorial.
        tokens[-1] = tokens[-1]._replace(text="!")
    return tokens[1:] if tokens and tokens[0].text == "=" else tokens
