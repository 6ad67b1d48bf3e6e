"""Works out the strings that a script builds, with a gap for each part that only a run would tell."""

import re

from bearings_graph.sql.contraction import Versions
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.facts import GAP, Place, Statement, Variable
from bearings_graph.sql.tokens import Tokens, after_brackets, find, inside_brackets, name_at, separated, word

UNSURE = "\0"  # It follows a value that is only one of those that a variable may hold.

_LONGEST = 200_000  # A few lines of `s := s || s` would fill the memory.
_KEEPS_A_NAME = re.compile(r"LOWER|UPPER|[LR]?TRIM|CAST|ESCAPE_DOUBLE_QUOTES|(?:SYS\.)?DBMS_ASSERT\.\w+_NAME")
_FORMAT_FIELD = re.compile(r"%(?:(\d{1,3})\$)?-?\d*([sIL%])")


class Strings:
    """What each variable holds, as statements are taken in their order."""

    def __init__(self) -> None:
        self._texts: Versions[str | None] = Versions()  # None where a variable is only declared.
        self._unsteady: set[Variable] = set()  # A later turn of a loop, or another routine, may change these.
        self._drafts: set[str] = set()  # Strings that a variable has held and then built on.

    def look_ahead(self, statements: list[Statement]) -> None:
        for statement in statements:
            outer = statement.place.routine.outer
            for write in (each for each in statement.writes if isinstance(each.target, Variable)):
                if statement.place.in_loop:
                    self._unsteady.add(Variable(write.target.name, statement.place.routine))
                if outer and outer.name and write.mode != "declare":
                    self._unsteady.add(Variable(write.target.name, outer))

    def assign(self, statement: Statement) -> None:
        for write in statement.writes:
            if isinstance(write.target, Variable):
                if write.target in write.sources:
                    self._drafts.update(self._values(statement.place, write.target.name))
                unknown = None if write.mode == "declare" else GAP
                text = unknown if write.value is None else self.text(statement.place, write.value)
                self._texts.write(write.target, statement.place.branches, text)

    def alternatives(self, place: Place, expression: Tokens) -> list[str]:
        """The whole statements that a variable may hold. One that a branch goes on to change may not be whole."""
        named = [token for token in expression if token.word not in ("(", ")")]
        if len(named) != 1 or not named[0].is_name:
            return [self.text(place, expression)]
        latest, *others = self._values(place, named[0].value)
        whole = [text for text in others if text not in self._drafts]
        return [text + UNSURE * (whole != others) for text in (latest, *whole)]

    def text(self, place: Place, expression: Tokens) -> str:
        uncast = (each[: find(each, {"::", "AS"})] for each in separated(expression, ("||", "+")))
        text = "".join(self._piece(place, each) for each in uncast)
        return text if len(text) < _LONGEST or len(expression) == 1 else GAP

    def _values(self, place: Place, name: str) -> list[str]:
        """The strings that a variable may hold, the latest first."""
        variable = place.routine.variable(name)
        values = [text for text in self._texts.read(variable, place.branches) if text is not None]
        declared = variable if variable in self._texts else Variable(variable.name, place.routine.outer)
        return [text + UNSURE * (declared in self._unsteady) for text in dict.fromkeys(values)] or [GAP]

    def _piece(self, place: Place, piece: Tokens) -> str:
        if piece and all(token.kind == "string" for token in piece):  # Strings on consecutive lines are one.
            text = "".join(token.value for token in piece)
            return re.sub(r"\\[nrt]", " ", text) if piece[0].text[0] in "eE" else text
        if len(piece) == 1 and piece[0].kind in ("word", "quoted") and place.dialect in TRANSACT_SQL:
            return GAP if piece[0].word in ("NULL", "DEFAULT") else piece[0].value  # An argument needs no quotes.
        if len(piece) == 1 and piece[0].is_name:
            latest, *others = self._values(place, piece[0].value)
            return latest + UNSURE * bool(others)
        name, bracket = name_at(piece, 0)
        if word(piece, bracket) != "(" or after_brackets(piece, bracket) != len(piece):
            return GAP
        if self._values(place, name) == [""]:  # A prepared statement, with its arguments.
            return ""
        arguments = separated(inside_brackets(piece, bracket))
        if name.upper() in ("CHAR", "NCHAR", "CHR"):
            return {"9": " ", "10": "\n", "13": "\n", "39": "'"}.get(piece[2].text, GAP)
        return _applied(name.upper(), *(self.text(place, each) for each in arguments))


def _applied(function: str, first: str = GAP, *others: str) -> str:
    """What one of the functions that statements are built with gives."""
    if function in ("", "CONCAT"):
        return "".join([first, *others])
    if function == "CONCAT_WS":
        return first.join(others)
    if function == "FORMAT":
        return _formatted(first, *others)
    if function == "REPLACE" and len(others) == 2 and "${?" not in others[0] and len(first) * len(others[1]) < 10**7:
        return first.replace(*others) if others[0] else first
    if function in ("QUOTE_IDENT", "QUOTENAME") and not others:
        return f'"{first}"'
    if function == "QUOTE_LITERAL":
        return "'" + first.replace("'", "''") + "'"
    return first if _KEEPS_A_NAME.fullmatch(function) and not others else GAP


def _formatted(template: str, *arguments: str) -> str:
    """As Postgres's format() would."""
    used = 0

    def filled(field: re.Match[str]) -> str:
        nonlocal used
        if field[2] == "%":
            return "%"
        used = int(field[1] or used + 1)
        argument = arguments[used - 1] if 0 < used <= len(arguments) else GAP
        return _applied({"s": "", "I": "QUOTE_IDENT", "L": "QUOTE_LITERAL"}[field[2]], argument)

    return _FORMAT_FIELD.sub(filled, template)
