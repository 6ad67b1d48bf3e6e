"""Turns one statement into facts: what it writes, from what, and whom it calls. It knows nothing of any other."""

import re
from collections.abc import Callable

from bearings_graph.sql import calls, definitions, loads, variables
from bearings_graph.sql.boundaries import CONDITIONS, NO_FLOW
from bearings_graph.sql.clauses import CHANGE_WORDS
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.facts import DYNAMIC, Effect, Effects, Note, NotUnderstood, Place, Statement
from bearings_graph.sql.routines import defined_kind
from bearings_graph.sql.tokens import COMMAND, Tokens, find, has, name_at, says, text_of, word

_HOUSEKEEPING = "UPDATE STATISTICS|MERGE (?:HISTORY )?DELTA OF"
_INCLUDE = re.compile(r"(?:\\(?:ir?|include\w*)\s|:r\s|@@?|START\s|SOURCE\s)\s*['\"]?([^'\";\s]+)", re.IGNORECASE)


def with_facts(statement: Statement) -> Statement:
    """One bad statement costs only itself, and one of no known kind is never passed over."""
    if statement.effects:
        return statement
    effects: list[Effect] = []
    try:
        effects += _effects(statement.place, statement.tokens)
        effects[:0] = calls.calls_in(statement.place, statement.tokens)
    except (NotUnderstood, RecursionError) as error:
        effects.append(Note("unread", str(error) if isinstance(error, NotUnderstood) else "nested too deeply"))
    return statement._replace(effects=effects)


def _effects(at: Place, tokens: Tokens) -> Effects:
    first = tokens[0].word
    if any(token.kind == "unclosed" for token in tokens):
        raise NotUnderstood("a quote or a comment is not closed")
    if at.is_procedural and says(tokens, 1, ":=|="):  # A variable may be called `start` or `comment`.
        return variables.assignment(at, tokens)
    if says(tokens, 0, r"EXPLAIN (?:\( )?ANALY[SZ]E") and (load := tokens[find(tokens, {"WITH", *CHANGE_WORDS}) :]):
        return _effects(at, load)
    is_call = at.dialect == "oracle" and says(tokens, 1, r"\(|\.")  # Of a procedure called `load`, say.
    if (first in NO_FLOW and not is_call) or first in CONDITIONS or says(tokens, 0, _HOUSEKEEPING):
        return iter(())
    if first != "ALTER" and defined_kind(tokens, 0) is not None:
        return definitions.create(at, tokens)
    if (first in ("SET", "DECLARE", "LET") or first not in _HANDLERS) and find(tokens, {"CURSOR"}) < len(tokens):
        return variables.cursor(at, tokens)
    if first in _HANDLERS:
        return _HANDLERS[first](at, tokens)
    if at.is_procedural and find(tokens, variables.ASSIGNS) < find(tokens, {"SELECT", "SET", "INTO"}):
        return variables.assignment(at, tokens)
    if (at.is_procedural or first.startswith("SP_")) and not has(tokens, "SELECT", "INTO", "SET", "JOIN"):
        is_call = word(tokens, name_at(tokens, 0)[1]) in ("(", "") or at.dialect in TRANSACT_SQL
        return variables.method_or_call(at, tokens) if is_call else variables.assignment(at, tokens)
    raise NotUnderstood(f"not understood as {at.dialect}")


def _client_command(at: Place, tokens: Tokens) -> Effects:
    if (text := text_of(tokens)).startswith("\\gexec"):
        raise NotUnderstood(DYNAMIC)
    if include := _INCLUDE.match(text):
        yield Note("include", include[1])


_HANDLERS: dict[str, Callable[[Place, Tokens], Effects]] = {
    **dict.fromkeys(["SELECT", "PERFORM", "WITH", "FROM", "VALUES", "TABLE", "(", *CHANGE_WORDS], loads.query),
    **dict.fromkeys(["EXEC", "EXECUTE"], loads.execute),
    **dict.fromkeys(["DROP", "TRUNCATE"], loads.drop),
    **dict.fromkeys(["SET", "DECLARE", "LET"], variables.assignments),
    **dict.fromkeys(["RETURN", "PIPE"], variables.result),
    **dict.fromkeys(["FOR", "FOREACH"], variables.loop),
    **dict.fromkeys(["ALTER", "RENAME"], definitions.alter),
    **dict.fromkeys([COMMAND, "SOURCE"], _client_command),
    "CALL": lambda at, tokens: calls.call(at, tokens[1:]),
    "COMMENT": definitions.comment,
    "CREATE": definitions.create,
    "FETCH": variables.fetch,
    "OPEN": variables.cursor,
    "PREPARE": variables.prepare,
}
