"""A second try for a statement that sqlglot refuses.

Most syntax that it lacks is in expressions, and an expression reads a table only through a subquery.
"""

from bearings_graph.sql.clauses import without_column_list
from bearings_graph.sql.tokens import (
    Tokens,
    after_brackets,
    find,
    keywords,
    outside_brackets,
    says,
    word,
)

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


def skeleton(tokens: Tokens) -> Tokens:
    """The statement with its expressions and MERGE branches reduced to their subqueries."""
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
