"""Splits a script into statements, and finds the routine and the branches in which each stands."""

import re
from dataclasses import dataclass
from typing import Literal

from bearings_graph.sql.boundaries import CONDITIONS, statement_end
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.facts import Branch, Effect, Node, Note, Place, Routine, Statement, Write
from bearings_graph.sql.lexer import tokenize
from bearings_graph.sql.routines import ROUTINE_KINDS, body_start, defined_kind, parameters_in, passed, trigger_rows
from bearings_graph.sql.tokens import BATCH_END, COMMAND, Token, Tokens, after_brackets, find, has, name_at, says, word

_JUMPS = ("GOTO", "EXIT", "CONTINUE", "BREAK", "LEAVE", "ITERATE")
_BODY_OF_ONE_STATEMENT = r"'|\(|SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|CALL|EXECUTE|CREATE"
_BLOCK_OPTIONS = "(?:SEQUENTIAL|PARALLEL) EXECUTION|AUTONOMOUS TRANSACTION|ATOMIC WITH"
_FOREIGN_CODE_RUNS_SQL = re.compile(r"\b(?:insert|merge|execute|spi_exec\w*|save_?as_?table|sql)\b", re.IGNORECASE)


def split(tokens: Tokens, place: Place) -> list[Statement]:
    """Only the heads of routines come with their effects."""
    return _Splitter(tokens, place).split()


# T-SQL's IF, ELSE and WHILE have no END: they govern one statement.
_Kind = Literal["script", "routine", "begin", "branch", "if", "governed"]


@dataclass
class _Block:
    kind: _Kind
    entry: Place
    place: Place  # After a jump, the rest of the block is a branch of it.
    first_token: int = 0
    first_statement: int = 0


