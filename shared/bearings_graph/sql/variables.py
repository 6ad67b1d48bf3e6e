"""The facts of procedural code: assignments, cursors, loops, and what a routine returns."""

import re
from collections.abc import Generator

from bearings_graph.sql.boundaries import QUERY
from bearings_graph.sql.calls import call
from bearings_graph.sql.clauses import CHANGE_WORDS, without_into
from bearings_graph.sql.facts import Effect, Effects, Node, Place, Sources, Write
from bearings_graph.sql.loads import gathers_rows, rows_of
from bearings_graph.sql.tokens import (
    Tokens,
    find,
    has,
    inside_brackets,
    keywords,
    name_at,
    outside_brackets,
    says,
    separated,
    word,
)

ASSIGNS = {":=", "=", "DEFAULT"}
_READS_ITS_ARGUMENT = r"(?:CE_COLUMN_TABLE|CE_(?:JOIN|OLAP|CALC)_VIEW|APPLY_FILTER) \("  # In HANA.


def assignments(at: Place, tokens: Tokens) -> Effects:
    for each in separated(tokens[1:]):
        yield from assignment(at, each)


def assignment(at: Place, tokens: Tokens) -> Effects:
    """`x := ...`, `@x int = ...` and the like, or a declaration with no value."""
    name, end = name_at(tokens, 0)
    sign = find(tokens, ASSIGNS)
    expression = tokens[sign + 1 :]
    if says(expression, 0, "SELECT|WITH") or says(tokens, 1, "(?:AS )?TABLE"):  # A table variable.
        rows = (yield from rows_of(at, expression)) if expression else set()
        yield Write(at.routine.variable(name, of_rows=True), rows, "declare")
    elif not expression:
        yield Write(at.routine.variable(name), mode="declare")
    else:
        rows, is_single = yield from _value(at, expression)
        if word(tokens, sign - 1) == "+":
            expression, rows = tokens[:sign] + expression, {*rows, at.routine.variable(name)}
        is_element = word(tokens, end) in ("(", "[")
        write = at.routine.assign(name + "." * is_element, rows, is_single, expression)
        is_declaration = end < sign and not is_element and word(tokens, end) != "+"
        yield write._replace(mode="declare") if is_declaration else write


def _value(at: Place, expression: Tokens) -> Generator[Effect, None, tuple[Sources, bool]]:
    """What an expression comes from, and whether it is a single value."""
    if says(expression, 0, _READS_ITS_ARGUMENT):
        return {Node(name_at(expression, 2)[0])}, False
    # PL/pgSQL takes a whole query without its SELECT: `n := count(*) FROM t`.
    if has(expression, "SELECT") or find(expression, {"FROM"}) < len(expression):
        return (yield from rows_of(at, keywords("SELECT") + expression)), not gathers_rows(expression)
    return at.routine.variables_in(expression, with_cursors=True), False


def result(at: Place, tokens: Tokens) -> Effects:
    """RETURN in all its forms, and PIPE ROW."""
    returned = tokens[1 + says(tokens, 1, "QUERY|NEXT|ROW") :]
    if word(tokens, 1) == "QUERY" or says(returned, 0, r"(?:\( )*(?:SELECT|WITH)"):
        rows, is_single = (yield from rows_of(at, returned)), False
    else:
        rows, is_single = yield from _value(at, returned)
    if at.routine.name:
        yield Write(at.routine.result, rows, is_single=is_single)


def cursor(at: Place, tokens: Tokens) -> Effects:
    """`c CURSOR FOR query`, `CURSOR c IS query`, `OPEN c FOR query` or `OPEN c(arguments)`."""
    while word(tokens, 0) in ("OPEN", "CURSOR", "SET", "DECLARE", "LET"):
        tokens = tokens[1:]
    name, end = name_at(tokens, 0)
    if query := tokens[find(tokens, {"FOR", "IS"}) + 1 :]:
        yield Write(at.routine.variable(name, of_rows=True), (yield from rows_of(at, query)), "replace")
    elif word(tokens, end) == "(":
        yield Write(at.routine.variable(name, of_rows=True), at.routine.variables_in(tokens[end:]))


def fetch(at: Place, tokens: Tokens) -> Effects:
    tokens, into = without_into(tokens)
    rows = {Node(tokens[find(tokens, {"LIMIT"}) - 1].value, "cursor")}
    yield from (at.routine.assign(name, rows) for name in (into.names if into else ()))


def loop(at: Place, tokens: Tokens) -> Effects:
    """`FOR row IN rows`, up to its LOOP."""
    split = find(tokens, {"IN", "AS"})
    over = tokens[split + 1 :]
    rows: Sources
    if word(tokens, 0) == "FOREACH":
        rows = at.routine.variables_in(over)
    elif any(word(over, index) == "." == word(over, index + 1) for index in outside_brackets(over)):
        rows = set()  # A range of numbers.
    elif says(over, 0, f"{QUERY}|INSERT|UPDATE|DELETE|EXECUTE"):
        rows = yield from rows_of(at, over)
    else:
        name, end = name_at(over, 0)
        rows = {Node(name, "cursor"), *at.routine.variables_in(over[end:])}
    yield from (Write(at.routine.variable(name_at(each, 0)[0]), rows, "local") for each in separated(tokens[1:split]))


def prepare(at: Place, tokens: Tokens) -> Effects:
    """A prepared statement is a variable that holds its text, unless it is written out and can be read at once."""
    is_text = word(tokens, 2) == "FROM"
    yield at.routine.assign(name_at(tokens, 1)[0], set(), value=tokens[3:] if is_text else [])
    if not is_text and has(statement := tokens[find(tokens, {"AS"}) + 1 :], *CHANGE_WORDS):
        yield from rows_of(at, statement)


def method_or_call(at: Place, tokens: Tokens) -> Effects:
    """Some calls only act on a variable: HANA's `:rows.INSERT(...)`, and those on a cursor of Oracle's DBMS_SQL."""
    name, end = name_at(tokens, 0)
    given = [each[find(each, {"=>"}) + 1 :] or each for each in separated(inside_brackets(tokens, end))]
    if name.startswith(":") or name.lower().endswith(".insert"):
        yield Write(at.routine.variable(name, of_rows=True), at.routine.variables_in(tokens[end:]))
    elif re.search(r"dbms_sql\.(?:column_value|define_array)", name.lower()) and given[2:]:
        yield at.routine.assign(name_at(given[2], 0)[0], {Node(name_at(given[0], 0)[0], "cursor")})
    elif name.lower().endswith("dbms_sql.parse") and given[1:]:
        yield from cursor(at, given[0] + keywords("FOR") + given[1])
    else:
        yield from call(at, tokens)
