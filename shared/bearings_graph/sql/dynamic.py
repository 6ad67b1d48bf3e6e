"""Reads the code that a statement runs in its place: the SQL in a string, and a routine with its arguments."""

import re
from collections.abc import Iterator

from bearings.names import key_of
from bearings_graph.sql.contraction import Versions
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.facts import (
    DYNAMIC,
    EXECUTE,
    GAP,
    PARAMETER,
    WRITES_MESSAGES,
    Argument,
    Branch,
    Call,
    Definition,
    Library,
    Note,
    Place,
    Routine,
    Statement,
    Variable,
    Write,
)
from bearings_graph.sql.lexer import tokenize
from bearings_graph.sql.splitter import split
from bearings_graph.sql.statements import with_facts
from bearings_graph.sql.tokens import Tokens, after_brackets, find, inside_brackets, name_at, separated, word

_LONGEST = 200_000  # A few lines of `s := s || s` would fill the memory.
_DEEPEST = 8
_MOST_CHARACTERS = 5_000_000  # Of the code that one file may have read in place.
_UNSURE = "\0"  # It follows a value that is only one of those that a variable may hold.
_FLAGS = re.IGNORECASE | re.DOTALL
_FORMAT_FIELD = re.compile(r"%(?:(\d{1,3})\$)?-?\d*([sIL%])")
_READS_A_TABLE = re.compile(
    r"[\s(]*(?:(?:(?:BEGIN|DECLARE|TRUNCATE|DROP)\s.{0,2000}?)?(?:SELECT\s|WITH\s+\S+.{0,500}?\bAS\s*\(|DELETE\s+FROM\s"
    r"|(?:INSERT|UPSERT|MERGE)\s+(?:INTO\s|OVERWRITE\s|\S+\s*(?:\(|SELECT|USING))|UPDATE\s+\S+\s+(?:\w+\s+){0,2}SET\s"
    r"|CREATE\s+(?:\w+\s+){0,4}(?:TABLE|VIEW)\s))(?:.*?\W)?(?:FROM|USING|TABLE)\s",
    _FLAGS,
)
_RUNS_ANY_STRING = re.compile(r"sp_msforeach|sp_sqlexec|exec_ddl_statement|dblink(?:_exec)?$", _FLAGS)
_MOVES_NOTHING = re.compile(
    r"\s*(?:TRUNCATE|DROP|ANALY[SZ]E|VACUUM|GRANT|REVOKE|COMMENT|REFRESH|REINDEX|SET|ALTER\s+(?:INDEX|SESSION|SEQUENCE)"
    r"|COPY|BULK\s+INSERT|NOTIFY|ALTER\s+TABLE\s+\S+\s+(?:ADD|DROP|TRUNCATE|ENABLE|DISABLE|OWNER)"
    r"|CREATE\s+(?:UNIQUE\s+)?(?:INDEX|SCHEMA|SEQUENCE))\b(?!.*\b(?:SELECT|MERGE)\b)[^;]*;?\s*",
    _FLAGS,
)
# A gap before a statement may define names that would pass for tables in it.
_MAY_HIDE_CTES = re.compile(rf"{re.escape(GAP)}[\s(]*(?:SELECT|INSERT|UPDATE|DELETE|MERGE)\b", _FLAGS)


def expand(statements: list[Statement], library: Library) -> list[Statement]:
    """The statements, each after those that it runs."""
    return list(_Expansion(library).of(statements, 0))


