"""Rows that a routine handles one at a time."""

from bearings_graph.sql.boundaries import QUERY
from bearings_graph.sql.bridging import Bridges, variable_key
from bearings_graph.sql.script import DYNAMIC, NotUnderstood, Source
from bearings_graph.sql.statements import rows_of
from bearings_graph.sql.tokens import Tokens, comma_separated, find, name_at, outside_brackets, says, word

_GIVES_ROWS = f"{QUERY}|INSERT|UPDATE|DELETE"


def declare(bridges: Bridges, tokens: Tokens) -> None:
    """`c CURSOR FOR query`, or `CURSOR c IS query`."""
    key = variable_key(name_at(tokens, int(word(tokens, 0) in ("CURSOR", "DECLARE", "SET", "LET")))[0])
    bridges.routine.cursors[key] = set()
    if query := tokens[find(tokens, {"FOR", "IS"}) + 1 :]:
        bridges.routine.cursors[key] = _rows(bridges, query)


def open_for(bridges: Bridges, tokens: Tokens) -> None:
    name, end = name_at(tokens, 1)
    routine, key = bridges.routine, variable_key(name)
    if word(tokens, end) == "(" and key in routine.cursors:
        routine.cursors[key] = routine.cursors[key] | bridges.carried(tokens[end:])
    elif query := tokens[find(tokens, {"FOR"}) + 1 :]:
        # Opened twice with no fetch between, it is in two branches of an IF. Both count.
        if key in routine.fetched or key not in routine.cursors:
            routine.cursors[key] = set()
        routine.fetched.discard(key)
        routine.cursors[key] = routine.cursors[key] | _rows(bridges, query)


def fetch(bridges: Bridges, tokens: Tokens) -> None:
    into = find(tokens, {"INTO"})
    if 1 < into < len(tokens):
        cursor = tokens[into - 1 - 2 * (word(tokens, into - 1) == "COLLECT")].value
        bridges.routine.fetched.add(variable_key(cursor))
        rows = _of_cursor(bridges, cursor)
        for variable in comma_separated(tokens[into + 1 :]):
            bridges.assign(name_at(variable, 0)[0], rows)


def loop(bridges: Bridges, tokens: Tokens) -> None:
    """`FOR row IN rows`, up to its LOOP."""
    split = find(tokens, {"IN", "AS"})
    over = tokens[split + 1 :]
    variables = [name_at(item, 0)[0] for item in comma_separated(tokens[1:split])]
    bridges.routine.loops.append([variable_key(variable) for variable in variables])
    if word(tokens, 0) == "FOREACH":
        rows = bridges.carried(over)
    elif any(word(over, index) == "." == word(over, index + 1) for index in outside_brackets(over)):
        rows = set()  # A range of numbers.
    elif says(over, 0, f"{_GIVES_ROWS}|EXECUTE"):
        rows = _rows(bridges, over)
    else:
        name, end = name_at(over, 0)
        rows = _of_cursor(bridges, name) | bridges.carried(over[end:])
    for variable in variables:
        bridges.assign(variable, rows)


def end_loop(bridges: Bridges) -> None:
    routine = bridges.routine
    for variable in routine.loops.pop() if routine.loops else ():
        routine.variables.pop(variable, None)
    if not routine.loops:
        routine.spent = set(routine.variables)


def _rows(bridges: Bridges, query: Tokens) -> set[Source]:
    if not says(query, 0, _GIVES_ROWS):
        raise NotUnderstood(DYNAMIC)
    return rows_of(bridges, query)


def _of_cursor(bridges: Bridges, name: str) -> set[Source]:
    routine, key = bridges.routine, variable_key(name)
    if key not in routine.cursors and key not in routine.variables:
        raise NotUnderstood(f"the query of the cursor {name} is not in this routine")
    return routine.cursors.get(key, set()) | routine.variables.get(key, set())
