"""Splits a script into statements, and finds the routine and the branches in which each stands."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from bearings_graph.sql.boundaries import statement_end
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.facts import PARAMETER, Effect, Node, Note, Parameter, Place, Routine, Statement, Write
from bearings_graph.sql.lexer import tokenize
from bearings_graph.sql.tokens import (
    BATCH_END,
    COMMAND,
    Token,
    Tokens,
    after_brackets,
    find,
    has,
    inside_brackets,
    literal,
    name_at,
    outside_brackets,
    says,
    separated,
    word,
)

_ROUTINE_KINDS = {"PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "PACKAGE", "TASK", "EVENT", "MACRO"}
_KINDS = {*_ROUTINE_KINDS, "TABLE", "VIEW", "SYNONYM", "STREAM", "INDEX", "SCHEMA", "POLICY", "TYPE", "RULE", "PIPE"}
_BARE_BODY = r"BEGIN|DECLARE|SELECT|INSERT INTO|DELETE FROM|MERGE INTO|UPDATE \S+ (?:\. \S+ )?SET|COMPOUND"
_BODY_OF_ONE_STATEMENT = r"'|\(|SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|CALL|EXECUTE|CREATE"
_BLOCK_OPTIONS = "(?:SEQUENTIAL|PARALLEL) EXECUTION|AUTONOMOUS TRANSACTION|ATOMIC WITH"
_FOREIGN_CODE_RUNS_SQL = re.compile(r"\b(?:insert|merge|execute|spi_exec\w*|save_?as_?table|sql)\b", re.IGNORECASE)


def split(tokens: Tokens, place: Place) -> list[Statement]:
    """Only the heads of routines come with their effects."""
    return _Splitter(tokens, place).split()


def defined_kind(tokens: Tokens, start: int) -> int | None:
    """The index of the word that says what kind of thing the statement at `start` defines."""
    # A package's members and HANA's design-time files have no CREATE.
    if says(tokens, start, r"(?:PROCEDURE|FUNCTION|PACKAGE|VIEW|TRIGGER) (?!:?= )\S+"):
        return start
    if not says(tokens, start, "CREATE|ALTER|REPLACE (?:VIEW|PROCEDURE|MACRO)|(?:COLUMN|ROW) TABLE"):
        return None
    for index in range(start + 1, start + 18):  # Modifiers may come first, and MySQL's are many.
        if says(tokens, index, rf";|\(|AS|ON|{BATCH_END}|VIEW LOG ON|EVENT SESSION|PARTITION FUNCTION|TEXT SEARCH"):
            break
        if word(tokens, index) in _KINDS:
            return index + says(tokens, index, "TABLE FUNCTION|EVENT TRIGGER")
    return None


# T-SQL's IF, ELSE and WHILE have no END: they govern one statement. A GOTO skips all up to a label.
_Kind = Literal["script", "routine", "begin", "branch", "if", "governed", "skipped"]


class _Block(NamedTuple):
    kind: _Kind
    place: Place
    start: int = 0


class _Splitter:
    """Each method that takes an index gives back the index at which to go on."""

    def __init__(self, tokens: Tokens, place: Place) -> None:
        self._tokens, self._dialect = tokens, place.dialect
        self._is_transact = place.dialect in TRANSACT_SQL
        self._blocks = [_Block("script", place)]
        self._is_declaring = False
        self._has_jumped = False
        self._statements: list[Statement] = []

    def split(self) -> list[Statement]:
        index = 0
        while index < len(self._tokens):
            is_past_its_condition = self._blocks[-1].kind in ("script", "routine", "begin")
            if self._has_jumped and is_past_its_condition and self._tokens[index].word not in (";", "END"):
                self._blocks.append(_Block("skipped", self._place.branched()))
                self._has_jumped = False
            index = self._control_flow(index) or self._statement(index)
        self._close_to(1, index)
        return self._statements

    @property
    def _place(self) -> Place:
        return self._blocks[-1].place

    def _close_to(self, depth: int, index: int) -> None:
        while len(self._blocks) > max(depth, 1):
            if (block := self._blocks.pop()).kind == "routine":
                block.place.routine.tokens = self._tokens[block.start : index]
        self._is_declaring = False

    def _control_flow(self, index: int) -> int | None:
        """Step over a piece of control flow, if one is at `index`. Conditions load nothing."""
        tokens, blocks, current = self._tokens, self._blocks, self._tokens[index].word
        if current in (";", "THEN") or (current == "DO" and not says(tokens, index + 1, "'|LANGUAGE")):
            return index + 1
        if current == "<<" or (word(tokens, index + 1) == ":" and tokens[index].kind == "word"):  # A label.
            self._close_to(len(blocks) - (blocks[-1].kind == "skipped"), index)
            return index + 2 + (current == "<<")
        if current == "BEGIN" and not says(tokens, index + 1, ";|TRAN|TRANSACTION|WORK|DISTRIBUTED|ISOLATION|READ"):
            return self._begin(index + 1)
        if current == "END":
            return self._end(index + 1)
        if current == BATCH_END:
            self._close_to(1, index)
        elif current == "DECLARE" and not self._is_transact:
            self._is_declaring = True
        elif current in ("IF", "WHILE") and self._is_transact:
            kind: _Kind = "if" if current == "IF" else "governed"
            blocks.append(_Block(kind, self._place.branched(is_loop=current == "WHILE")))
        elif current in ("IF", "CASE", "EXCEPTION", "LOOP", "REPEAT", "WHILE"):
            blocks.append(_Block("branch", self._place.branched(is_loop=current in ("LOOP", "REPEAT", "WHILE"))))
        elif current in ("ELSE", "ELSIF", "ELSEIF", "WHEN"):
            self._next_arm()
        elif current == "FORALL":
            return statement_end(tokens, index, self._dialect, {"INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE"})
        else:
            return None
        if current not in ("IF", "ELSIF", "ELSEIF", "WHILE", "WHEN", "CASE"):
            return index + 1
        end = statement_end(tokens, index, self._dialect, {"THEN", "LOOP", "DO", "WHEN"})
        return end + (word(tokens, end) == "LOOP")

    def _next_arm(self) -> None:
        if self._blocks[-1].kind in ("branch", "if"):
            last = self._blocks.pop().place.branches[-1]
            arm = self._place.branched(rivals=frozenset() if self._place.in_loop else last.rivals | {last})
            self._blocks.append(_Block("governed" if self._is_transact else "branch", arm))

    def _begin(self, index: int) -> int:
        tokens = self._tokens
        place = self._place.branched() if says(tokens, index, "TRY|CATCH") else self._place
        self._blocks.append(_Block("begin", place._replace(is_procedural=True, in_block=True)))
        self._is_declaring = False
        if says(tokens, index, _BLOCK_OPTIONS) and not says(tokens, index, r"ATOMIC WITH [^(]\S*"):
            return after_brackets(tokens, index + 2) if self._is_transact else index + 2
        return index + says(tokens, index, "TRY|CATCH|ATOMIC")

    def _end(self, index: int) -> int:
        tokens, kinds = self._tokens, [block.kind for block in self._blocks]
        if not self._is_transact and says(tokens, index, "IF|CASE|LOOP|FOR|WHILE|REPEAT"):
            self._close_to(len(kinds) - (kinds[-1] == "branch"), index)
            index += 1
        else:
            depth = max(depth for depth, kind in enumerate(kinds) if kind in ("script", "routine", "begin"))
            if self._is_transact:  # Its routines end with their batch.
                self._close_to(depth + (kinds[depth] != "begin"), index)
                return self._finished(index + says(tokens, index, "TRY|CATCH"))
            self._close_to(depth - (kinds[depth - 1 : depth + 1] == ["routine", "begin"]), index)
        has_label = word(tokens, index + 1) in (";", BATCH_END, "") and word(tokens, index) not in (BATCH_END, "END")
        return index + has_label

    def _finished(self, end: int) -> int:
        """A statement is over, and so is what governs it, unless an ELSE follows."""
        governing = ("governed",) if says(self._tokens, end, "(?:; )*ELSE") else ("governed", "if")
        while self._blocks[-1].kind in governing:
            self._blocks.pop()
        return end

    def _statement(self, start: int) -> int:
        tokens, first = self._tokens, word(self._tokens, start)
        self._has_jumped |= first == "GOTO"
        kind = defined_kind(tokens, start)
        if kind is not None and word(tokens, kind) in _ROUTINE_KINDS and (first != "ALTER" or self._is_transact):
            if kind != start:
                self._close_to(1, start)
            return self._routine(start, kind)
        if first in ("FOR", "FOREACH"):
            end = find(tokens, {"LOOP", "DO", ";"}, start)
            self._blocks.append(_Block("branch", self._place.branched(is_loop=True)))
            self._add(tokens[start:end], self._place)
            return end + 1
        end = start + 1 if first == COMMAND else statement_end(tokens, start, self._dialect)
        if first == "DO" and has(tokens[start:end], "'"):
            body = max(tokens[start:end], key=lambda token: (token.kind == "string", len(token.text)))
            outer = self._place.routine
            block = Routine(outer.name, outer.result, caller=outer)
            self._quoted_body(tokens[start:end], body, self._place._replace(routine=block, is_procedural=True))
        # psql takes the result of a SELECT that ends so.
        elif not (word(tokens, end) == COMMAND and first == "SELECT" and re.match(r"\\g(exec|set)", tokens[end].text)):
            is_procedural = self._place.is_procedural or self._is_declaring
            self._add(tokens[start:end], self._place._replace(is_procedural=is_procedural))
        return self._finished(end)

    def _add(self, tokens: Tokens, place: Place, *effects: Effect) -> None:
        self._statements.append(Statement(tokens, place, tokens[0].line, effects))

    def _routine(self, start: int, kind: int) -> int:
        tokens, outer = self._tokens, self._place.routine
        name, end = name_at(tokens, kind + 1 + says(tokens, kind + 1, "BODY") + 3 * says(tokens, kind + 1, "IF NOT"))
        body = self._body_start(end, is_trigger=word(tokens, kind) == "TRIGGER")
        name = f"{outer.name}.{name}" if outer.name and kind == start else name
        head = tokens[end:body]
        routine = Routine(name, Node(name, "result"), outer, parameters=list(_parameters(head)))
        routine.is_procedure = word(tokens, kind).startswith("PROC")
        place = self._place.branched()._replace(routine=routine, is_procedural=True, in_block=False)
        self._add(tokens[start:body], place, *_entry(routine, head, is_trigger=has(tokens[kind:body], "TRIGGER")))
        if word(tokens, body) in (";", BATCH_END, ""):
            return body
        if self._is_transact or not says(tokens, body, _BODY_OF_ONE_STATEMENT):
            self._blocks.append(_Block("routine", place, start))
            return body
        end = statement_end(tokens, body, self._dialect)
        routine.tokens = tokens[start:end]
        if word(tokens, body) == "'":
            self._quoted_body(tokens[kind:end], tokens[body], place)
        elif has(tokens[body:end], "FROM", "INSERT", "UPDATE", "EXECUTE", "CALL"):
            self._statements += split(tokens[body:end], place)
        return end

    def _body_start(self, start: int, *, is_trigger: bool) -> int:
        """The index of the first token of a routine's body; of a semicolon if it has none."""
        tokens = self._tokens
        for index in outside_brackets(tokens, start):
            before = tokens[index - 1]
            if tokens[index].word in ("AS", "IS", "DO"):
                is_alias = is_trigger and before.word in ("NEW", "OLD", "TABLE", "ROW")
                if not is_alias and before.kind != "variable" and before.word not in ("EXECUTE", "EXEC"):
                    return index + 1
            elif says(tokens, index, f";|{BATCH_END}|{'BEGIN|RETURN' if self._is_transact else _BARE_BODY}"):
                return index
        return len(tokens)

    def _quoted_body(self, statement: Tokens, body: Token, place: Place) -> None:
        named = find(statement, {"LANGUAGE"}) + 1
        language = statement[named].value.lower() if named < len(statement) else "sql"
        if language in ("sql", "plpgsql"):
            self._statements += split(tokenize(body.value, self._dialect, body.line), place)
            return
        place.routine.parameters = []
        if language not in ("c", "internal") and _FOREIGN_CODE_RUNS_SQL.search(body.value):
            self._add(statement, place, Note("unread", f"a routine in {language} is not read"))


