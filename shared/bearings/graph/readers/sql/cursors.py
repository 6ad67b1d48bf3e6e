"""Rows that a routine handles one at a time."""

from bearings.graph.readers.sql.boundaries import QUERY
from bearings.graph.readers.sql.bridging import Bridges, variable_key
from bearings.graph.readers.sql.script import NotUnderstood, Source
from bearings.graph.readers.sql.statements import DYNAMIC, Statements
from bearings.graph.readers.sql.tokens import Tokens, comma_separated, find, name_at, says, word


class Cursors:
    def __init__(self, bridges: Bridges, statements: Statements) -> None:
        self._bridges, self._statements = bridges, statements
        self._fetched: set[str] = set()

    def declare(self, tokens: Tokens) -> None:
        """`c CURSOR FOR query`, or `CURSOR c IS query`."""
        key = variable_key(name_at(tokens, int(word(tokens, 0) == "CURSOR"))[0])
        self._bridges.routine.cursors[key] = set()
        if query := tokens[find(tokens, {"FOR", "IS"}) + 1 :]:
            self._bridges.routine.cursors[key] = self._rows(query)

    def open(self, tokens: Tokens) -> None:
        cursors, key = self._bridges.routine.cursors, variable_key(name_at(tokens, 1)[0])
        if query := tokens[find(tokens, {"FOR"}) + 1 :]:
            # Opened twice with no fetch between, it is in two branches of an IF. Both count.
            earlier = set() if key in self._fetched else cursors.get(key, set())
            self._fetched.discard(key)
            cursors[key] = earlier
            cursors[key] = earlier | self._rows(query)

    def fetch(self, tokens: Tokens) -> None:
        into = find(tokens, {"INTO"})
        if not 1 < into < len(tokens):
            return
        cursor = tokens[into - 1 - 2 * (word(tokens, into - 1) == "COLLECT")].value
        self._fetched.add(variable_key(cursor))
        rows = self._of_cursor(cursor)
        for variable in comma_separated(tokens[into + 1 :]):
            self._bridges.assign(name_at(variable, 0)[0], rows)

    def loop(self, tokens: Tokens) -> None:
        """`FOR row IN rows`, up to its LOOP."""
        split = find(tokens, {"IN", "AS"})
        over = tokens[split + 1 :]
        variables = [name_at(item, 0)[0] for item in comma_separated(tokens[1:split])]
        self._bridges.routine.loops.append([variable_key(variable) for variable in variables])
        name, end = name_at(over, 0)
        if says(over, 0, f"{QUERY}|EXECUTE|INSERT|UPDATE|DELETE"):
            rows = self._rows(over)
        elif word(tokens, 0) == "FOREACH":
            rows = self._bridges.carried(over)
        elif name and word(over, end) in ("", "(") and find(over, {"."}, end) == len(over) and ".." not in name:
            rows = self._of_cursor(name)
        else:  # A range of numbers.
            rows = set()
        for variable in variables:
            self._bridges.assign(variable, rows)

    def end_loop(self) -> None:
        routine = self._bridges.routine
        for variable in routine.loops.pop() if routine.loops else ():
            routine.variables.pop(variable, None)

    def _rows(self, query: Tokens) -> set[Source]:
        if not says(query, 0, f"{QUERY}|INSERT|UPDATE|DELETE"):
            raise NotUnderstood(DYNAMIC)
        return self._statements.rows(query)

    def _of_cursor(self, name: str) -> set[Source]:
        routine, key = self._bridges.routine, variable_key(name)
        if key not in routine.cursors and key not in routine.variables:
            raise NotUnderstood(f"the query of the cursor {name} is not in this routine")
        return routine.cursors.get(key, set()) | routine.variables.get(key, set())
