"""The facts of calls: of a routine, wherever in a statement it stands, and of a string that is run."""

from collections.abc import Iterator
from itertools import pairwise

from bearings_graph.sql.boundaries import CONDITIONS
from bearings_graph.sql.clauses import CHANGE_WORDS
from bearings_graph.sql.dialects import TRANSACT_SQL, grammar_of
from bearings_graph.sql.facts import DYNAMIC, EXECUTE, Argument, Call, Effects, Node, NotUnderstood, Place, Rows, Write
from bearings_graph.sql.tokens import Tokens, find, has, inside_brackets, name_at, outside_brackets, separated, word

_NAMES_ROUTINES = {"GRANT", "REVOKE", "DROP", "COMMENT", "SECURITY"}  # These statements name them without a call.
_BEFORE_BRACKETS = {
    *("VALUES", "IN", "AS", "ON", "USING", "OVER", "AND", "OR", "NOT", "FROM", "JOIN", "WHERE", "SELECT", "THEN"),
    *("ELSE", "EXISTS", "ROW", "TABLE", "RETURN", "EXEC", "EXECUTE", "IMMEDIATE", *CONDITIONS),
}


def calls_in(at: Place, tokens: Tokens) -> Iterator[Call]:
    """Each `name(...)` inside a statement, unless sqlglot knows it as built in."""
    verb, parser = tokens[0].word, grammar_of(at.dialect).parser_class
    if verb in _NAMES_ROUTINES or (verb in ("CREATE", "ALTER") and not has(tokens, "SELECT")):
        return
    is_enclosed = verb in ("CREATE", "ALTER", "WITH", "EXEC", "EXECUTE", *CHANGE_WORDS, *CONDITIONS)
    outermost = set() if is_enclosed else set(outside_brackets(tokens))
    only_calls = verb == "PERFORM" or (verb == "SELECT" and not has(tokens, "FROM", "INTO"))
    for bracket, (last, token) in enumerate(pairwise(tokens), 1):
        if token.word != "(" or not last.is_name or last.word in _BEFORE_BRACKETS:
            continue
        start = bracket - 1
        while start > 1 and tokens[start - 1].word == ".":
            start -= 2
        is_built_in = last.word in parser.FUNCTIONS or last.word in parser.FUNCTION_PARSERS
        if not is_built_in and word(tokens, start - 1) not in ("", "CALL", "INTO", "TABLE", "VIEW", "AS"):
            given, is_outermost = list(arguments(at, inside_brackets(tokens, bracket))), start in outermost
            yield Call(name_at(tokens, start)[0], given, only_calls and is_outermost, is_outermost)


def arguments(at: Place, tokens: Tokens) -> Iterator[Argument]:
    for each in separated(tokens):
        is_named = word(each, 1) in ("=>", ":=") or (word(each, 1) == "=" and each[0].kind == "variable")
        value = each[2 * is_named : len(each) - (each[-1].word in ("OUT", "OUTPUT"))]
        yield Argument(each[0].value if is_named else "", value, at.routine.variables_in(value, with_cursors=True))


def call(at: Place, tokens: Tokens) -> Effects:
    """A statement that starts with the name of a routine."""
    name, end = name_at(tokens, 0)
    if name.lower().endswith("sp_rename") and tokens[-1].value.lower() not in ("column", "index"):
        raise NotUnderstood("it renames a table, and links do not follow that")
    if has(tokens[-1:], "OVERVIEW"):
        raise NotUnderstood("its results go into tables, and links do not follow that")
    given = inside_brackets(tokens, end) if word(tokens, end) == "(" else tokens[end:]
    yield Call(name, list(arguments(at, given)), is_statement=True, is_outermost=True)
    outputs = (token for token, mark in pairwise(tokens) if mark.word in ("OUT", "OUTPUT"))
    yield from (Write(at.routine.variable(token.text)) for token in outputs)


def executed(at: Place, tokens: Tokens) -> Rows:
    """EXEC or EXECUTE, of a procedure or of a string."""
    tokens = tokens[1 + 2 * (word(tokens, 2) == "=") :]
    name, end = name_at(tokens, 0)
    if name.upper() == "IMMEDIATE" or name.lower().endswith("sp_executesql"):
        return (yield from run(at, tokens[end:]))
    if name.startswith("@"):
        raise NotUnderstood(DYNAMIC)
    if not name or (at.dialect not in (*TRANSACT_SQL, "oracle", "teradata") and name.upper() != "TASK"):
        return (yield from run(at, tokens))
    yield from call(at, tokens)
    return {Node(name, "result")}


def run(at: Place, tokens: Tokens) -> Rows:
    """A string, and then what is bound to it."""
    end = find(tokens, {"USING", "AT"})
    yield Call(EXECUTE, [*arguments(at, tokens[:end]), *arguments(at, tokens[end + 1 :])])
    return {Node(EXECUTE, "result")}
