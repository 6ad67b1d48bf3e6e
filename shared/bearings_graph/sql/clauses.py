"""Takes out of a statement what sqlglot cannot parse and lineage does not need."""

from typing import NamedTuple

from bearings_graph.sql.dialects import is_temporary_name
from bearings_graph.sql.tokens import (
    Tokens,
    after_brackets,
    comma_separated,
    find,
    has,
    keywords,
    name_at,
    outside_brackets,
    says,
    word,
)

CHANGE_WORDS = ("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE")

# Clauses that may close a query, and that say only how to store, lock or run it.
_TAIL = (
    r"WITH (?:NO )?DATA|WITH (?:CASCADED |LOCAL )?CHECK OPTION|WITH READ ONLY|WITH NO SCHEMA BINDING|WITH UR"
    r"|DISTRIBUTED (?:BY|RANDOMLY|REPLICATED)|(?:UNIQUE |NO )?PRIMARY INDEX|ON COMMIT (?:PRESERVE|DELETE)"
    r"|LOG ERRORS|OPTION \(|FOR (?:UPDATE|READ ONLY|NO KEY|SHARE)|WHERE CURRENT OF"
)
_TAIL_OPENINGS = {"WITH", "DISTRIBUTED", "UNIQUE", "NO", "PRIMARY", "ON", "LOG", "OPTION", "FOR", "WHERE"}
_HINT = "(?:NOLOCK|READUNCOMMITTED|READPAST|UPDLOCK|HOLDLOCK|ROWLOCK|TABLOCKX?|NOEXPAND|SERIALIZABLE)"


class Into(NamedTuple):
    """Where a statement puts the rows that it returns."""

    names: list[str]
    is_temporary: bool = False  # INTO TEMP t, or INTO #t
    is_bulk: bool = False  # BULK COLLECT INTO
    is_output: bool = False  # OUTPUT or RETURNING, as against SELECT INTO


def without_into(tokens: Tokens) -> tuple[Tokens, Into | None]:
    """Split off the INTO of a SELECT, or of the rows that a change returns."""
    returning = None
    is_select = False
    for index in _own_level(tokens):
        current = tokens[index].word
        if current == "SELECT":
            is_select = True
        elif current in ("INSERT", "MERGE"):
            is_select = False
        elif current == "LOG" and says(tokens, index, "LOG ERRORS"):
            break
        elif current == "RETURNING" or (current in ("OUTPUT", "RETURN") and not is_select):
            returning = index
        elif current == "INTO" and returning is not None:
            into, end = _into(tokens, index)
            return tokens[:returning] + tokens[after_brackets(tokens, end) :], into._replace(is_output=True)
        elif current == "INTO" and is_select:
            into, end = _into(tokens, index)
            return tokens[: index - 2 * into.is_bulk] + tokens[end:], into
    return tokens, None


def _own_level(tokens: Tokens) -> list[int]:
    """Like `outside_brackets`, but the first query of `(SELECT ...) UNION ...` counts too."""
    start = next((index for index, token in enumerate(tokens) if token.word != "("), 0)
    return list(outside_brackets(tokens, start))


def _into(tokens: Tokens, index: int) -> tuple[Into, int]:
    end = index + 1
    is_temporary = False
    while says(tokens, end, r"(?:STRICT|TEMP|TEMPORARY|UNLOGGED|TABLE|LOCAL|GLOBAL) (?!FROM |, |\. )\S+"):
        is_temporary |= word(tokens, end).startswith("TEMP")
        end += 1
    names = []
    while True:
        name, end = name_at(tokens, end)
        names.append(name)
        if word(tokens, end) != ",":
            is_temporary |= is_temporary_name(names[0])
            return Into(names, is_temporary, is_bulk=word(tokens, index - 1) == "COLLECT"), end
        end += 1


