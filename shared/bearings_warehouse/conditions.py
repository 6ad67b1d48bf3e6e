"""`where`: conditions such as `bukrs = 1000`, made into SQL in which a value can only be a value."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bearings.errors import UserError
from bearings.wording import shortened
from bearings_warehouse.model import Column, Definition, Kind
from bearings_warehouse.sql import Statement, Value, as_text, joined, written

_MOST_CHARACTERS = 20_000
_OPERATOR = re.compile(
    r"<=|>=|<>|!=|==?|<|>|\bis\s+(?:not\s+)?null$|(?<=\s)(?:not\s+)?(?:in|i?like)(?=[\s('\"])", re.IGNORECASE
)
_SYNONYMS = {"==": "=", "!=": "<>"}
_LIST_ITEM = re.compile(r"""\s*('.*?'|".*?"|[^,]*?)\s*(?:,|\Z)""", re.DOTALL)
_DAY, _CLOCK = r"\d{4}-\d\d-\d\d|\d{8}", r"\d\d?:\d\d(:\d\d(\.\d{1,6})?)?"
# A database would take other forms too, and silently round 1.5 to an integer or read 01.02.2026 as a day in January.
_FORMS = {
    Kind.DECIMAL: (r"[-+]?\d+(\.\d+)?|NaN", "-1234.56"),
    Kind.FLOAT: (r"[-+]?(\d+(\.\d+)?([eE][-+]?\d+)?|Infinity)|NaN", "-1234.56"),
    Kind.DATE: (rf"{_DAY}|-?infinity", "2026-01-31"),
    Kind.TIME: (_CLOCK, "23:59:59"),
    Kind.TIMESTAMP: (rf"({_DAY})([ T]{_CLOCK}(Z|[-+]\d\d(:\d\d)?)?)?|-?infinity", "2026-01-31 23:59:59"),
    Kind.BOOLEAN: (r"(?i:true|false|t|f|1|0)", "true"),
}


class Filter(NamedTuple):
    sql: Statement  # With its WHERE, or empty.
    text: str  # The conditions as they were understood, for a reply.


def filter_of(definition: Definition, conditions: Sequence[str]) -> Filter:
    if sum(map(len, conditions)) > _MOST_CHARACTERS:
        raise UserError(f"`where` is past the limit of {_MOST_CHARACTERS:,} characters. Ask in several calls.")
    parsed = [_parse(definition, condition.strip()) for condition in conditions if condition.strip()]
    if not parsed:
        return Filter([], "")
    return Filter(
        [" WHERE ", *joined(" AND ", (condition.sql() for condition in parsed))],
        shortened(" and ".join(map(str, parsed)), 300),
    )


class _Condition(NamedTuple):
    column: Column
    operator: str
    values: Sequence[str]

    def sql(self) -> Statement:
        if "like" in self.operator:
            return [f"{as_text(self.column.sql)} {self.operator} ", Value(self.values[0]), " ESCAPE chr(92)"]
        operands = joined(", ", (_operand(self.column, value) for value in self.values))
        return [f"{self.column.sql} {self.operator}", *([" (", *operands, ")"] if operands else [])]

    def __str__(self) -> str:
        values = written(joined(", ", ([Value(value)] for value in self.values)), lambda text: f"'{text}'")
        return f"{self.column.name} {self.operator} {values}".rstrip()


def _parse(definition: Definition, condition: str) -> _Condition:
    """A column's name may hold an operator, and so may a value: the first that follows a column's name is the one."""
    operators = list(_OPERATOR.finditer(condition))
    if not operators or "\0" in condition:
        raise UserError(
            f"The condition '{shortened(condition)}' is not understood. Write a column, an operator and a value: "
            "=, !=, <, <=, >, >=, like, in A, B, is null or is not null. Give each condition apart; all must hold."
        )
    found = next((each for each in operators if definition.find(condition[: each.start()].strip())), operators[0])
    column = definition.column(condition[: found.start()].strip())
    operator = " ".join(_SYNONYMS.get(found[0], found[0]).lower().split())
    rest = condition[found.end() :].strip()
    if operator.endswith("null"):
        return _Condition(column, operator, [])
    values = _items(rest) if operator.endswith("in") else [rest]
    if not values or not all(values):
        raise UserError(f"The condition '{shortened(condition)}' lacks a value. Empty text is written ''.")
    return _Condition(column, operator, [_unquoted(value) for value in values])


def _items(text: str) -> list[str]:
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1]
    return [item[1] for item in _LIST_ITEM.finditer(text) if item[0]]


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value


def _operand(column: Column, value: str) -> Statement:
    form, example = _FORMS.get(column.kind, ("(?s).*", ""))
    if not re.fullmatch(form, value, re.ASCII):
        raise UserError(
            f"{column.name} is {column.type}, and '{shortened(value)}' is not. Write it as {example}, "
            f"and give each condition apart. For no value, write `{column.name} is null`."
        )
    if column.kind is Kind.DECIMAL and "." in value:
        return ["CAST(", Value(value), f" AS DECIMAL({len(value)}, {len(value.partition('.')[2])}))"]
    if column.kind in (Kind.DATE, Kind.TIMESTAMP):
        value = re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3", value)
    return [Value(value)]
