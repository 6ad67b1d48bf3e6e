"""What each plain statement does to tables and variables. `walking` handles blocks and routines."""

import re

from bearings.graph.readers.sql.boundaries import QUERY
from bearings.graph.readers.sql.bridging import Bridges, has_rows, single_value
from bearings.graph.readers.sql.clauses import Into, assigned_variables, holds_sql_text, without_into
from bearings.graph.readers.sql.dialects import TRANSACT_SQL
from bearings.graph.readers.sql.queries import analyse
from bearings.graph.readers.sql.script import OWN_TABLE, NotUnderstood, Source
from bearings.graph.readers.sql.tokens import (
    Tokens,
    comma_separated,
    find,
    has,
    keywords,
    name_at,
    outside_brackets,
    phrase,
    says,
    word,
)

DYNAMIC = "dynamic SQL, whose tables are known only when it runs"

_CHANGE_WORDS = ("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE")
_MOVES_A_TABLE = re.compile(
    r"\b(?:RENAME (?:TO|AS)|SET SCHEMA|SWITCH|SWAP WITH|EXCHANGE (?:SUB)?PARTITION|APPEND FROM) "
)
_RUNS_TEXT = re.compile(r"dbms_sql\.parse|exec_ddl_statement|dblink_exec|sp_msforeach|sp_sqlexec|sp_prepexec")
_BUILT_IN_PROCEDURE = re.compile(
    r"dbms_|utl_|raise_|pg_|(?:\w*\.)*(?:sp|xp)_(?:add|help|update|spaceused|send|refresh)"
)


