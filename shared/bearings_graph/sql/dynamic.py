"""SQL that is put together as a string, as far as the code writes it out."""

import re
from collections.abc import Iterator

from bearings_graph.sql.bridging import Bridges, variable_key
from bearings_graph.sql.script import GAP
from bearings_graph.sql.tokens import Tokens, after_brackets, comma_separated, find, phrase, word

_LONGEST = 200_000  # A few lines of `s := s || s` would fill the memory.
_SEAM = "\0"
_FORMAT_FIELD = re.compile(r"%(?:(\d{1,3})\$)?-?\d*([sIL%])")


def text_built(bridges: Bridges, expression: Tokens) -> str:
    """The string that an expression gives, with a gap for each part that only a run would tell."""
    text = "".join(_piece(bridges, piece) for piece in _pieces(expression))
    # Two branches of an IF may each append a name to one variable. Together they are no name.
    text = re.sub(rf"(?<=\w){_SEAM}+(?=\w)", GAP, text).replace(_SEAM, "")
    return text if len(text) < _LONGEST else GAP


def _pieces(expression: Tokens) -> Iterator[Tokens]:
    start = 0
    while start < len(expression):
        end = find(expression, {"||", "+"}, start)
        yield expression[start:end]
        start = end + 1


def _piece(bridges: Bridges, piece: Tokens) -> str:
    if len(piece) == 1 and piece[0].kind == "string":
        return re.sub(r"\\[nrt]", " ", piece[0].value) if piece[0].text[0] in "eE" else piece[0].value
    if len(piece) == 1:
        return bridges.routine.texts.get(variable_key(piece[0].value), GAP) + _SEAM
    if re.fullmatch(r"N?CHA?R \( \? \) ", phrase(piece)) and piece[2].text in ("9", "10", "13"):
        return "\n"
    function = word(piece, 0)
    bracket = int(function != "(")
    if function not in ("(", "CONCAT", "FORMAT") or after_brackets(piece, bracket) != len(piece):
        return GAP
    arguments = [text_built(bridges, each) for each in comma_separated(piece[bracket + 1 : -1])]
    return _formatted(*arguments) if function == "FORMAT" and arguments else _SEAM.join(arguments)


def _formatted(template: str, *arguments: str) -> str:
    """As Postgres's format() would."""
    used = 0

    def filled(field: re.Match[str]) -> str:
        nonlocal used
        if field[2] == "%":
            return "%"
        used = int(field[1] or used + 1)
        return arguments[used - 1] if field[2] != "L" and 0 < used <= len(arguments) else GAP

    return _FORMAT_FIELD.sub(filled, template)
