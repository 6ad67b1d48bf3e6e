"""Reads what a CREATE creates, and the head of a procedure, function, trigger or package up to its body."""

from typing import NamedTuple

from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.tokens import BATCH_END, Tokens, name_at, outside_brackets, says, word

ROUTINE_KINDS = {"PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "PACKAGE", "TASK", "EVENT", "MACRO"}

_KINDS = {*ROUTINE_KINDS, "TABLE", "VIEW", "SYNONYM", "STREAM", "INDEX", "SCHEMA", "POLICY", "TYPE", "RULE", "PIPE"}
_BARE_BODY = r"BEGIN|DECLARE|SELECT|INSERT INTO|DELETE FROM|MERGE INTO|UPDATE \S+ (?:\. \S+ )?SET|COMPOUND"


class Header(NamedTuple):
    name: str
    body: int  # The index of the body's first token; of a semicolon if there is no body.
    table: str  # The table that a trigger watches.
    function: str  # The function that a Postgres trigger calls.
    result_table: str  # The @table that a T-SQL function returns.
    row_names: list[str]  # What a trigger's REFERENCING calls its rows.


def defined_kind(tokens: Tokens, start: int) -> int | None:
    """The index of the word that says what kind of thing the statement at `start` defines."""
    if says(tokens, start, r"(?:PROCEDURE|FUNCTION|PACKAGE) (?!:= )\S+"):
        return start
    if not says(tokens, start, "CREATE|ALTER|REPLACE (?:VIEW|PROCEDURE|MACRO)"):
        return None
    for index in range(start + 1, start + 18):  # Modifiers may come first, and MySQL's are many.
        if says(tokens, index, rf";|\(|AS|ON|{BATCH_END}|VIEW LOG ON|EVENT SESSION|PARTITION FUNCTION|TEXT SEARCH"):
            break
        if word(tokens, index) in _KINDS:
            return index + says(tokens, index, "TABLE FUNCTION|EVENT TRIGGER")
    return None


def read_header(tokens: Tokens, kind: int, dialect: str) -> Header:
    """`kind` is the index of the word PROCEDURE, or the like."""
    start = kind + 1 + (word(tokens, kind + 1) == "BODY") + 3 * says(tokens, kind + 1, "IF NOT EXISTS")
    name, start = name_at(tokens, start)
    is_trigger = word(tokens, kind) == "TRIGGER"
    table = function = result_table = ""
    row_names = []
    bare_body = "BEGIN|RETURN" if dialect in TRANSACT_SQL else _BARE_BODY
    body = len(tokens)
    for index in outside_brackets(tokens, start):
        current, before = tokens[index].word, tokens[index - 1]
        if current in ("AS", "IS", "DO"):
            is_alias = is_trigger and before.word in ("NEW", "OLD", "TABLE", "ROW")
            if not is_alias and before.kind != "variable" and before.word not in ("EXECUTE", "EXEC"):
                body = index + 1
                break
        elif current in (";", BATCH_END) or says(tokens, index, bare_body):
            body = index
            break
        elif is_trigger and current == "ON" and not table:
            table = name_at(tokens, index + 1)[0]
        elif is_trigger and says(tokens, index, "EXECUTE (?:FUNCTION|PROCEDURE)"):
            function = name_at(tokens, index + 2)[0]
        elif current == "TABLE" and before.kind == "variable":
            result_table = before.text.casefold()
        elif is_trigger and current in ("NEW", "OLD"):
            alias = index + 1 + says(tokens, index + 1, "TABLE|ROW")
            row_names.append(name_at(tokens, alias + (word(tokens, alias) == "AS"))[0].casefold())
    return Header(name, body, table, function, result_table, row_names)
