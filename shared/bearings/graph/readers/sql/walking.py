"""Goes through a script statement by statement, into its blocks and routines."""

import re
from collections.abc import Callable

from bearings.graph.readers.sql.boundaries import QUERY, statement_end
from bearings.graph.readers.sql.bridging import Bridges, Routine
from bearings.graph.readers.sql.cursors import Cursors
from bearings.graph.readers.sql.dialects import TRANSACT_SQL
from bearings.graph.readers.sql.headers import ROUTINE_KINDS, Header, read_header
from bearings.graph.readers.sql.lexing import tokenize
from bearings.graph.readers.sql.script import NotUnderstood, Script, Source
from bearings.graph.readers.sql.statements import DYNAMIC, Statements
from bearings.graph.readers.sql.tokens import (
    BATCH_END,
    COMMAND,
    Token,
    Tokens,
    comma_separated,
    find,
    has,
    name_at,
    says,
    text_of,
    word,
)
from bearings.wording import shortened

_TABLE_KINDS = {"TABLE", "VIEW", "SYNONYM", "STREAM"}
_OTHER_KINDS = {"INDEX", "SCHEMA", "POLICY", "TYPE", "RULE", "PUBLICATION", "STATISTICS", "PIPE", "ROLE", "SEQUENCE"}
_QUERY_WORDS = {"SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "FROM", "VALUES", "TABLE", "("}
_NO_FLOW = frozenset(
    """
    ABORT ANALYSE ANALYZE ASSERT AUDIT BACKUP BREAK BULK CHECKPOINT CLOSE CLUSTER COLLECT COMMIT CONTINUE COPY
    DATABASE DBCC DEALLOCATE DENY DESC DESCRIBE DISABLE DISCARD ENABLE EXIT EXPLAIN FLUSH GET GOTO GRANT IMPORT
    INSTALL ITERATE KILL LEAVE LIST LISTEN LOAD LOCK MOVE MSCK NOTIFY NULL OPTIMIZE PRAGMA PRINT PURGE PUT QUIT
    RAISE RAISERROR REASSIGN RECONFIGURE REFRESH REINDEX RELEASE RESET RESIGNAL RESTORE REVERT REVOKE ROLLBACK SAVE
    SAVEPOINT SECURITY SHOW SIGNAL START SUBTYPE THROW TYPE UNLISTEN UNLOAD UNLOCK UNSET UNTIL USE VACUUM WAITFOR
    """.split()  # noqa: SIM905  A list would take a line for each word.
)
_ONE_STATEMENT = r"\(|SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|CALL|EXECUTE|CREATE"
_HARMLESS_TEXT = re.compile(
    r"\s*(?:TRUNCATE|DROP|ANALY[SZ]E|VACUUM|GRANT|REVOKE|COMMENT|REFRESH|REINDEX|SET|ALTER\s+(?:INDEX|SESSION|SEQUENCE)"
    r"|CREATE\s+(?:UNIQUE\s+)?(?:INDEX|SCHEMA|SEQUENCE))\b[^;]*;?\s*",
    re.IGNORECASE,
)
_INCLUDE = re.compile(
    r"(?:\\(?:ir?|include(?:_relative)?)\s|:r\s|@@?|START\s|SOURCE\s)\s*['\"]?([^'\";]+)", re.IGNORECASE
)


def read_script(text: str, dialect: str) -> Script:
    walker = _Walker(dialect)
    walker.walk(tokenize(text, dialect))
    return walker.bridges.script


class _Walker:
    def __init__(self, dialect: str) -> None:
        self.bridges = Bridges()
        self._dialect = dialect
        self._is_transact = dialect in TRANSACT_SQL
        self._statements = Statements(self.bridges, dialect)
        self._cursors = Cursors(self.bridges, self._statements)
        self._is_declaring = False
        self._prepared: set[str] = set()

    def walk(self, tokens: Tokens) -> None:
        routines = self.bridges.routines
        floor = len(routines)
        index = 0
        while index < len(tokens):
            self.bridges.line = tokens[index].line
            if word(tokens, index) == BATCH_END:
                del routines[floor:]
                routines[-1].blocks, self._is_declaring = 0, False
                index += 1
            else:
                index = self._structure(tokens, index, floor) or self._next_statement(tokens, index, floor)
        del routines[floor:]

    def _structure(self, tokens: Tokens, index: int, floor: int) -> int | None:
        """Step over a piece of control flow, if one is at `index`."""
        current, routine = word(tokens, index), self.bridges.routine
        if current in (";", "ELSE", "THEN", "EXCEPTION", "REPEAT") or says(tokens, index, r"DO (?!' |LANGUAGE )\S+"):
            return index + 1
        if current == "<<":
            return index + 3
        if word(tokens, index + 1) == ":" and tokens[index].kind == "word":
            return index + 2
        if current == "BEGIN" and not says(tokens, index + 1, ";|TRAN|TRANSACTION|WORK|DISTRIBUTED|ISOLATION|READ"):
            routine.blocks, self._is_declaring = routine.blocks + 1, False
            return index + 1 + says(tokens, index + 1, "TRY|CATCH|ATOMIC")
        if current == "END":
            return self._end(tokens, index, floor)
        if current == "DECLARE" and not self._is_transact:
            self._is_declaring = True
            return index + 1
        if current == "LOOP":
            routine.loops.append([])
            return index + 1
        if current in ("IF", "ELSIF", "ELSEIF", "WHILE", "WHEN", "CASE"):
            return statement_end(tokens, index, self._dialect, {"THEN", "LOOP", "DO", "WHEN"})
        if current == "FORALL":
            return statement_end(tokens, index, self._dialect, {"INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE"})
        return None

    def _end(self, tokens: Tokens, index: int, floor: int) -> int:
        routine, closed = self.bridges.routine, word(tokens, index + 1)
        if self._is_transact:  # Its routines end with their batch.
            routine.blocks = max(0, routine.blocks - 1)
            return index + 1 + (closed in ("TRY", "CATCH"))
        if closed in ("LOOP", "FOR"):
            self._cursors.end_loop()
        elif closed not in ("IF", "CASE", "WHILE", "REPEAT"):
            routine.blocks = max(0, routine.blocks - 1)
            if not routine.blocks and len(self.bridges.routines) > floor:
                self.bridges.routines.pop()
        return statement_end(tokens, index, self._dialect, {"CREATE"}) if closed != "CASE" else index + 2

    def _next_statement(self, tokens: Tokens, start: int, floor: int) -> int:
        first = word(tokens, start)
        kind = _defined_kind(tokens, start)
        if kind is not None and word(tokens, kind) in ROUTINE_KINDS and (first != "ALTER" or self._is_transact):
            if first != word(tokens, kind):  # Only a package's members and local routines come without CREATE.
                del self.bridges.routines[floor:]
            return self._routine(tokens, kind)
        if first in ("FOR", "FOREACH"):
            end = find(tokens, {"LOOP", "DO", ";"}, start)
            self._try(tokens[start:end], None)
            return end + 1
        end = start + 1 if first == COMMAND else statement_end(tokens, start, self._dialect)
        if word(tokens, end) == COMMAND and tokens[end].text.startswith(("\\gexec", "\\gset")):
            if tokens[end].text.startswith("\\gexec"):
                self.bridges.report(DYNAMIC)
            return end + 1
        self._try(tokens[start:end], None if kind is None else kind - start)
        return end

    def _try(self, statement: Tokens, kind: int | None) -> None:
        """One bad statement costs only itself."""
        line = self.bridges.line
        try:
            if any(token.kind == "unclosed" for token in statement):
                raise NotUnderstood("a quote or a comment is not closed")
            self._statement(statement, kind)
        except (NotUnderstood, RecursionError) as error:
            reason = error if isinstance(error, NotUnderstood) else "nested too deeply"
            self.bridges.script.unread.append((line, f"{reason}: {shortened(text_of(statement[:40]), 70)}"))

    def _statement(self, tokens: Tokens, kind: int | None) -> None:
        statements, first = self._statements, word(tokens, 0)
        routines = self.bridges.routines
        is_procedural = len(routines) > 1 or routines[0].blocks > 0
        if says(tokens, 1, ":=|=") and is_procedural:
            statements.assignment(tokens)
        elif kind is not None and word(tokens, kind) in _TABLE_KINDS and (first != "ALTER" or _redefines(tokens, kind)):
            statements.create_table(tokens, kind)
        elif first == "CREATE":
            if has(tokens, "SELECT", "INSERT") and word(tokens, kind or 0) not in ("POLICY", "PIPE"):
                raise NotUnderstood("this kind of object is not read")
        elif first in _NO_FLOW or first == "BEGIN" or says(tokens, 0, "UPDATE STATISTICS"):
            return
        elif first in _QUERY_WORDS:
            statements.query(tokens, is_procedural=is_procedural)
        elif find(tokens, {"CURSOR"}) < len(tokens):
            self._cursors.declare(tokens[first in ("DECLARE", "SET", "LET") :])
        elif first in ("SET", "DECLARE", "LET"):
            for assignment in comma_separated(tokens[1:]):
                statements.assignment(assignment)
        elif handle := self._handlers().get(first):
            handle(tokens)
        elif (is_procedural or self._is_declaring) and find(tokens, {":=", "=", "DEFAULT"}) < find(tokens, {"SELECT"}):
            statements.assignment(tokens)
        elif (is_procedural or self._is_declaring) and not has(tokens, "SELECT", "INTO", "SET", "JOIN"):
            statements.call(tokens)  # Or a declaration.
        else:
            raise NotUnderstood(f"not understood as {self._dialect}")

    def _handlers(self) -> dict[str, Callable[[Tokens], None]]:
        statements, cursors = self._statements, self._cursors
        return {
            **dict.fromkeys(["ALTER", "RENAME"], statements.alter),
            **dict.fromkeys(["DROP", "TRUNCATE"], statements.drop),
            **dict.fromkeys(["CALL", "PERFORM"], statements.call),
            **dict.fromkeys(["EXEC", "EXECUTE"], self._execute),
            **dict.fromkeys(["FOR", "FOREACH"], cursors.loop),
            **dict.fromkeys(["RETURN", "PIPE"], self._return),
            **dict.fromkeys([COMMAND, "SOURCE"], self._include),
            "COMMENT": statements.comment,
            "DO": self._quoted_body,
            "FETCH": cursors.fetch,
            "OPEN": cursors.open,
            "PREPARE": self._prepare,
        }

    def _routine(self, tokens: Tokens, kind: int) -> int:
        bridges = self.bridges
        header = read_header(tokens, kind, self._dialect)
        if header.function:
            bridges.script.triggers.setdefault(header.function, []).append(Source(header.table))
        if word(tokens, header.body) in (";", BATCH_END, ""):
            return header.body
        bridges.routines.append(self._entered(header, has(tokens[kind : header.body], "TRIGGER")))
        bridges.give_back(set())
        is_quoted = word(tokens, header.body) == "'"
        if not is_quoted and (self._is_transact or not says(tokens, header.body, _ONE_STATEMENT)):
            return header.body
        end = statement_end(tokens, header.body, self._dialect)
        if is_quoted:
            self._quoted_body(tokens[kind:end], tokens[header.body])
        elif has(tokens[header.body : end], "FROM", "INSERT", "UPDATE", "EXECUTE"):
            self.walk(tokens[header.body : end])
        bridges.routines.pop()
        return end

    def _entered(self, header: Header, is_trigger: bool) -> Routine:
        outer = self.bridges.routine
        routine = outer.inner(f"{outer.name}.{header.name}") if outer.name else Routine(header.name)
        routine.result_table = header.result_table
        if is_trigger:
            rows = {Source(header.table) if header.table else Source(header.name, "trigger")}
            routine.variables = dict.fromkeys(("inserted", "deleted") if self._is_transact else ("new", "old"), rows)
        return routine

    def _quoted_body(self, statement: Tokens, body: Token | None = None) -> None:
        """The body of a routine or a DO, given as a string."""
        body = body or next((token for token in reversed(statement) if token.text.startswith("$")), statement[-1])
        at = find(statement, {"LANGUAGE"}) + 1
        language = (statement[at].value if at < len(statement) else "sql").lower()
        if language in ("sql", "plpgsql"):
            self.bridges.routines.append(self.bridges.routine.inner(self.bridges.routine.name))
            self.walk(tokenize(body.value, self._dialect, body.line))
            self.bridges.routines.pop()
            self._is_declaring = False
        elif re.search(r"(?i)\b(?:insert|merge|execute|spi_exec\w*|save_?as_?table|sql)\b", body.value):
            self.bridges.report(f"a routine in {language} is not read")

    def _execute(self, tokens: Tokens) -> None:
        name, end = name_at(tokens, 1)
        runs_text = name.upper() == "IMMEDIATE" or name.lower().endswith("sp_executesql")
        is_variable = name.startswith("@") and word(tokens, end) != "="
        if name and not runs_text and not is_variable and self._dialect in (*TRANSACT_SQL, "oracle", "teradata"):
            self._statements.call(tokens)
            return
        if says(tokens, 1, "TASK") or name.lower() in self._prepared:
            return
        text = tokens[end if runs_text else 1 :]
        text = [
            token for token in text[: find(text, {"USING", "INTO", ","})] if token.word not in ("(", ")", "||", "+")
        ]
        strings = [token.value for token in text if token.kind == "string"]
        if strings and len(strings) == len(text) and not has(tokens, "AT"):
            self._run_text("".join(strings), text[0].line)
        elif not says(text, 0, "(?:FORMAT )?'") or not _HARMLESS_TEXT.fullmatch(" ".join(strings)):
            raise NotUnderstood(DYNAMIC)

    def _run_text(self, text: str, line: int) -> None:
        """SQL in a constant string. It cannot see the caller's variables, and its SELECT loads nothing."""
        tokens = tokenize(text, self._dialect, line)
        if not says(tokens, 0, QUERY) or has(tokens, "INTO", "UPDATE", "DELETE", "INSERT"):
            self.walk(tokens)

    def _prepare(self, tokens: Tokens) -> None:
        if word(tokens, 2) == "FROM":
            raise NotUnderstood(DYNAMIC)
        self._prepared.add(name_at(tokens, 1)[0].lower())
        if has(statement := tokens[find(tokens, {"AS"}) + 1 :], "INSERT", "UPDATE", "DELETE", "MERGE"):
            self.walk(statement)

    def _return(self, tokens: Tokens) -> None:
        result = tokens[1 + says(tokens, 1, "QUERY|NEXT|ROW") :]
        if word(result, 0) == "EXECUTE":
            raise NotUnderstood(DYNAMIC)
        is_query = word(tokens, 1) == "QUERY" or says(result, 0, r"(?:\( )*(?:SELECT|WITH)")
        rows = self._statements.rows(result) if is_query else self._statements.value(result, "its result")
        self.bridges.give_back(rows)

    def _include(self, tokens: Tokens) -> None:
        if include := _INCLUDE.match(text_of(tokens)):
            self.bridges.script.includes.append((self.bridges.line, include[1].strip()))


def _defined_kind(tokens: Tokens, start: int) -> int | None:
    """The index of the word that says what a CREATE creates."""
    if says(tokens, start, r"(?:PROCEDURE|FUNCTION|PACKAGE) (?!:= )\S+"):
        return start
    if not says(tokens, start, "CREATE|ALTER|REPLACE (?:VIEW|PROCEDURE|MACRO)"):
        return None
    for index in range(start + 1, start + 18):
        current = word(tokens, index)
        if current in (";", "(", "AS", "ON", BATCH_END):
            break
        if says(tokens, index, "TABLE FUNCTION|EVENT TRIGGER"):
            return index + 1
        if says(tokens, index, "VIEW LOG ON|EVENT SESSION|PARTITION FUNCTION"):
            break
        if current in ROUTINE_KINDS or current in _TABLE_KINDS or current in _OTHER_KINDS:
            return index
    return None


def _redefines(alter: Tokens, kind: int) -> bool:
    return word(alter, kind) == "VIEW" and has(alter, "SELECT")
