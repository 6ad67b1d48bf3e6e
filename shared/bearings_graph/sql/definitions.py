"""Statements that create, change or drop tables and views."""

import re

from bearings_graph.sql.boundaries import QUERY
from bearings_graph.sql.bridging import Bridges
from bearings_graph.sql.dialects import is_temporary_name
from bearings_graph.sql.headers import defined_kind
from bearings_graph.sql.script import DYNAMIC, NotUnderstood, Source
from bearings_graph.sql.statements import rows_of
from bearings_graph.sql.tokens import (
    Tokens,
    comma_separated,
    find,
    has,
    name_at,
    outside_brackets,
    phrase,
    says,
    word,
)

_MOVES_A_TABLE = re.compile(r" (?:RENAME (?:TO|AS)|SET SCHEMA|SWITCH|SWAP WITH|EXCHANGE \w*PARTITION|APPEND FROM) ")


def create(bridges: Bridges, tokens: Tokens) -> None:
    kind = defined_kind(tokens, 0) or 0
    if word(tokens, kind) in ("TABLE", "VIEW", "SYNONYM", "STREAM"):
        _create_table(bridges, tokens, kind)
    elif word(tokens, kind) == "RULE":
        if has(tokens[find(tokens, {"DO"}) :], "SELECT", "INSERT", "UPDATE", "DELETE"):
            raise NotUnderstood("rules are not read")
    elif has(tokens, "SELECT") and word(tokens, kind) not in ("POLICY", "PIPE"):
        raise NotUnderstood("this kind of object is not read")


def _create_table(bridges: Bridges, tokens: Tokens, kind: int) -> None:
    """`kind` is the index of the word TABLE, or the like."""
    modifiers = tokens[:kind]
    name, end = name_at(tokens, kind + 1 + 3 * says(tokens, kind + 1, "IF NOT EXISTS"))
    if name.upper() in ("", "AS", "SELECT"):
        raise NotUnderstood("it is not clear which table it creates")
    if name.upper() == "IDENTIFIER":
        raise NotUnderstood(DYNAMIC)
    is_temporary = has(modifiers, "TEMP", "TEMPORARY", "VOLATILE") or is_temporary_name(name)
    try:
        sources = _created_from(bridges, tokens[end:], is_view=word(tokens, kind) == "VIEW")
    finally:  # Even if its query is not understood, a temp table must not pass for a lasting one.
        if is_temporary:
            bridges.create_temporary(name, replace=has(modifiers, "REPLACE"))
        else:
            bridges.forget_temporary(name)
    if has(modifiers, "RECURSIVE"):  # It calls itself by its name without the schema.
        sources = {source for source in sources if source.name.lower() != name.lower().rpartition(".")[2]}
    if sources or not is_temporary:
        bridges.write(name, sources)
    if word(tokens, end) == "TO":  # ClickHouse: a view that feeds a table.
        bridges.write(name_at(tokens, end + 1)[0], {Source(name)})


def _created_from(bridges: Bridges, definition: Tokens, *, is_view: bool) -> set[Source]:
    for index in outside_brackets(definition):
        current = word(definition, index)
        if says(definition, index, "CLONE|ON (?:TABLE|VIEW)") or (current == "FOR" and not index):
            return bridges.behind([Source(name_at(definition, index + 1 + (current == "ON"))[0])])
        if current == "SELECT" or (word(definition, index - 1) == "AS" and says(definition, index, f"{QUERY}|FROM")):
            return rows_of(bridges, definition[index:])
    has_other_as = any(
        word(definition, index) == "AS" and not says(definition, index - 1, r"STORED?|\S+ AS (?:NODE|EDGE|FILETABLE)")
        for index in outside_brackets(definition)
    )
    if is_view or has_other_as or has(definition, "SELECT"):
        raise NotUnderstood(f"not understood as {bridges.dialect}")
    return set()


def alter(bridges: Bridges, tokens: Tokens) -> None:
    """ALTER or RENAME."""
    if word(tokens, 1) == "VIEW" and has(tokens, "SELECT"):
        create(bridges, tokens)
    elif word(tokens, 0) == "RENAME" or (
        says(tokens, 1, "TABLE|VIEW|MATERIALIZED") and _MOVES_A_TABLE.search(phrase(tokens, 0, 30))
    ):
        raise NotUnderstood("it renames or swaps a table, and links do not follow that")


def drop(bridges: Bridges, tokens: Tokens) -> None:
    """DROP or TRUNCATE."""
    start = 1
    while word(tokens, start) in ("TEMPORARY", "TABLE", "VIEW", "IF", "EXISTS", "ONLY"):
        start += 1
    forget = bridges.drop if word(tokens, 0) == "DROP" else bridges.empty
    for item in comma_separated(tokens[start:]):
        forget(name_at(item, 0)[0])


def comment(bridges: Bridges, tokens: Tokens) -> None:
    if says(tokens, 1, "ON (?:MATERIALIZED |FOREIGN )?(?:TABLE|VIEW)") and tokens[-1].kind == "string":
        name, _ = name_at(tokens, find(tokens, {"TABLE", "VIEW"}) + 1)
        bridges.script.descriptions[name] = " ".join(tokens[-1].value.split())
