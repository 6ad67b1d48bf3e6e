"""Queries, changes and assignments: where their rows come from, and where they go."""

import re

from bearings_graph.sql import calls
from bearings_graph.sql.bridging import Bridges, has_rows, single_value, variable_key
from bearings_graph.sql.clauses import CHANGE_WORDS, Into, assigned_variables, without_into
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.dynamic import text_built
from bearings_graph.sql.queries import analyse
from bearings_graph.sql.script import DYNAMIC, OWN_TABLE, NotUnderstood, Source
from bearings_graph.sql.tokens import Tokens, comma_separated, find, has, keywords, name_at, phrase, says, word

_ASSIGNS = {":=", "=", "DEFAULT"}


def rows_of(bridges: Bridges, query: Tokens) -> set[Source]:
    """What a query's rows come from. Any change that it makes is recorded."""
    if (rows := _plain_change(bridges, query)) is not None:
        return rows
    carried = bridges.carried(query)
    reads, writes = analyse(query, bridges.dialect)
    for target, sources in writes:
        bridges.write(target, bridges.behind(sources) | carried)
    return bridges.behind(reads) | carried


def query(bridges: Bridges, tokens: Tokens) -> None:
    """A SELECT, or a change to a table."""
    tokens, into = without_into(tokens)
    verb = find(tokens, {*CHANGE_WORDS, "SELECT"})
    is_change = word(tokens, verb) in CHANGE_WORDS
    if is_change or has(tokens, "FROM", "TABLE", "INSERT", "UPDATE") or into:
        if into and _is_table(bridges, into):
            _into_table(bridges, tokens, into)
            return
        rows = rows_of(bridges, tokens)
    else:
        calls.call(bridges, tokens)
        rows = bridges.carried(tokens)
    if variables := into.names if into else assigned_variables(tokens):
        is_rows = (into and into.is_bulk) or _gives_rows(bridges, tokens)
        for variable in variables:
            bridges.assign(variable, rows if is_rows else single_value(rows, variable))
    elif bridges.routine.name and (not is_change or has(tokens, "RETURNING")):
        bridges.give_back(rows)
    elif not is_change and not calls.is_built_in(name_at(tokens, verb + 1)[0]):
        bridges.flow(OWN_TABLE, rows)


def _is_table(bridges: Bridges, into: Into) -> bool:
    """Whether INTO names a table, and not variables."""
    if bridges.dialect in TRANSACT_SQL or into.is_temporary:
        return True
    has_select_into = bridges.dialect in ("postgres", "redshift", "duckdb", "materialize")
    return has_select_into and not bridges.routine.blocks and not into.is_output


def _into_table(bridges: Bridges, tokens: Tokens, into: Into) -> None:
    try:
        rows = rows_of(bridges, tokens)
    finally:  # Even if its query is not understood, a temp table must not pass for a lasting one.
        if into.is_temporary and not into.is_output:
            bridges.create_temporary(into.names[0])
    bridges.write(into.names[0], rows)


def _plain_change(bridges: Bridges, tokens: Tokens) -> set[Source] | None:
    """Record a change that needs no parser, as it names no second table. The result is what it could return."""
    verb, start = word(tokens, 0), 1
    while word(tokens, start) in ("INTO", "FROM", "ONLY", "IGNORE"):
        start += 1
    target, end = name_at(tokens, start)
    rest = tokens[end:]
    if verb not in CHANGE_WORDS or has(rest, "SELECT", "FROM", "USING", "JOIN", "TABLE", "INTO"):
        return None
    if verb == "INSERT" and (run := find(rest, {"EXEC", "EXECUTE"})) < len(rest):
        sources = {calls.result_of(rest[run:])}
    elif verb in ("INSERT", "REPLACE") and has(rest, "VALUES") and says(rest, 0, r"\(|VALUES|DEFAULT|OVERRIDING"):
        sources = bridges.carried(rest[find(rest, {"VALUES"}) :])
    elif verb in ("UPDATE", "DELETE") and says(rest, 0, r"(?:AS )?(?:\w+ )?(?:SET|WHERE)"):
        sources = bridges.carried(rest)
    elif verb == "DELETE" and not rest:
        bridges.empty(target)
        sources = set()
    else:
        return None
    bridges.write(target, sources)
    return sources | bridges.behind([Source(target)])


def _value(bridges: Bridges, expression: Tokens, variable: str) -> set[Source]:
    # PL/pgSQL takes a whole query without its SELECT: `n := count(*) FROM t`.
    if not has(expression, "SELECT") and find(expression, {"FROM"}) == len(expression):
        return bridges.carried(expression)
    rows = rows_of(bridges, keywords("SELECT") + expression)
    return rows if _gives_rows(bridges, expression) else single_value(rows, variable)


def _gives_rows(bridges: Bridges, query: Tokens) -> bool:
    """Whether one value stands for many rows: it gathers them, or is looked up for each row of a loop."""
    gathers = re.search(r"\b(?:ARRAY|ARRAY_AGG|JSONB?_AGG) \( ", phrase(query, 0, len(query)))
    return bool(gathers) or has_rows(bridges.carried(query))


def is_assignment(tokens: Tokens) -> bool:
    return find(tokens, _ASSIGNS) < find(tokens, {"SELECT", "SET", "INTO"})


def assignment(bridges: Bridges, tokens: Tokens) -> None:
    """`x := ...`, `@x int = ...` and the like, or a declaration with no value."""
    variable, _ = name_at(tokens, 0)
    if says(tokens, 1, "(?:AS )?TABLE") and variable.startswith("@"):
        bridges.create_temporary(variable, replace=True)
    elif (sign := find(tokens, _ASSIGNS)) < len(tokens):
        routine, key, expression = bridges.routine, variable_key(variable), tokens[sign + 1 :]
        text = text_built(bridges, tokens[:sign] + expression if word(tokens, sign - 1) == "+" else expression)
        # It may be in one branch of an IF, so the old value counts too; but a new loop reuses a variable afresh.
        is_reused = sign == 1 and bool(routine.loops) and key in routine.spent
        bridges.assign(variable, _value(bridges, expression, variable), add=not is_reused)
        if "." not in variable:
            routine.texts[key] = text


def assignments(bridges: Bridges, tokens: Tokens) -> None:
    """SET, DECLARE or LET."""
    for each in comma_separated(tokens[1:]):
        assignment(bridges, each)


def give_back(bridges: Bridges, tokens: Tokens) -> None:
    """RETURN in all its forms, and PIPE ROW."""
    result = tokens[1 + says(tokens, 1, "QUERY|NEXT|ROW") :]
    if word(result, 0) == "EXECUTE":
        raise NotUnderstood(DYNAMIC)
    if word(tokens, 1) == "QUERY" or says(result, 0, r"(?:\( )*(?:SELECT|WITH)"):
        bridges.give_back(rows_of(bridges, result))
    elif word(tokens, 1) == "NEXT" and not result:  # It returns the OUT parameters.
        bridges.give_back(set().union(*bridges.routine.variables.values()))
    else:
        bridges.give_back(_value(bridges, result, "its result"))
