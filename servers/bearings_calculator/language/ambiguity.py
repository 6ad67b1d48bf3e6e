"""Refuses text that could be read but its writer may have meant otherwise."""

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
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[012])", r"(?:0?[1-9]|[12]\d|3[01])"
_DATE = re.compile(rf"(?:{_YEAR}([-/.]){_MONTH}\1{_DAY}|{_DAY}([-/.]){_DAY}\2{_YEAR})(?![\w.])")
_SIGNS = ("+", "-", "*", "/")
_BITS = ("0x", "0b")


def check_operator(tokens: Sequence[Token], index: int, source: str, *, is_in_a_condition: bool) -> None:
    operator = tokens[index]
    if operator.text == "%":
        _check_percent(operator, tokens[index + 1 : index + 3])
    elif operator.text == "!=" and not is_in_a_condition:  # After `if`, it can only be a comparison.
        _check_not_equal(tokens[index - 1], operator)
    elif source[operator.start] == "^" and tokens[index + 1].text.lower().startswith(_BITS):
        raise Unreadable(operator, "This ^ is ambiguous: write xor(a, b) for exclusive or, or ** for a power.")


def _check_percent(percent: Token, following: Sequence[Token]) -> None:
    """`following` are the next two tokens. Spaced as in `7 % -3`, the minus can only be a sign."""
    after = following[0]
    if after.text == "-" and percent.gap and after.gap and not following[1].gap:
        return
    if (after.kind in ("symbol", "end") and after.text not in ("(", "√")) or after.text.lower() in ("of", "от"):
        raise Unreadable(percent, _PERCENT)


def _check_not_equal(before: Token, operator: Token) -> None:
    if not operator.gap and (before.kind == "number" or before.text == ")"):
        raise Unreadable(
            operator,
            "This != is ambiguous: it may be 'not equal' or a factorial. Write 5 != 120 or 5! == 120, with spaces.",
        )


def check_not_a_date(number: Token, source: str) -> None:
    if written := _DATE.match(source, number.start):
        example = written[0] if written[1] == "-" and len(written[0]) == len("2026-01-31") else "2026-01-31"
        raise Unreadable(
            number, f"{written[0]} is ambiguous: write a date like date('{example}'), or put spaces around each sign."
        )


def check_commas(tokens: Sequence[Token], commas: Sequence[int], *, bare: bool) -> None:
    """Check the commas of one list, given by their indices. A `bare` list has no brackets that make it one."""
    tight = {index for index in commas if _joins_digits(tokens, index)}
    for index in sorted(tight):
        right = tokens[index + 1].text
        is_padded = _LEADING_ZERO.fullmatch(right) or (len(commas) == 1 and re.fullmatch(r"0\d+", right))
        if bare or is_padded or _is_pointless(tokens, index):
            raise Unreadable(tokens[index], _COMMA)
    # A writer who puts spaces after commas or around signs may mean something else by a comma with none.
    runs = _runs(tokens, sorted(tight))
    spaces_commas = any(tokens[index + 1].gap == " " for index in commas)
    spaces_signs = any(tokens[index + 2].gap and tokens[index + 2].text in _SIGNS for index in tight)
    are_decimals, are_thousands = (all(map(form.fullmatch, runs)) for form in (_DECIMAL_COMMA, _THOUSANDS))
    if tight and ((spaces_commas and are_decimals) or ((spaces_commas or spaces_signs) and are_thousands)):
        raise Unreadable(tokens[min(tight)], _COMMA)


def _is_pointless(tokens: Sequence[Token], comma: int) -> bool:
    """Whether a value would end in `*0` or `*1` here, or be a whole number that is rounded to decimal places."""
    *before, left = (token.text.lower() for token in tokens[max(0, comma - 3) : comma])
    is_rounded = before == ["round", "("] and left.isdecimal() and tokens[comma + 1].text != "0"
    return is_rounded or (before[-1:] in (["*"], ["/"]) and left in ("0", "1"))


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
