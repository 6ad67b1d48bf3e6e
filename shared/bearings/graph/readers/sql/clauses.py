"""Takes out of a statement what sqlglot cannot parse and lineage does not need."""

import re
from typing import NamedTuple

from bearings.graph.readers.sql.tokens import (
    Tokens,
    after_brackets,
    comma_separated,
    find,
    keywords,
    name_at,
    outside_brackets,
    says,
    word,
)

# Clauses that may close a query, and that say only how to store, lock or run it.
_TAIL = (
    r"WITH (?:NO )?DATA|WITH (?:CASCADED |LOCAL )?CHECK OPTION|WITH READ ONLY|WITH NO SCHEMA BINDING|WITH UR"
    r"|DISTRIBUTED (?:BY|RANDOMLY|REPLICATED)|(?:UNIQUE |NO )?PRIMARY INDEX|ON COMMIT|LOG ERRORS|OPTION \("
    r"|FOR (?:UPDATE|READ ONLY|NO KEY|SHARE)|WHERE CURRENT OF"
)
_HINT = "(?:NOLOCK|READUNCOMMITTED|READPAST|UPDLOCK|HOLDLOCK|ROWLOCK|TABLOCKX?|NOEXPAND|SERIALIZABLE)"
_ENDS_SELECT_LIST = {"FROM", ")", "UNION", "EXCEPT", "INTERSECT", "MINUS"}
_ENDS_CONDITION = {
    *("WHERE", "GROUP", "HAVING", "ORDER", "UNION", "EXCEPT", "INTERSECT", "MINUS", "WHEN", "ON", "RETURNING", ")"),
    *("INSERT", "UPDATE", "DELETE", "SELECT", "FROM", "JOIN"),
}


class Into(NamedTuple):
    """Where a statement puts the rows that it returns."""

    names: list[str]
    is_temporary: bool = False  # INTO TEMP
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
        elif current in ("OUTPUT", "RETURNING", "RETURN") and not is_select:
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
            return Into(names, is_temporary, is_bulk=word(tokens, index - 1) == "COLLECT"), end
        end += 1


def without_options(tokens: Tokens) -> Tokens:
    """Drop locking hints, row limits of changes, and the tail."""
    kept: Tokens = []
    index = depth = 0
    while index < len(tokens):
        current = tokens[index].word
        if not depth and index and says(tokens, index, _TAIL):
            break
        if current in ("WITH", "(") and says(tokens, index, rf"(?:WITH )?\( {_HINT}"):
            index = after_brackets(tokens, index + (current == "WITH"))
        elif current == "TOP" and word(tokens, index + 1) == "(":
            index = after_brackets(tokens, index + 1)
            index += word(tokens, index) == "PERCENT"
            index += 2 * says(tokens, index, "WITH TIES")
        elif current == "OVERRIDING" and says(tokens, index, r"OVERRIDING \w+ VALUE"):
            index += 3
        else:
            kept.append(tokens[index])
            depth += (current == "(") - (current == ")")
            index += 1
    return kept


def skeleton(tokens: Tokens) -> Tokens:
    """The statement with its select lists, conditions and MERGE branches reduced to their subqueries.

    Most syntax that sqlglot lacks is in expressions, and an expression reads a table only through a subquery.
    """
    kept: Tokens = []
    first_branch = find(tokens, {"WHEN"}, find(tokens, {"MERGE"}))
    conditions = [index for index in outside_brackets(tokens[:first_branch]) if tokens[index].word == "ON"]
    merge_condition = conditions[-1] if conditions and first_branch < len(tokens) else None
    index = 0
    while index < len(tokens):
        current = tokens[index].word
        kept.append(tokens[index])
        index += 1
        if current == "ON" and index - 1 == merge_condition:
            return kept + _subqueries(tokens[index:]) + keywords("WHEN MATCHED THEN DELETE")
        if current in ("SELECT", "WHERE"):
            end = _expression_end(tokens, index, _ENDS_SELECT_LIST if current == "SELECT" else _ENDS_CONDITION)
            if end > index and (current == "WHERE" or word(tokens, end) == "FROM"):
                kept += _subqueries(tokens[index:end])
                index = end
    return kept


def _expression_end(tokens: Tokens, start: int, words: set[str]) -> int:
    depth = 0
    for index in range(start, len(tokens)):
        current = tokens[index].word
        if not depth and current in words and not says(tokens, index - 2, "(?:IS|NOT) DISTINCT FROM"):
            return index
        depth += (current in ("(", "CASE")) - (current in (")", "END"))
    return len(tokens) if not depth else start


def _subqueries(expression: Tokens) -> Tokens:
    """`1 + (SELECT ...) + (SELECT ...)`."""
    kept = keywords("1")
    index = 0
    while index < len(expression):
        if expression[index].word == "(" and says(expression, index, r"\( (?:SELECT|WITH|TABLE)"):
            end = after_brackets(expression, index)
            kept += keywords("+") + skeleton(expression[index:end])
            index = end
        elif expression[index].word == "SELECT":  # In a place that was not foreseen: let sqlglot judge the whole.
            return expression
        else:
            index += 1
    return kept


def assigned_variables(select: Tokens) -> list[str]:
    """The variables of `SELECT @a = x, @b = y FROM ...`."""
    start = find(select, {"SELECT"}) + 1
    items = comma_separated(select[start : find(select, {"FROM"}, start)])
    assignments = (item[: find(item, {"=", ":="})] for item in items if find(item, {"=", ":="}) < len(item))
    variables = (next((token.text for token in left[-2:] if token.kind == "variable"), "") for left in assignments)
    return [variable for variable in variables if variable]


def holds_sql_text(tokens: Tokens) -> bool:
    """Whether its strings, taken together, read like a statement that moves data."""
    text = " ".join(token.text for token in tokens if token.kind == "string")
    if re.search(r"\bmerge\s+into\b", text, re.IGNORECASE):
        return bool(re.search(r"\bmatched\b", text, re.IGNORECASE))
    return all(
        re.search(rf"\b(?:{words})\b", text, re.IGNORECASE) for words in ("insert|create|set|into", "select", "from")
    )