class _Splitter:
    """Each method that takes an index gives back the index at which to go on."""

    def __init__(self, tokens: Tokens, place: Place) -> None:
        self._tokens, self._dialect = tokens, place.dialect
        self._is_transact = place.dialect in TRANSACT_SQL
        self._blocks = [_Block("script", place, place)]
        self._is_declaring = False
        self._has_goto = False
        self._statements: list[Statement] = []

    def split(self) -> list[Statement]:
        index = 0
        while index < len(self._tokens):
            index = self._control_flow(index) or self._statement(index)
        self._close_to(1, index)
        return self._statements

    @property
    def _place(self) -> Place:
        return self._blocks[-1].place

    def _open(self, kind: _Kind, place: Place, first_token: int = 0) -> None:
        self._blocks.append(_Block(kind, place, place, first_token, len(self._statements)))

    def _close_to(self, depth: int, index: int) -> None:
        while len(self._blocks) > max(depth, 1):
            if (block := self._blocks.pop()).kind == "routine":
                block.place.routine.tokens = self._tokens[block.first_token : index]
        self._is_declaring = False

    def _control_flow(self, index: int) -> int | None:
        """Step over a piece of control flow, if one is at `index`."""
        tokens, blocks, current = self._tokens, self._blocks, self._tokens[index].word
        if current in (";", "THEN") or (current == "DO" and not says(tokens, index + 1, "'|LANGUAGE")):
            return index + 1
        if current == "<<" or (word(tokens, index + 1) == ":" and tokens[index].kind == "word"):  # A label.
            for block in blocks if self._has_goto else ():
                block.place = block.entry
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
            self._open(kind, self._place.branched(is_loop=current == "WHILE"))
        elif current == "EXCEPTION":
            self._handlers()
        elif current in ("IF", "CASE", "LOOP", "REPEAT", "WHILE"):
            self._open("branch", self._place.branched(is_loop=current in ("LOOP", "REPEAT", "WHILE")))
        elif current in ("ELSE", "ELSIF", "ELSEIF", "WHEN"):
            self._next_arm()
        elif current == "FORALL":
            return statement_end(tokens, index, self._dialect, {"INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE"})
        else:
            return None
        if current not in CONDITIONS:
            return index + 1
        end = statement_end(tokens, index, self._dialect, {"THEN", "LOOP", "DO", "WHEN"})
        self._add(tokens[index:end], self._place)  # It loads nothing, but it may call a routine that does.
        return end + (word(tokens, end) == "LOOP")

    def _handlers(self) -> None:
        """An error may have cut the block short, so all of it so far turns out to be a branch."""
        block, tried = self._blocks[-1], Branch()
        depth = len(block.entry.branches)
        for number, statement in enumerate(self._statements[block.first_statement :], block.first_statement):
            branches = (*statement.place.branches[:depth], tried, *statement.place.branches[depth:])
            self._statements[number] = statement._replace(place=statement.place._replace(branches=branches))
        self._open("branch", block.entry.branched())

    def _jump(self, verb: str) -> None:
        """What follows may be skipped: up to a label, or to the end of the innermost loop."""
        self._has_goto |= verb == "GOTO"
        loops = [] if verb == "GOTO" else [branch for branch in self._place.branches if branch.is_loop]
        for block in self._blocks:
            if not loops or loops[-1] in block.entry.branches:
                block.place = block.place.branched()

    def _client_condition(self, command: str, index: int) -> None:
        """psql has an IF of its own."""
        if command == "\\if":
            self._open("branch", self._place.branched())
        elif command in ("\\elif", "\\else"):
            self._next_arm()
        elif command == "\\endif":
            self._close_to(len(self._blocks) - 1, index)

    def _next_arm(self) -> None:
        if self._blocks[-1].kind in ("branch", "if"):
            last = self._blocks.pop().entry.branches[-1]
            arm = self._place.branched(rivals=frozenset() if self._place.in_loop else last.rivals | {last})
            self._open("governed" if self._is_transact else "branch", arm)

    def _begin(self, index: int) -> int:
        tokens = self._tokens
        place = self._place.branched() if says(tokens, index, "TRY|CATCH") else self._place
        self._open("begin", place._replace(is_procedural=True, in_block=True))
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
        if first in _JUMPS:
            self._jump(first)
        elif first == COMMAND:
            self._client_condition(tokens[start].text.split()[0], start)
        kind = defined_kind(tokens, start)
        if kind is not None and word(tokens, kind) in ROUTINE_KINDS and (first != "ALTER" or self._is_transact):
            if kind != start:
                self._close_to(1, start)
            return self._routine(start, kind)
        if first in ("FOR", "FOREACH"):
            end = find(tokens, {"LOOP", "DO", ";"}, start)
            self._open("branch", self._place.branched(is_loop=True))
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
        body = body_start(tokens, kind, is_transact=self._is_transact)
        name = f"{outer.name}.{name}" if outer.name and kind == start else name
        head = tokens[end:body]
        routine = Routine(name, Node(name, "result"), outer, parameters=list(parameters_in(head)))
        routine.is_procedure = word(tokens, kind).startswith("PROC")
        place = self._place.branched()._replace(routine=routine, is_procedural=True, in_block=False)
        given: list[Effect] = [write for number in range(len(routine.parameters)) for write in passed(routine, number)]
        given += trigger_rows(routine, head) if has(tokens[kind:body], "TRIGGER") else ()
        self._add(tokens[start:body], place, Write(routine.result), *given)
        if word(tokens, body) in (";", BATCH_END, ""):
            return body
        if self._is_transact or not says(tokens, body, _BODY_OF_ONE_STATEMENT):
            self._open("routine", place, start)
            return body
        end = statement_end(tokens, body, self._dialect)
        routine.tokens = tokens[start:end]
        if word(tokens, body) == "'":
            self._quoted_body(tokens[kind:end], tokens[body], place)
        elif has(tokens[body:end], "FROM", "INSERT", "UPDATE", "EXECUTE", "CALL"):
            self._statements += split(tokens[body:end], place)
        return end

    def _quoted_body(self, statement: Tokens, body: Token, place: Place) -> None:
        named = find(statement, {"LANGUAGE"}) + 1
        language = statement[named].value.lower() if named < len(statement) else "sql"
        if language in ("sql", "plpgsql"):
            self._statements += split(tokenize(body.value, self._dialect, body.line), place)
            return
        place.routine.parameters = []
        if language not in ("c", "internal") and _FOREIGN_CODE_RUNS_SQL.search(body.value):
            self._add(statement, place, Note("unread", f"a routine in {language} is not read"))