def _parameters(head: Tokens) -> Iterator[Parameter]:
    """Those that a routine lists after its name, and then those that hold what it returns."""
    returns = find(head, {"RETURNS", "WITH"})
    listed = head[:returns] if head and head[0].kind == "variable" else inside_brackets(head, 0)
    for each in separated(listed):
        sign = find(each, {"DEFAULT", "=", ":="})
        name, _ = name_at(each, int(each[0].word in ("IN", "OUT", "INOUT", "VARIADIC")))
        yield Parameter(name, has(each, "OUT", "INOUT", "OUTPUT"), each[sign + 1 :])
    if says(head, returns, r"RETURNS (?:TABLE \(|\S+ TABLE)"):
        is_named = word(head, returns + 2) == "TABLE"
        for each in [head[returns + 1 :]] if is_named else separated(inside_brackets(head, returns + 2)):
            yield Parameter(each[0].value, True, each)


def _entry(routine: Routine, head: Tokens, *, is_trigger: bool) -> Iterator[Effect]:
    """What a routine has at its start: its parameters, and a trigger's rows."""
    yield Write(routine.result)
    for number, parameter in enumerate(routine.parameters, 1):
        for name in (parameter.name, f"${number}"):
            yield Write(routine.variable(name), mode="declare", value=literal(PARAMETER))
    if not is_trigger:
        return
    table = name_at(head, find(head, {"ON"}) + 1)[0]
    aliases = [
        name_at(head, index + 1 + says(head, index + 1, "TABLE|ROW|AS") + says(head, index + 1, r"\w+ AS"))[0]
        for index in outside_brackets(head)
        if head[index].word in ("NEW", "OLD")
    ]
    if table and (function := name_at(head, find(head, {"FUNCTION", "PROCEDURE"}) + 1)[0]):
        yield Write(Node(function, "trigger"), {Node(table)})
        if aliases:
            yield Note("unread", f"{function} knows the rows of {table} by another name")
    rows = {Node(table) if table else Node(routine.name, "trigger")}
    for name in ("new", "old", ":inserted", ":deleted", *aliases):
        yield Write(routine.variable(name, of_rows=name.startswith(":")), rows, "declare")