def without_options(tokens: Tokens) -> Tokens:
    """Drop locking hints, row limits, XML namespaces and the tail."""
    kept: Tokens = []
    index = depth = 0
    while index < len(tokens):
        current = tokens[index].word
        is_tail = not depth and current in _TAIL_OPENINGS and says(tokens, index, _TAIL)
        if is_tail and not has(tokens[index:], "SELECT", "FROM", "JOIN"):  # A CTE may be called `data`.
            break
        if current in ("WITH", "(") and says(tokens, index, rf"(?:WITH )?\( {_HINT}"):
            index = after_brackets(tokens, index + (current == "WITH"))
        elif current == "TOP" and word(tokens, index + 1) == "(":
            index = after_brackets(tokens, index + 1)
            index += word(tokens, index) == "PERCENT"
            index += 2 * says(tokens, index, "WITH TIES")
        elif current == "WITH" and says(tokens, index, r"WITH XMLNAMESPACES \("):
            index = after_brackets(tokens, index + 2)
            if word(tokens, index) == ",":  # CTEs follow.
                kept += keywords("WITH")
                index += 1
        elif current == "OVERRIDING" and says(tokens, index, r"OVERRIDING \w+ VALUE"):
            index += 3
        else:
            kept.append(tokens[index])
            depth += (current == "(") - (current == ")")
            index += 1
    return kept


def without_column_list(tokens: Tokens) -> Tokens:
    """Drop the columns that an INSERT fills."""
    insert = find(tokens, {"INSERT"})
    if word(tokens, insert + 1) != "INTO":
        return tokens
    start = name_at(tokens, insert + 2)[1]
    start += word(tokens, start) != "(" and word(tokens, start + 1) == "("  # An alias.
    end = after_brackets(tokens, start)
    is_list = says(tokens, end, r"SELECT|WITH|VALUES|\(") and not has(tokens[start - 1 : end], "SELECT", "VALUES")
    return tokens[:start] + tokens[end:] if is_list else tokens


def spelled_plainly(tokens: Tokens) -> Tokens:
    """Reword what sqlglot does not parse, and `TABLE t`, which it takes for a table called TABLE."""
    delete = find(tokens, {"DELETE"})
    if word(tokens, delete + 1) == "FROM" == word(tokens, name_at(tokens, delete + 2)[1]):
        tokens = tokens[: delete + 1] + tokens[delete + 2 :]
    if word(tokens, 0) == "REPLACE":
        tokens = keywords("INSERT") + tokens[1:]
    spelled: Tokens = []
    for index, token in enumerate(tokens):
        is_query = token.word == "TABLE" and index + 1 < len(tokens) and tokens[index + 1].is_name
        is_query = is_query and word(tokens, index - 1) not in ("INTO", "OVERWRITE", "INSERT", "AS")
        spelled += keywords("SELECT * FROM") if is_query else [token]
    return spelled


def with_change_as_cte(tokens: Tokens) -> Tokens:
    """Reword T-SQL's `INSERT ... FROM (MERGE ... OUTPUT ...)` as Postgres would write it, with a CTE."""
    verb = find(tokens, {"INSERT"})
    start = find(tokens, {"FROM"}, verb) + 1
    if not says(tokens, start, r"\( (?:INSERT|UPDATE|DELETE|MERGE)"):
        return tokens
    end = after_brackets(tokens, start)
    change = tokens[start + 1 : end - 1]
    change = change[: find(change, {"OUTPUT"})] if word(change, 0) == "MERGE" else change
    cte = keywords(f"{',' if verb else 'WITH'} __changed AS (") + change + keywords(")")
    return tokens[:verb] + cte + tokens[verb:start] + keywords("__changed") + tokens[end:]


def assigned_variables(select: Tokens) -> list[str]:
    """The variables of `SELECT @a = x, @b = y FROM ...`."""
    start = find(select, {"SELECT"}) + 1
    items = comma_separated(select[start : find(select, {"FROM"}, start)])
    assignments = (item[: find(item, {"=", ":="})] for item in items if find(item, {"=", ":="}) < len(item))
    variables = (next((token.text for token in left[-2:] if token.kind == "variable"), "") for left in assignments)
    return [variable for variable in variables if variable]
