"""What each operator does to values of any kind."""

from collections.abc import Callable
from datetime import date

from bearings_calculator.functions import analysis, dates, integers
from bearings_calculator.numbers import arithmetic, powers
from bearings_calculator.numbers.decisions import compare
from bearings_calculator.numbers.reals import Real, is_nan
from bearings_calculator.values import Value, real, truth

_UNARY: dict[str, Callable[[Real], Real]] = {
    "+": lambda number: number,
    "-": lambda number: -number,
    "~": integers.invert,
    "!": integers.factorial,
    "√": powers.sqrt,
    "°": analysis.radians,
}
_BINARY: dict[str, Callable[[Real, Real], Real]] = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "//": arithmetic.floor_divide,
    "%": arithmetic.remainder,
    "^": powers.power,
    "&": integers.bitwise_and,
    "|": integers.bitwise_or,
    "<<": integers.shift_left,
    ">>": integers.shift_right,
}
_HOLDS_AT = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


def unary(symbol: str, operand: Value) -> Value:
    return not truth(operand) if symbol == "not" else _UNARY[symbol](real(operand))


def binary(symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, date):
        if symbol == "-" and isinstance(right, date):
            return dates.between(right, left)
        if symbol in ("+", "-"):
            return dates.shifted(left, _UNARY[symbol](real(right)))
    elif isinstance(right, date) and symbol == "+":
        return dates.shifted(right, real(left))
    return _BINARY[symbol](real(left), real(right))


def holds(symbol: str, left: Value, right: Value) -> bool:
    if isinstance(left, date) and isinstance(right, date):
        return (left > right) - (left < right) in _HOLDS_AT[symbol]
    first, second = real(left), real(right)
    if is_nan(first) or is_nan(second):
        return symbol == "!="
    return compare(first, second) in _HOLDS_AT[symbol]