class Statements:
    def __init__(self, bridges: Bridges, dialect: str) -> None:
        self._bridges, self._dialect = bridges, dialect

    def rows(self, query: Tokens) -> set[Source]:
        """What a query's rows come from. Any change that it makes is recorded."""
        bridges = self._bridges
        carried = bridges.carried(query)
        reads, writes = analyse(query, self._dialect)
        for target, sources in writes:
            bridges.write(target, bridges.behind(sources) | carried)
        return bridges.behind(reads) | carried

    def query(self, tokens: Tokens, *, is_procedural: bool) -> None:
        """A SELECT, or a change to a table."""
        bridges = self._bridges
        tokens, into = without_into(tokens)
        verb = find(tokens, {*_CHANGE_WORDS, "SELECT"})
        is_change = word(tokens, verb) in _CHANGE_WORDS
        if is_change and not into and self._is_plain_change(tokens, verb):
            return
        if not is_change and not has(tokens, "FROM", "TABLE", "INSERT") and not into:
            self.call(tokens)
            for variable in assigned_variables(tokens):
                bridges.assign(variable, bridges.carried(tokens), add=True)
            return
        rows = self.rows(tokens)
        if into and self._is_table(into, is_procedural=is_procedural):
            if into.is_temporary or (into.names[0].startswith("#") and not into.is_output):
                bridges.create_temporary(into.names[0])
            bridges.write(into.names[0], rows)
        elif variables := into.names if into else assigned_variables(tokens):
            # A look-up for each row of a loop is a join, written the long way.
            is_rows = (into and into.is_bulk) or has_rows(bridges.carried(tokens))
            for variable in variables:
                bridges.assign(variable, rows if is_rows else single_value(rows, variable))
        elif bridges.routine.name and (not is_change or has(tokens, "RETURNING")):
            bridges.give_back(rows)
        elif not is_change:
            bridges.flow(OWN_TABLE, rows)

    def _is_plain_change(self, tokens: Tokens, verb: int) -> bool:
        """Handle a change that needs no parser: one that names no second table, or that stores a procedure's rows."""
        start = verb + 1
        while word(tokens, start) in ("INTO", "FROM", "ONLY", "IGNORE"):
            start += 1
        target, end = name_at(tokens, start)
        rest = tokens[end:]
        is_insert = word(tokens, verb) in ("INSERT", "REPLACE")
        if is_insert and (run := find(rest, {"EXEC", "EXECUTE"})) < len(rest):
            procedure, _ = name_at(rest, run + 1)
            if not procedure or procedure.startswith("@") or procedure.lower().endswith("sp_executesql"):
                raise NotUnderstood(DYNAMIC)
            self._bridges.write(target, {Source(procedure, "result")})
            return True
        if verb or has(rest, "SELECT", "FROM", "USING", "JOIN", "TABLE", "INTO", "RETURNING"):
            return False
        if not says(rest, 0, r"(?:\( .*|VALUES|DEFAULT)" if is_insert else r"(?:AS )?(?:\w+ )?(?:SET|WHERE)") and rest:
            return False
        if is_insert and not has(rest, "VALUES"):
            return False
        self._bridges.write(target, self._bridges.carried(rest[find(rest, {"VALUES"}) if is_insert else 0 :]))
        return True

    def _is_table(self, into: Into, *, is_procedural: bool) -> bool:
        if self._dialect in TRANSACT_SQL or into.is_temporary or into.names[0].startswith("#"):
            return True
        has_select_into = self._dialect in ("postgres", "redshift", "duckdb", "materialize")
        return has_select_into and not is_procedural and not into.is_output

    def value(self, expression: Tokens, variable: str) -> set[Source]:
        carried = self._bridges.carried(expression)
        if not has(expression, "SELECT"):
            return carried
        rows = self.rows([*keywords("SELECT"), expression[0]._replace(spaced=True), *expression[1:]])
        return rows if has_rows(carried) or has(expression, "ARRAY", "ARRAY_AGG") else single_value(rows, variable)

    def assignment(self, tokens: Tokens) -> None:
        """`x := ...`, `@x int = ...` and the like, or a declaration with no value."""
        variable, _ = name_at(tokens, 0)
        if says(tokens, 1, "(?:AS )?TABLE") and variable.startswith("@"):
            self._bridges.create_temporary(variable, replace=True)
        elif (sign := find(tokens, {":=", "=", "DEFAULT"})) < len(tokens):
            self._bridges.assign(variable, self.value(tokens[sign + 1 :], variable), add=True)

    def call(self, tokens: Tokens) -> None:
        """A call moves no data itself, unless it is handed SQL or the rows of a loop."""
        start = int(word(tokens, 0) in ("CALL", "EXEC", "EXECUTE", "PERFORM", "SELECT"))
        name, end = name_at(tokens, start + 2 * (word(tokens, start + 1) == "="))
        key = name.lower()
        if holds_sql_text(tokens) or _RUNS_TEXT.search(key):
            raise NotUnderstood(DYNAMIC)
        if key.endswith("sp_rename") and not re.search(r"'(?:column|index)'", tokens[-1].text.lower()):
            raise NotUnderstood("it renames a table, and links do not follow a new name")
        is_call = word(tokens, end) == "(" or word(tokens, 0).startswith("EXEC")
        if is_call and not _BUILT_IN_PROCEDURE.match(key) and has_rows(self._bridges.carried(tokens[end:])):
            raise NotUnderstood(f"rows are handed to {name}, and are not followed into it")

    def create_table(self, tokens: Tokens, kind: int) -> None:
        """CREATE TABLE or VIEW, with that word at `kind`."""
        bridges = self._bridges
        name, end = name_at(tokens, kind + 1 + 3 * says(tokens, kind + 1, "IF NOT EXISTS"))
        if not name or name.upper() in ("AS", "SELECT"):
            raise NotUnderstood("it is not clear which table it creates")
        if name.upper() == "IDENTIFIER":
            raise NotUnderstood(DYNAMIC)
        try:
            sources = self._created_from(tokens, end)
        finally:
            if has(tokens[:kind], "TEMP", "TEMPORARY", "VOLATILE") or name.lower().startswith(("#", "pg_temp.")):
                bridges.create_temporary(name, replace=has(tokens[:kind], "REPLACE"))
        if has(tokens[:kind], "RECURSIVE"):  # It calls itself by its name without the schema.
            sources = {source for source in sources if source.name.lower() != name.lower().rpartition(".")[2]}
        bridges.write(name, sources)
        if word(tokens, end) == "TO":  # ClickHouse: a view that feeds a table.
            bridges.write(name_at(tokens, end + 1)[0], {Source(name)})

    def _created_from(self, tokens: Tokens, start: int) -> set[Source]:
        for index in outside_brackets(tokens, start):
            if says(tokens, index, "CLONE|ON (?:TABLE|VIEW)") or (index == start and word(tokens, index) == "FOR"):
                return self._bridges.behind([Source(name_at(tokens, index + 1 + (word(tokens, index) == "ON"))[0])])
            if word(tokens, index) == "SELECT" or (
                word(tokens, index - 1) == "AS" and says(tokens, index, f"{QUERY}|FROM")
            ):
                return self.rows(tokens[index:])
        after_as = find(tokens, {"AS"}, start)
        is_storage = word(tokens, after_as - 1) in ("STORED", "STORE") or says(
            tokens, after_as + 1, "NODE|EDGE|FILETABLE"
        )
        if has(tokens, "SELECT") or (after_as < len(tokens) and not is_storage) or word(tokens, start - 2) == "VIEW":
            raise NotUnderstood(f"not understood as {self._dialect}")
        return set()

    def alter(self, tokens: Tokens) -> None:
        if says(tokens, 0, "RENAME") or (
            says(tokens, 1, "TABLE|VIEW|MATERIALIZED") and _MOVES_A_TABLE.search(phrase(tokens, 0, 30))
        ):
            raise NotUnderstood("it renames or swaps a table, and links do not follow that")

    def drop(self, tokens: Tokens) -> None:
        """DROP or TRUNCATE."""
        start = 1
        while word(tokens, start) in ("TEMPORARY", "TABLE", "VIEW", "IF", "EXISTS", "ONLY"):
            start += 1
        for item in comma_separated(tokens[start:]):
            (self._bridges.drop if word(tokens, 0) == "DROP" else self._bridges.empty)(name_at(item, 0)[0])

    def comment(self, tokens: Tokens) -> None:
        if says(tokens, 1, "ON (?:MATERIALIZED |FOREIGN )?(?:TABLE|VIEW)") and tokens[-1].kind == "string":
            name, _ = name_at(tokens, find(tokens, {"TABLE", "VIEW"}) + 1)
            self._bridges.script.descriptions[name] = " ".join(tokens[-1].value.split())
