"""What each operator does to values of any kind."""

import ast
from collections.abc import Callable
from datetime import date

from bearings_calculator.functions import dates, integers
from bearings_calculator.language.syntax import SquareRoot
from bearings_calculator.numbers import arithmetic, powers
from bearings_calculator.numbers.decisions import compare
from bearings_calculator.numbers.reals import Real, is_nan
from bearings_calculator.values import Value, kept, real, truth

_UNARY: dict[type, Callable[[Real], Real]] = {
    ast.UAdd: lambda number: number,
    ast.USub: lambda number: -number,
    ast.Invert: integers.invert,
    SquareRoot: powers.sqrt,
}
_BINARY: dict[type, Callable[[Real, Real], Real]] = {
    ast.Add: arithmetic.add,
    ast.Sub: arithmetic.subtract,
    ast.Mult: arithmetic.multiply,
    ast.Div: arithmetic.divide,
    ast.FloorDiv: arithmetic.floor_divide,
    ast.Mod: arithmetic.remainder,
    ast.Pow: powers.power,
    ast.BitAnd: integers.bitwise_and,
    ast.BitOr: integers.bitwise_or,
    ast.LShift: integers.shift_left,
    ast.RShift: integers.shift_right,
}
_HOLDS_AT: dict[type, tuple[int, ...]] = {
    ast.Lt: (-1,),
    ast.LtE: (-1, 0),
    ast.Eq: (0,),
    ast.NotEq: (-1, 1),
    ast.GtE: (0, 1),
    ast.Gt: (1,),
}


def unary(operator: type, operand: Value) -> Value:
    return not truth(operand) if operator is ast.Not else _UNARY[operator](real(operand))


def binary(operator: type, left: Value, right: Value) -> Value:
    if isinstance(left, date):
        if operator is ast.Sub and isinstance(right, date):
            return dates.between(right, left)
        if operator in (ast.Add, ast.Sub):
            return dates.shifted(left, real(right) if operator is ast.Add else -real(right))
    elif isinstance(right, date) and operator is ast.Add:
        return dates.shifted(right, real(left))
    elif isinstance(left, list) and isinstance(right, list) and operator is ast.Add:
        return [kept(item) for item in left + right]
    return _BINARY[operator](real(left), real(right))


def holds(operator: type, left: Value, right: Value) -> bool:
    if isinstance(left, date) and isinstance(right, date):
        return (left > right) - (left < right) in _HOLDS_AT[operator]
    first, second = real(left), real(right)
    if is_nan(first) or is_nan(second):
        return operator is ast.NotEq
    return compare(first, second) in _HOLDS_AT[operator]
