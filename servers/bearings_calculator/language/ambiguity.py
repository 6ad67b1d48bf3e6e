"""Refuses text that the grammar could read but its writer may have meant otherwise."""

import re
from collections.abc import Sequence
from itertools import pairwise

from bearings_calculator.language.tokens import Token, Unreadable

_COMMA = (
    "This comma is ambiguous: it may group thousands, be a decimal comma or separate two values. "
    "Write numbers like 1000 and 2.5, and put a space after a comma between values."
)
_PERCENT = (
    "This % is ambiguous: here % is the remainder, not percent. "
    "Write 15% as 15/100, 100 plus 15% as 100*1.15, and the remainder by a signed number as 7 % (-3)."
)
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
_LEADING_ZERO = re.compile(r"0\d\d(\.\d+)?")
_DATE = re.compile(r"(19|20)\d\d-(0\d|1[012])-([012]\d|3[01])(?![\w.])")


def check_percent(percent: Token, following: Sequence[Token]) -> None:
    """`following` are the next two tokens. Spaced as in `7 % -3`, the minus can only be a sign."""
    after = following[0]
    if after.text == "-" and percent.gap and after.gap and not following[1].gap:
        return
    if (after.kind in ("symbol", "end") and after.text not in ("(", "√")) or after.text.lower() in ("of", "от"):
        raise Unreadable(percent, _PERCENT)


def check_not_equal(before: Token, operator: Token) -> None:
    if not operator.gap and (before.kind == "number" or before.text == ")"):
        raise Unreadable(
            operator,
            "This != is ambiguous: it may be 'not equal' or a factorial. Write 5 != 120 or 5! == 120, with spaces.",
        )


def check_not_a_date(number: Token, source: str) -> None:
    if written := _DATE.match(source, number.start):
        raise Unreadable(
            number,
            f"{written[0]} is ambiguous: write date('{written[0]}') for the date, or put spaces around each minus.",
        )


def check_commas(tokens: Sequence[Token], commas: Sequence[int], *, bare: bool) -> None:
    """Check the commas of one list, given by their indices. A `bare` list has no brackets that make it one."""
    tight = {index for index in commas if _joins_digits(tokens, index)}
    for index in sorted(tight):
        right = tokens[index + 1].text
        if bare or _LEADING_ZERO.fullmatch(right) or (len(commas) == 1 and re.fullmatch(r"0\d+", right)):
            raise Unreadable(tokens[index], _COMMA)
    if tight and any(tokens[index + 1].gap == " " for index in commas):
        # The writer separates values with ", ", so what do the other commas do?
        runs = _runs(tokens, sorted(tight))
        all_pairs = len(commas) == 2 * len(runs) - 1 and all(map(_DECIMAL_COMMA.fullmatch, runs))
        if all_pairs or all(map(_THOUSANDS.fullmatch, runs)):
            raise Unreadable(tokens[min(tight)], _COMMA)


def _joins_digits(tokens: Sequence[Token], index: int) -> bool:
    left, comma, right = tokens[index - 1 : index + 2]
    return left.kind == right.kind == "number" and not comma.gap and not right.gap


def _runs(tokens: Sequence[Token], tight: Sequence[int]) -> list[str]:
    """The text of each stretch of numbers that tight commas join."""
    runs: list[list[str]] = []
    for previous, index in pairwise([-1, *tight]):
        if not runs or index != previous + 2:
            runs.append([tokens[index - 1].text])
        runs[-1].append(tokens[index + 1].text)
    return [",".join(run) for run in runs]
