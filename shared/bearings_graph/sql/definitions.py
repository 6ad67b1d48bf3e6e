"""The facts of CREATE, ALTER and COMMENT."""

import re

from bearings_graph.sql.boundaries import QUERY
from bearings_graph.sql.clauses import is_temporary_name
from bearings_graph.sql.facts import DYNAMIC, Effects, Node, Note, NotUnderstood, Place, Rows, Write, mention
from bearings_graph.sql.loads import rows_of, target_of
from bearings_graph.sql.routines import defined_kind
from bearings_graph.sql.tokens import Tokens, find, has, inside_brackets, name_at, outside_brackets, phrase, says, word

_MOVES_A_TABLE = re.compile(
    r"^RENAME (?!COLUMN|INDEX)|^ALTER (?:TABLE|VIEW|MATERIALIZED) .*\b(?:RENAME (?:TO|AS)|SET SCHEMA|SWITCH|SWAP WITH"
    r"|EXCHANGE \w*PARTITION|APPEND FROM|PARTITION .*\b(?:FROM [^(]\S*|TO TABLE)|SELECT) "
)


def create(at: Place, tokens: Tokens) -> Effects:
    kind = defined_kind(tokens, 0) or 0
    if word(tokens, kind) in ("TABLE", "VIEW", "SYNONYM", "STREAM"):
        yield from _create_table(at, tokens, kind)
    elif word(tokens, kind) == "RULE":
        if has(tokens[find(tokens, {"DO"}) :], "SELECT", "INSERT", "UPDATE", "DELETE"):
            raise NotUnderstood("rules are not read")
    elif (has(tokens, "SELECT") and word(tokens, kind) not in ("POLICY", "PIPE")) or has(tokens[:4], "DICTIONARY"):
        if not has(tokens[:4], "SEARCH"):
            raise NotUnderstood("this kind of object is not read")
    elif not kind:
        yield from mention([token for token in tokens if token.kind == "string"])


def _create_table(at: Place, tokens: Tokens, kind: int) -> Effects:
    """`kind` is the index of the word TABLE, or the like."""
    name, end = name_at(tokens, kind + 1 + 3 * says(tokens, kind + 1, "IF NOT EXISTS"))
    if name.upper() in ("", "AS", "SELECT", "IDENTIFIER"):
        raise NotUnderstood(DYNAMIC if name.upper() == "IDENTIFIER" else "it is not clear which table it creates")
    rows = yield from _created_from(at, tokens[end:], is_view=word(tokens, kind) == "VIEW")
    if has(tokens[:kind], "RECURSIVE"):  # It calls itself by its name without the schema.
        rows = {each for each in rows if each.name.lower() != name.lower().rpartition(".")[2]}
    is_temporary = has(tokens[:kind], "TEMP", "TEMPORARY", "VOLATILE") or is_temporary_name(name)
    yield Write(Node(name), rows, "declare" if is_temporary else "create")
    if word(tokens, end) == "TO":  # ClickHouse: a view that feeds a table.
        yield Write(Node(name_at(tokens, end + 1)[0]), {Node(name)})


def query_start(definition: Tokens) -> int | None:
    """Where the query starts in what follows CREATE TABLE or CREATE VIEW."""
    for index in outside_brackets(definition):
        is_after_as = word(definition, index - 1) == "AS" and says(definition, index, f"{QUERY}|FROM")
        if is_after_as or definition[index].word == "SELECT":
            return index
    return None


def _created_from(at: Place, definition: Tokens, *, is_view: bool) -> Rows:
    if (start := query_start(definition)) is not None:
        return (yield from rows_of(at, definition[start:]))
    outermost = [definition[index] for index in outside_brackets(definition)]
    words = phrase(outermost, 0, len(outermost))
    if original := re.search(r"^FOR |\b(?:CLONE|ON TABLE|ON VIEW|LIKE(?= .*WITH DATA)) ", words):
        return {Node(name_at(outermost, words.count(" ", 0, original.end()))[0])}
    if is_view or has(definition, "SELECT") or re.search(r"^AT |(?<!STORE )(?<!STORED )\bAS (?!NODE|EDGE|FILE)", words):
        yield Note("unread", f"not understood as {at.dialect}")
    elif (option := find(definition, {"ENGINE", "OPTIONS"})) < len(definition):  # It may stand for another.
        arguments = inside_brackets(definition, find(definition, {"("}, option))
        is_proxy = says(definition, option, "ENGINE = (?:DISTRIBUTED|BUFFER|MERGE|DICTIONARY)")
        yield from mention([token for token in arguments if is_proxy or token.kind == "string"])
    return set()


def alter(at: Place, tokens: Tokens) -> Effects:
    """ALTER or RENAME."""
    if word(tokens, 1) == "TABLE":
        yield Note("columns", "", (target_of(tokens)[0],))
    if word(tokens, 1) == "VIEW" and has(tokens, "SELECT"):
        yield from create(at, tokens)
    elif _MOVES_A_TABLE.search(phrase(tokens, 0, 30)):
        raise NotUnderstood("it renames or swaps a table, and links do not follow that")


def comment(at: Place, tokens: Tokens) -> Effects:
    if says(tokens, 1, "ON (?:MATERIALIZED |FOREIGN )?(?:TABLE|VIEW)") and tokens[-1].kind == "string":
        name, _ = name_at(tokens, find(tokens, {"TABLE", "VIEW"}) + 1)
        yield Note("description", " ".join(tokens[-1].value.split()), (name,))
    elif says(tokens, 1, "ON COLUMN"):
        yield Note("columns", "", (name_at(tokens, 3)[0].rpartition(".")[0],))