class _Expansion:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._texts: Versions[str | None] = Versions()  # None where a variable is only declared.
        self._changed_in_loops: set[object] = set()
        self._entered: list[Definition] = []
        self._characters_left = _MOST_CHARACTERS

    def of(self, statements: list[Statement], depth: int) -> Iterator[Statement]:
        self._changed_in_loops |= {write.target for each in statements if each.place.in_loop for write in each.writes}
        for statement in statements:
            effects = list(statement.effects)
            for call in (effect for effect in statement.effects if isinstance(effect, Call)):
                if inlined := list(self._called(statement, call, depth)):
                    yield from inlined
                    effects = [each for each in effects if each is not call and not _is_mention(each, call)]
                else:
                    passes = any(PARAMETER in self._text(statement.place, each.value) for each in call.arguments)
                    effects[effects.index(call)] = call._replace(passes_parameter=passes)
            for write in statement.writes:
                if isinstance(write.target, Variable):
                    unknown = None if write.mode == "declare" else GAP
                    text = unknown if write.value is None else self._text(statement.place, write.value)
                    self._texts.write(write.target, statement.place.branches, text)
            yield statement._replace(effects=tuple(effects))

    def _called(self, statement: Statement, call: Call, depth: int) -> Iterator[Statement]:
        """What a call runs, if that can be read. Its rows are left in a variable that is named after it."""
        place = statement.place
        result = Variable(f"{call.routine}()", place.routine)
        start = statement._replace(effects=(Write(result, mode="declare"),))
        for definition in reversed(self._library.get(key_of(call.routine), [])):
            if definition in self._entered:  # It calls itself, or another of its name.
                continue
            if self._can_afford(definition.text, depth) and (body := self._bound(statement, call, definition, result)):
                self._entered.append(definition)
                yield from (start, *self.of(body, depth + 1))
                self._entered.pop()
                return
        if any(each.needs_caller for each in self._library.get(key_of(call.routine), [])):
            yield statement._replace(effects=(call, Note("unread", f"this call of {call.routine} is not followed")))
            return
        if call.routine == EXECUTE:
            texts = self._alternatives(place, call.arguments[0].value) if call.arguments else [GAP]
        elif WRITES_MESSAGES.search(call.routine):
            return
        else:
            given = [self._text(place, each.value) for each in call.arguments]
            texts = [text for text in given if _READS_A_TABLE.match(text)]
            if not texts and _RUNS_ANY_STRING.search(call.routine):
                texts = [text for text in given if _MOVES_NOTHING.fullmatch(text)] or [GAP]
            elif not call.is_statement and not _RUNS_ANY_STRING.search(call.routine):  # It may only build a statement.
                texts = [text if re.match(r"[\s(]*(?:SELECT|WITH)", text, _FLAGS) else GAP for text in texts]
        if texts:
            yield start._replace(effects=(*start.effects, call._replace(arguments=[], has_sql=True)))
        for text in texts:
            scope = place._replace(routine=Routine(place.routine.name, result, caller=place.routine), in_block=False)
            yield from self._run(statement, call, text, scope.branched(Branch()) if texts[1:] else scope, depth)

    def _can_afford(self, text: str, depth: int) -> bool:
        self._characters_left -= len(text) + 100
        return depth < _DEEPEST and self._characters_left > 0

    def _run(self, statement: Statement, call: Call, text: str, scope: Place, depth: int) -> Iterator[Statement]:
        """The statements in a string. One with gaps is read as far as it is written out, and is reported once."""
        sql = re.sub(rf"(?<=\w){_UNSURE}+(?=\w)", GAP, text).replace(_UNSURE, "").replace(PARAMETER, GAP)
        is_readable = self._can_afford(sql, depth) and not _MAY_HIDE_CTES.search(sql)
        written = call.arguments[0].value if call.routine == EXECUTE and call.arguments else []
        literal = [token for token in written if token.word not in ("(", ")")]
        keeps_lines = [token.kind for token in literal] == ["string"]
        tokens = tokenize(sql, scope.dialect, literal[0].line if keeps_lines else 1) if is_readable else []
        inner = split(tokens, scope._replace(is_procedural=False))
        has_gaps = (
            not is_readable
            or _UNSURE in text
            or any(GAP in token.text and token.kind != "string" for each in inner for token in each.tokens)
        )
        if has_gaps and not _MOVES_NOTHING.fullmatch(sql):
            note = Note("unread", DYNAMIC, routine=scope.routine.owner.name if PARAMETER in text else "")
            yield statement._replace(effects=(note,))
        bound = {source for each in call.arguments[1:] for source in each.sources if call.routine == EXECUTE}
        for each in self.of(list(map(with_facts, inner)), depth + 1):
            effects = (
                effect._replace(sources={*effect.sources, *bound}) if isinstance(effect, Write) else effect
                for effect in each.effects
                if not (has_gaps and isinstance(effect, Note))
            )
            yield each._replace(line=each.line if keeps_lines else statement.line, effects=tuple(effects))

    def _bound(self, statement: Statement, call: Call, definition: Definition, result: Variable) -> list[Statement]:
        """A routine's statements, between those that pass its arguments in and out. None if they do not fit it."""
        place = statement.place
        head, *body = split(tokenize(definition.text, place.dialect), place)
        routine = head.place.routine
        routine.name, routine.result, routine.caller, routine.outer = definition.name, result, place.routine, None
        names = [key_of(each.name) for each in routine.parameters]
        given = {key_of(each.name) or "".join(names[n : n + 1]): each for n, each in enumerate(call.arguments)}
        required = {key_of(each.name) for each in routine.parameters if not each.default and not each.is_output}
        if not required <= given.keys() <= set(names):
            return []
        passed_in, passed_out = [], []
        for number, parameter in enumerate(routine.parameters, 1):
            argument = given.get(key_of(parameter.name), Argument("", parameter.default, set()))
            value = tokenize(f"$text${self._text(place, argument.value)}$text$", "postgres")
            for name in (parameter.name, f"${number}"):
                passed_in.append(Write(routine.variable(name), argument.sources, "declare", value=value))
            for of_rows in (True, False) if parameter.is_output and argument.value[:1] == argument.value[-1:] else ():
                target = place.routine.variable(name_at(argument.value, 0)[0], of_rows=of_rows)
                passed_out.append(Write(target, {routine.variable(parameter.name, of_rows=of_rows)}, "replace"))
        inlined = [head._replace(effects=tuple(passed_in))]
        for each in map(with_facts, body):  # What is not understood has been reported where it is written.
            inlined.append(each._replace(effects=tuple(e for e in each.effects if not isinstance(e, Note))))
        inlined.append(statement._replace(effects=tuple(passed_out)))
        return [each._replace(line=statement.line) for each in inlined]

    def _values(self, place: Place, name: str) -> list[str]:
        """The strings that a variable may hold, the latest first."""
        variable = place.routine.variable(name)
        values = [text for text in self._texts.read(variable, place.branches) if text is not None]
        return [text + _UNSURE * (variable in self._changed_in_loops) for text in dict.fromkeys(values)] or [GAP]

    def _alternatives(self, place: Place, expression: Tokens) -> list[str]:
        """The strings that may be run. One that a branch goes on to lengthen is not yet a statement."""
        named = [token for token in expression if token.word not in ("(", ")")]
        if len(named) != 1 or not named[0].is_name:
            return [self._text(place, expression)]
        values = self._values(place, named[0].value)[:50]
        whole = [text for text in values if not any(other != text and other.startswith(text) for other in values)]
        return [text + _UNSURE * (len(whole) < len(values)) for text in whole]

    def _text(self, place: Place, expression: Tokens) -> str:
        """The string that an expression gives, with a gap for each part that only a run would tell."""
        text = "".join(
            self._piece(place, each[: find(each, {"::", "AS"})]) for each in separated(expression, ("||", "+"))
        )
        return text if len(text) < _LONGEST or len(expression) == 1 else GAP

    def _piece(self, place: Place, piece: Tokens) -> str:
        if len(piece) == 1 and piece[0].kind == "string":
            return re.sub(r"\\[nrt]", " ", piece[0].value) if piece[0].text[0] in "eE" else piece[0].value
        if len(piece) == 1 and piece[0].kind in ("word", "quoted") and place.dialect in TRANSACT_SQL:
            return GAP if piece[0].word in ("NULL", "DEFAULT") else piece[0].value  # An argument needs no quotes.
        if len(piece) == 1 and piece[0].is_name:
            latest, *others = self._values(place, piece[0].value)
            return latest + _UNSURE * bool(others)
        name, bracket = name_at(piece, 0)
        if word(piece, bracket) != "(" or after_brackets(piece, bracket) != len(piece):
            return GAP
        if self._values(place, name) == [""]:  # A prepared statement, with its arguments.
            return ""
        arguments = separated(inside_brackets(piece, bracket))
        if name.upper() in ("CHAR", "NCHAR", "CHR"):
            return {"9": " ", "10": "\n", "13": "\n", "39": "'"}.get(piece[2].text, GAP)
        return _applied(name.upper(), *(self._text(place, each) for each in arguments))


def _is_mention(effect: object, call: Call) -> bool:
    return isinstance(effect, Note) and effect.kind == "mention" and effect.routine == call.routine


def _applied(function: str, first: str = GAP, *others: str) -> str:
    """What one of the functions that statements are built with gives."""
    if function in ("", "CONCAT"):
        return "".join([first, *others])
    if function == "FORMAT":
        return _formatted(first, *others)
    if function == "REPLACE" and len(others) == 2 and "${?" not in others[0] and len(first) * len(others[1]) < 10**7:
        return first.replace(*others) if others[0] else first
    if function in ("QUOTE_IDENT", "QUOTENAME") and not others:
        return f'"{first}"'
    if function == "QUOTE_LITERAL":
        return "'" + first.replace("'", "''") + "'"
    keeps_name = re.fullmatch(r"LOWER|UPPER|[LR]?TRIM|CAST|(?:SYS\.)?DBMS_ASSERT\.\w+_NAME", function)
    return first if keeps_name and not others else GAP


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
