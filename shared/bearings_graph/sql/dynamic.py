"""Reads the code that a statement runs in its place: the SQL in a string, and a routine with its arguments."""

import re
from collections.abc import Iterator

from bearings.names import key_of
from bearings_graph.sql.facts import (
    DYNAMIC,
    EXECUTE,
    GAP,
    PARAMETER,
    Argument,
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
from bearings_graph.sql.routine_names import runs_strings, writes_messages
from bearings_graph.sql.routines import passed
from bearings_graph.sql.splitter import split
from bearings_graph.sql.statements import with_facts
from bearings_graph.sql.strings import UNSURE, Strings

_DEEPEST = 8  # Code that runs code.
_MOST_CHARACTERS = 5_000_000  # Of the code that one file may have read in place.
_FLAGS = re.IGNORECASE | re.DOTALL
# A string that is a statement with a source, and not a message that has some of its words.
_READS_A_TABLE = re.compile(
    r"(?:\A|\bBEGIN\s|[;\n]|\*/|\A\s*(?:TRUNCATE|DROP|DECLARE|SET|IF)\s.{0,2000}?)[ \t(]*+(?:SELECT\s|DELETE\s+FROM\s"
    r"|WITH\s+\S+.{0,500}?\bAS\s*\(|(?:INSERT|UPSERT|MERGE)\s+(?:INTO\s|OVERWRITE\s|\S+\s*(?:\(|SELECT|USING))"
    r"|UPDATE\s+\S+\s+(?:\w+\s+){0,2}SET\s|CREATE\s+(?:\w+\s+){0,4}(?:TABLE|VIEW)\s).{0,20000}?\b(?:FROM|USING|TABLE)\s",
    _FLAGS,
)
_ONLY_A_QUERY = re.compile(r"[\s(]*(?:SELECT|WITH)", _FLAGS)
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
    return list(_Expansion(library).of(statements))


class _Expansion:
    def __init__(self, library: Library) -> None:
        self._library, self._strings = library, Strings()
        self._running: list[str] = []  # The text of each routine or string that is being read in place.
        self._characters_left = _MOST_CHARACTERS

    def of(self, statements: list[Statement]) -> Iterator[Statement]:
        self._strings.look_ahead(statements)
        for statement in statements:
            results: set[Variable] = set()
            for call in [effect for effect in statement.effects if isinstance(effect, Call)]:
                # Its rows are left in a variable that is named after it. One statement may call it twice.
                result = Variable(f"{call.routine}()", statement.place.routine)
                if inlined := self._inlined(statement, call, result):
                    yield statement._replace(effects=[Write(result, mode="add" if result in results else "declare")])
                    yield from inlined
                    results.add(result)
                    statement = statement._replace(effects=[each for each in statement.effects if each is not call])
            self._strings.assign(statement)
            yield statement
            if results:
                yield statement._replace(effects=[Write(result, mode="drop") for result in results])

    def _inlined(self, statement: Statement, call: Call, result: Variable) -> list[Statement]:
        """What a call runs, if that can be read."""
        place, definitions = statement.place, self._library.get(key_of(call.routine), [])
        for definition in reversed(definitions):
            if self._may_read(definition.text) and (body := self._bound(statement, call, definition, result)):
                return self._inside(definition.text, body)
        if any(each.needs_caller for each in definitions):
            return [statement._replace(effects=[Note("unread", f"this call of {call.routine} is not followed")])]
        if not (texts := self._sql_in(place, call)):
            return []
        inlined = [statement._replace(effects=[call._replace(arguments=[], has_sql=True)])]
        for text in texts:
            scope = Place(place.dialect, Routine(place.routine.name, result, caller=place.routine), place.branches)
            inlined += self._run(statement, call, text, scope.branched() if texts[1:] else scope)
        return inlined

    def _may_read(self, text: str) -> bool:
        self._characters_left -= len(text) + 100
        return text not in self._running and len(self._running) < _DEEPEST and self._characters_left > 0

    def _inside(self, text: str, statements: list[Statement]) -> list[Statement]:
        self._running.append(text)
        expanded = list(self.of(statements))
        self._running.pop()
        return expanded

    def _sql_in(self, place: Place, call: Call) -> list[str]:
        """The strings that a call runs, as far as one can tell without its code."""
        if call.routine == EXECUTE:
            return self._strings.alternatives(place, call.arguments[0].value) if call.arguments else [GAP]
        if writes_messages(call.routine):
            return []
        given = [self._strings.text(place, each.value) for each in call.arguments]
        texts = [text for text in given if _READS_A_TABLE.search(text)]
        if runs_strings(call.routine):
            return texts or [text for text in given if _MOVES_NOTHING.fullmatch(text)] or [GAP]
        # A function that is given a load may only be filling it in.
        return [text if call.is_statement or _ONLY_A_QUERY.match(text) else GAP for text in texts]

    def _run(self, statement: Statement, call: Call, text: str, scope: Place) -> Iterator[Statement]:
        """The statements in a string. One with gaps is read as far as it is written out, and is reported once."""
        # Two branches may each append a name to one variable. Together they are no name.
        sql = re.sub(rf"(?<=\w){UNSURE}+(?=\w)", GAP, text).replace(UNSURE, "").replace(PARAMETER, GAP)
        is_readable = self._may_read(sql) and not _MAY_HIDE_CTES.search(sql)
        literals = [token for token in statement.tokens if token.kind == "string" and token.value == sql]
        inner = split(tokenize(sql, scope.dialect, literals[0].line if literals else 1), scope) if is_readable else []
        hides_names = any(GAP in token.text and token.kind != "string" for each in inner for token in each.tokens)
        has_gaps = hides_names or UNSURE in text or not is_readable
        if has_gaps and not _MOVES_NOTHING.fullmatch(sql):
            note = Note("unread", DYNAMIC, routine=scope.routine.owner.name if PARAMETER in text else "")
            yield statement._replace(effects=[note])
        # Values reach it through bindings, and between quotes. What fills another gap may be only a list of names.
        given = {source for argument in call.arguments[hides_names:] for source in argument.sources}
        for each in self._inside(sql, list(map(with_facts, inner))):
            kept = (_without_notes(each) if has_gaps else each).effects
            effects = [e._replace(sources={*e.sources, *given}) if isinstance(e, Write) else e for e in kept]
            yield each._replace(line=each.line if literals else statement.line, effects=effects)

    def _bound(self, statement: Statement, call: Call, definition: Definition, result: Variable) -> list[Statement]:
        """A routine's statements, between those that pass its arguments in and out. Empty if they do not fit it."""
        place = statement.place
        head, *body = split(tokenize(definition.text, place.dialect), place)
        routine = head.place.routine
        routine.name, routine.result = definition.name, result
        routine.caller, routine.outer = place.routine, None
        by_name = {key_of(each.name): number for number, each in enumerate(routine.parameters)}
        given = {by_name.get(key_of(each.name), -1) if each.name else n: each for n, each in enumerate(call.arguments)}
        required = {n for n, each in enumerate(routine.parameters) if not each.default and not each.is_output}
        if not required <= given.keys() <= set(range(len(routine.parameters))):
            return []
        passed_in: list[Write] = []
        passed_out = []
        for number, parameter in enumerate(routine.parameters):
            argument = given.get(number, Argument("", parameter.default, set()))
            passed_in += passed(routine, number, self._strings.text(place, argument.value), argument.sources)
            for of_rows in (True, False) if parameter.is_output and len(argument.value) == 1 else ():
                target = place.routine.variable(argument.value[0].value, of_rows=of_rows)
                passed_out.append(Write(target, {routine.variable(parameter.name, of_rows=of_rows)}, "replace"))
        body = [_without_notes(with_facts(each)) for each in body]  # They have been made where it is written.
        inlined = [head._replace(effects=passed_in), *body, statement._replace(effects=passed_out)]
        return [each._replace(line=statement.line) for each in inlined]


def _without_notes(statement: Statement) -> Statement:
    return statement._replace(effects=[effect for effect in statement.effects if not isinstance(effect, Note)])
