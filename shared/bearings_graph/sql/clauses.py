"""Takes out of a statement what sqlglot cannot parse and lineage does not need."""

import re
from typing import NamedTuple

from bearings_graph.sql.tokens import (
    Tokens,
    after_brackets,
    find,
    has,
    inside_brackets,
    keywords,
    name_at,
    outside_brackets,
    phrase,
    says,
    separated,
    word,
)

CHANGE_WORDS = ("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "UPSERT")
CHANGED = "__changed"  # A CTE that stands for a part of a statement.

# Clauses that say how to store, lock, run or reshape a query, and name no table. These go on to its end.
_TAIL = (
    r"WITH (?:(?:NO )?DATA|(?:CASCADED |LOCAL )?CHECK OPTION|READ ONLY|NO SCHEMA BINDING|UR|PRIMARY KEY"
    r"|STRUCTURED PRIVILEGE|(?:STATIC |DYNAMIC )?CACHE)|DISTRIBUTED (?:BY|RANDOMLY|REPLICATED)"
    r"|(?:UNIQUE |NO )?PRIMARY INDEX|ON COMMIT (?:PRESERVE|DELETE)|LOG ERRORS|FOR (?:UPDATE|READ ONLY|NO KEY|SHARE)"
    r"|WHERE CURRENT OF|MODEL (?:PARTITION BY|DIMENSION BY|RETURN|IGNORE NAV|KEEP NAV|MAIN \w+ \w+ BY)"
)
# And these end with their brackets.
_BRACKETED = (
    r"(?:OPTION|TOP|(?:SUB)?PARTITION FOR|WITH (?:HINT|PARAMETERS|XMLNAMESPACES)) \(|\( (?:' = \(|PLACEHOLDER \.)"
    r"|(?:WITH )?\( (?:NOLOCK|READUNCOMMITTED|READPAST|UPDLOCK|HOLDLOCK|ROWLOCK|TABLOCKX?|NOEXPAND|SERIALIZABLE)"
)
_WORDS = r"OVERRIDING \w+ VALUE|(?:MANY|(?:EXACT )?ONE) TO (?:MANY|(?:EXACT )?ONE)"
_OPTION = re.compile(rf"(?:(?P<tail>{_TAIL})|{_BRACKETED}|(?P<words>{_WORDS})) ")
_OPENINGS = {*re.findall(r"[A-Z]+", _OPTION.pattern), "SUBPARTITION", "("}

_ENDS_ANY = {")", "FROM", "UNION", "EXCEPT", "INTERSECT", "MINUS"}
_ENDS_CLAUSE = {*_ENDS_ANY, "WHERE", "GROUP", "HAVING", "ORDER", "WHEN", "ON", "RETURNING", "INSERT", "SELECT", "JOIN"}
# For each word that opens an expression, the words that end it.
_ENDS = {
    "SELECT": _ENDS_ANY,
    "ON": {*_ENDS_CLAUSE, ",", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "OUTER", "NATURAL", "SET"},
    **dict.fromkeys(["WHERE", "HAVING", "BY", "SET"], _ENDS_CLAUSE),
}
_UNPACKS = ("XMLTABLE", "JSON_TABLE")  # They make rows out of a value, and have a grammar of their own.
_INSIDE_EXPRESSION = r"DISTINCT (?:FROM|ON)|WITHIN GROUP|\S+ (?:LEFT|RIGHT) \("


class Into(NamedTuple):
    """Where a statement puts the rows that it returns."""

    names: list[str]
    is_temporary: bool = False  # INTO TEMP t, or INTO #t
    is_bulk: bool = False  # BULK COLLECT INTO
    is_output: bool = False  # OUTPUT or RETURNING, as against SELECT INTO


def without_into(tokens: Tokens) -> tuple[Tokens, Into | None]:
    """Split off the INTO of a SELECT, EXECUTE or FETCH, or of the rows that a change returns."""
    returning = None
    is_select = tokens[0].word in ("EXEC", "EXECUTE", "FETCH")
    if not has(tokens, "INTO"):
        return tokens, None
    # The first query of `(SELECT ...) UNION ...` counts too.
    for index in outside_brackets(tokens, next(index for index, token in enumerate(tokens) if token.word != "(")):
        current = tokens[index].word
        if current == "SELECT":
            is_select = True
        elif current in ("INSERT", "MERGE", "UPSERT"):
            is_select = False
        elif current == "LOG" and says(tokens, index, "LOG ERRORS"):
            break
        elif current == "RETURNING" or (current in ("OUTPUT", "RETURN") and not is_select):
            returning = index
        elif current == "INTO" and returning is not None:
            into, end = _into(tokens, index)
            return tokens[:returning] + tokens[end:], into._replace(is_output=True)
        elif current == "INTO" and is_select:
            into, end = _into(tokens, index)
            end = find(tokens, {"FROM"}, end) if word(tokens, end) == "DEFAULT" else end
            return tokens[: index - 2 * into.is_bulk] + tokens[end:], into
    return tokens, None


def is_temporary_name(name: str) -> bool:
    return name.lower().startswith(("#", "pg_temp.")) or ".#" in name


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
        end = after_brackets(tokens, end)
        if word(tokens, end) != ",":
            is_temporary |= is_temporary_name(names[0])
            return Into(names, is_temporary, is_bulk=word(tokens, index - 1) == "COLLECT"), end
        end += 1


def plain(tokens: Tokens) -> Tokens:
    """The statement in words that sqlglot parses."""
    return _with_cte(_reworded(_without_options(tokens)))


def _without_options(tokens: Tokens) -> Tokens:
    kept: Tokens = []
    index = 0
    while index < len(tokens):
        end = _option_end(tokens, index) if tokens[index].word in _OPENINGS else index
        if end == index:
            kept.append(tokens[index])
        elif word(tokens, index + 1) == "XMLNAMESPACES" and word(tokens, end) == ",":  # CTEs follow.
            kept += keywords("WITH")
            end += 1
        index = max(end, index + 1)
    return kept


def _option_end(tokens: Tokens, start: int) -> int:
    """The index past the option at `start`, if one is there."""
    found = _OPTION.match(phrase(tokens, start, 5))
    if not found or found["words"]:
        return start + found[0].count(" ") if found else start
    if found["tail"]:
        end = start
        while word(tokens, end) not in (")", ""):
            end = max(after_brackets(tokens, end), end + 1)
    else:
        end = after_brackets(tokens, find(tokens, {"("}, start))
        end += word(tokens, end) == "PERCENT"
        end += 2 * says(tokens, end, "WITH TIES")
    names_tables = word(tokens, start) != "TOP" and has(tokens[start:end], "SELECT", "FROM", "JOIN")
    return start if names_tables else end  # A CTE may be called `data`.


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


def _reworded(tokens: Tokens) -> Tokens:
    """Reword what sqlglot does not parse, and `TABLE t`, which it takes for a table called TABLE."""
    delete = find(tokens, {"DELETE"})
    if word(tokens, delete + 1) == "FROM" == word(tokens, name_at(tokens, delete + 2)[1]):
        tokens = tokens[: delete + 1] + tokens[delete + 2 :]
    if word(tokens, 0) in ("REPLACE", "UPSERT"):
        tokens = keywords("INSERT INTO") + tokens[1 + (word(tokens, 1) == "INTO") :]
    if not has(tokens, "TABLE"):
        return tokens
    spelled: Tokens = []
    for index, token in enumerate(tokens):
        is_query = token.word == "TABLE" and index + 1 < len(tokens) and tokens[index + 1].is_name
        is_query = is_query and word(tokens, index - 1) not in ("INTO", "OVERWRITE", "INSERT", "AS")
        spelled += keywords("SELECT * FROM") if is_query else [token]
    return spelled


def _with_cte(tokens: Tokens) -> Tokens:
    """Name the brackets of T-SQL's `INSERT ... FROM (MERGE ... OUTPUT ...)` and of Oracle's `UPDATE (SELECT ...)`."""
    verb = find(tokens, {"INSERT", "UPDATE"})
    is_update = word(tokens, verb) == "UPDATE"
    start = verb + 1 if is_update else find(tokens, {"FROM"}, verb) + 1
    if not says(tokens, start, r"\( SELECT" if is_update else r"\( (?:INSERT|UPDATE|DELETE|MERGE)"):
        return tokens
    body = inside_brackets(tokens, start)
    body = body[: find(body, {"OUTPUT"})] if word(body, 0) == "MERGE" else body
    cte = keywords(f"{',' if verb else 'WITH'} {CHANGED} AS (") + body + keywords(")")
    return tokens[:verb] + cte + tokens[verb:start] + keywords(CHANGED) + tokens[after_brackets(tokens, start) :]


def assigned_variables(select: Tokens, into: Into | None) -> dict[str, Tokens | None]:
    """Those of INTO or of `SELECT @a = x, @b = y`, with their expressions unless a table has a part in them."""
    start = find(select, {"SELECT"}) + 1
    end = find(select, {"FROM"}, start)
    if into:
        return dict.fromkeys(into.names, select[1:] if (start, end, len(into.names)) == (1, len(select), 1) else None)
    variables: dict[str, Tokens | None] = {}
    for item in separated(select[start:end]):
        sign = find(item, {"=", ":="})
        for token in item[max(sign - 2, 0) : sign] if sign < len(item) else ():
            if token.kind == "variable":
                value = item[sign - 2 : sign] * (word(item, sign - 1) == "+") + item[sign + 1 :]
                variables[token.text] = value if end == len(select) else None
    return variables


def skeleton(tokens: Tokens) -> Tokens:
    """The statement with its expressions and MERGE branches reduced to their subqueries, for a second try.

    Most syntax that sqlglot lacks is in expressions, and an expression reads a table only through a subquery.
    """
    tokens = without_column_list(tokens)
    if condition := _merge_condition(tokens):
        source = find(tokens, {"USING"}) + 1  # It may be a join, which sqlglot takes only in a query.
        query = keywords("( SELECT 1 FROM") + skeleton(tokens[source : condition - 1]) + keywords(") x ON")
        return (
            skeleton(tokens[:source]) + query + _subqueries(tokens[condition:]) + keywords("WHEN MATCHED THEN DELETE")
        )
    kept: Tokens = []
    index = 0
    while index < len(tokens):
        current = tokens[index].word
        kept.append(tokens[index])
        index += 1
        if current in _UNPACKS and word(tokens, index) == "(":
            end = after_brackets(tokens, index)
            kept[-1:] = keywords("UNNEST (") + _subqueries(tokens[index + 1 : end - 1]) + keywords(")")
            index = end
        elif current == "(":
            end = after_brackets(tokens, index - 1) - 1
            kept += skeleton(tokens[index:end])
            index = end
        elif current in _ENDS and not says(tokens, index - 1, "ON (?:CONFLICT|DUPLICATE)"):
            end = _expression_end(tokens, index, _ENDS[current])
            # A select list with no FROM after it may hold a mistyped one.
            if end > index and (current != "SELECT" or word(tokens, end) == "FROM"):
                kept += keywords("x =" if current == "SET" else "") + _subqueries(tokens[index:end])
                index = end
    return kept


def _merge_condition(tokens: Tokens) -> int | None:
    """The index past a MERGE's own ON."""
    first_branch = find(tokens, {"WHEN"}, find(tokens, {"MERGE"}))
    conditions = [index for index in outside_brackets(tokens[:first_branch]) if tokens[index].word == "ON"]
    is_whole = conditions and find(tokens, {"USING"}) < conditions[-1] and first_branch < len(tokens)
    return conditions[-1] + 1 if is_whole else None


def _expression_end(tokens: Tokens, start: int, words: set[str]) -> int:
    depth = 0
    for index in range(start, len(tokens)):
        current = tokens[index].word
        if not depth and current in words and not says(tokens, index - 1, _INSIDE_EXPRESSION):
            return index
        depth += (current in ("(", "CASE")) - (current in (")", "END"))
    return start if depth else len(tokens)


def _subqueries(expression: Tokens) -> Tokens:
    """`1 + (SELECT ...) + (SELECT ...)`."""
    kept = keywords("1")
    index = 0
    while index < len(expression):
        if expression[index].word == "(" and says(expression, index, r"\( (?:SELECT|WITH)"):
            end = after_brackets(expression, index)
            kept += keywords("+") + skeleton(expression[index:end])
            index = end
        elif says(expression, index, "SELECT|INSERT INTO|MERGE|JOIN"):  # More than an expression: keep it whole.
            return expression
        else:
            index += 1
    return kept
