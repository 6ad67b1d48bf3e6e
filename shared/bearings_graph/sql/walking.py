"""Goes through a script statement by statement, into its blocks and routines."""

import re

from bearings.wording import shortened
from bearings_graph.sql import cursors
from bearings_graph.sql.boundaries import statement_end
from bearings_graph.sql.bridging import Bridges, Routine
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.dispatch import dispatch
from bearings_graph.sql.headers import ROUTINE_KINDS, Header, defined_kind, read_header
from bearings_graph.sql.lexing import tokenize
from bearings_graph.sql.script import NotUnderstood, Script, Source
from bearings_graph.sql.tokens import (
    BATCH_END,
    COMMAND,
    Token,
    Tokens,
    after_brackets,
    find,
    has,
    says,
    text_of,
    word,
)

_BODY_OF_ONE_STATEMENT = r"'|\(|SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|CALL|EXECUTE|CREATE"
_FOREIGN_CODE_RUNS_SQL = re.compile(r"\b(?:insert|merge|execute|spi_exec\w*|save_?as_?table|sql)\b", re.IGNORECASE)


def read_script(text: str, dialect: str) -> Script:
    bridges = Bridges(dialect)
    _Walker(bridges, tokenize(text, dialect)).walk()
    return bridges.script


class _Walker:
    """Walks one list of tokens. Each method that takes an index gives back the index at which to go on."""

    def __init__(self, bridges: Bridges, tokens: Tokens) -> None:
        self._bridges, self._tokens, self._dialect = bridges, tokens, bridges.dialect
        self._is_transact = bridges.dialect in TRANSACT_SQL
        self._outer_routines = len(bridges.routines)

    def walk(self) -> None:
        index = 0
        while index < len(self._tokens):
            self._bridges.line = self._tokens[index].line
            index = self._control_flow(index) or self._statement(index)
        self._leave_routines()

    def _leave_routines(self) -> None:
        while len(self._bridges.routines) > self._outer_routines:
            self._bridges.leave_routine()
        self._bridges.is_declaring = False

    def _control_flow(self, index: int) -> int | None:
        """Step over a piece of control flow, if one is at `index`. Conditions load nothing."""
        bridges, tokens = self._bridges, self._tokens
        current = word(tokens, index)
        if current == BATCH_END:
            self._leave_routines()
            bridges.routine.blocks = 0
            return index + 1
        if current in (";", "ELSE", "THEN", "EXCEPTION", "REPEAT") or says(tokens, index, r"DO (?!' |LANGUAGE )\S+"):
            return index + 1
        if current == "<<":
            return index + 3
        if word(tokens, index + 1) == ":" and tokens[index].kind == "word":
            return index + 2
        if current == "BEGIN" and not says(tokens, index + 1, ";|TRAN|TRANSACTION|WORK|DISTRIBUTED|ISOLATION|READ"):
            bridges.routine.blocks += 1
            bridges.is_declaring = False
            if self._is_transact and says(tokens, index + 1, r"ATOMIC WITH \("):
                return after_brackets(tokens, index + 3)
            return index + 1 + says(tokens, index + 1, "TRY|CATCH|ATOMIC")
        if current == "END":
            return self._end(index)
        if current == "DECLARE" and not self._is_transact:
            bridges.is_declaring = True
            return index + 1
        if current == "LOOP":
            bridges.routine.loops.append([])
            return index + 1
        if current in ("IF", "ELSIF", "ELSEIF", "WHILE", "WHEN", "CASE"):
            return statement_end(tokens, index, self._dialect, {"THEN", "LOOP", "DO", "WHEN"})
        if current == "FORALL":
            return statement_end(tokens, index, self._dialect, {"INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE"})
        return None

    def _end(self, index: int) -> int:
        routines, closed = self._bridges.routines, word(self._tokens, index + 1)
        if self._is_transact:  # Its routines end with their batch.
            routines[-1].blocks = max(0, routines[-1].blocks - 1)
            return index + 1 + (closed in ("TRY", "CATCH"))
        if closed in ("LOOP", "FOR"):
            cursors.end_loop(self._bridges)
        elif closed not in ("IF", "CASE", "WHILE", "REPEAT"):
            routines[-1].blocks = max(0, routines[-1].blocks - 1)
            if not routines[-1].blocks and len(routines) > self._outer_routines:
                self._bridges.leave_routine()
        index += 1 + (closed in ("LOOP", "FOR", "IF", "CASE", "WHILE", "REPEAT"))
        has_label = word(self._tokens, index + 1) in (";", BATCH_END, "") and word(self._tokens, index) != BATCH_END
        return index + (has_label and word(self._tokens, index) != "END")

    def _statement(self, start: int) -> int:
        tokens, first = self._tokens, word(self._tokens, start)
        kind = defined_kind(tokens, start)
        if kind is not None and word(tokens, kind) in ROUTINE_KINDS and (first != "ALTER" or self._is_transact):
            self._bridges.script.has_other_work |= not has(tokens[start:kind], "TEMP", "TEMPORARY")
            if kind != start:  # Only a package's members and local routines come without CREATE.
                self._leave_routines()
            return self._routine(kind)
        if first in ("FOR", "FOREACH"):
            end = find(tokens, {"LOOP", "DO", ";"}, start)
            self._try(tokens[start:end])
            return end + 1
        end = start + 1 if first == COMMAND else statement_end(tokens, start, self._dialect)
        if first == "DO" and has(tokens[start:end], "'"):
            body = max(tokens[start:end], key=lambda token: (token.kind == "string", len(token.text)))
            self._quoted_body(tokens[start:end], body, Routine(self._bridges.routine.name))
        # psql takes the result of a SELECT that ends so.
        elif not (first == "SELECT" and text_of(tokens[end : end + 1]).startswith(("\\gexec", "\\gset"))):
            self._try(tokens[start:end])
        return end

    def _try(self, statement: Tokens) -> None:
        """One bad statement costs only itself."""
        line, unread = self._bridges.line, self._bridges.script.unread
        try:
            if inner := dispatch(self._bridges, statement):
                _Walker(self._bridges, inner).walk()
            return
        except RecursionError:
            reason = "nested too deeply"
        except NotUnderstood as error:
            reason = str(error)
            self._known_part(error.known)
        unread.append((line, f"{reason}: {shortened(text_of(statement[:40]), 70)}"))

    def _known_part(self, sql: Tokens) -> None:
        """Dynamic SQL, which is reported once as a whole. It sees no outer variable, so it cannot run itself."""
        routine, unread = self._bridges.routine, self._bridges.script.unread
        texts, routine.texts, reported = routine.texts, {}, len(unread)
        _Walker(self._bridges, sql).walk()
        routine.texts = texts
        del unread[reported:]

    def _routine(self, kind: int) -> int:
        bridges, tokens = self._bridges, self._tokens
        header = read_header(tokens, kind, self._dialect)
        if header.function:
            bridges.script.triggers.setdefault(header.function, []).append(Source(header.table))
            if header.row_names:
                bridges.report(f"{header.function} knows the rows of {header.table} by another name")
        if word(tokens, header.body) in (";", BATCH_END, ""):
            return header.body
        routine = self._entered(header, is_trigger=has(tokens[kind : header.body], "TRIGGER"))
        bridges.script.results.setdefault(routine.name, [])
        if self._is_transact or not says(tokens, header.body, _BODY_OF_ONE_STATEMENT):
            bridges.routines.append(routine)
            return header.body
        end = statement_end(tokens, header.body, self._dialect)
        if word(tokens, header.body) == "'":
            self._quoted_body(tokens[kind:end], tokens[header.body], routine)
        elif has(tokens[header.body : end], "FROM", "INSERT", "UPDATE", "EXECUTE"):
            self._body(tokens[header.body : end], routine)
        return end

    def _entered(self, header: Header, *, is_trigger: bool) -> Routine:
        outer = self._bridges.routine
        routine = outer.inner(f"{outer.name}.{header.name}") if outer.name else Routine(header.name)
        routine.result_table = header.result_table
        if is_trigger:
            rows = {Source(header.table) if header.table else Source(header.name, "trigger")}
            names = ("inserted", "deleted") if self._is_transact else ("new", "old", *header.row_names)
            routine.variables = dict.fromkeys(names, rows)
        return routine

    def _quoted_body(self, statement: Tokens, body: Token, routine: Routine) -> None:
        """A routine or a DO whose body is a string."""
        named = find(statement, {"LANGUAGE"}) + 1
        language = statement[named].value.lower() if named < len(statement) else "sql"
        if language in ("sql", "plpgsql"):
            self._body(tokenize(body.value, self._dialect, body.line), routine)
        elif language not in ("c", "internal") and _FOREIGN_CODE_RUNS_SQL.search(body.value):
            self._bridges.report(f"a routine in {language} is not read")

    def _body(self, tokens: Tokens, routine: Routine) -> None:
        self._bridges.routines.append(routine)
        _Walker(self._bridges, tokens).walk()
        self._bridges.leave_routine()
