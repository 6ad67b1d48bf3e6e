"""The four operations, and rounding."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, fmpq

from bearings.errors import UserError
from bearings_calculator.numbers import decisions
from bearings_calculator.numbers.decisions import sign
from bearings_calculator.numbers.reals import HALF, ONE, ZERO, Real, absolute, ball, is_nan, settled


def add(left: Real, right: Real) -> Real:
    return _apply(operator.add, left, right)


def subtract(left: Real, right: Real) -> Real:
    return _apply(operator.sub, left, right)


def multiply(left: Real, right: Real) -> Real:
    return _apply(operator.mul, left, right)


def divide(left: Real, right: Real) -> Real:
    if sign(right) == 0 and not is_nan(right):
        raise UserError("Division by zero.")
    return _apply(operator.truediv, left, right)


def floor_divide(left: Real, right: Real) -> Real:
    if isinstance(left, float) or isinstance(right, float):
        raise UserError("// and % need finite numbers.")
    return floor(divide(left, right))


def remainder(left: Real, right: Real) -> Real:
    """It has the sign of the divisor, as in Python and Excel."""
    quotient = floor_divide(left, right)
    if isinstance(quotient, arb):
        raise UserError("The number is too large for its remainder to be known. For a power, use pow(a, b, m).")
    return subtract(left, multiply(right, quotient))


def total(numbers: Sequence[Real]) -> Real:
    return _in_halves(add, numbers) if numbers else ZERO


def product(numbers: Sequence[Real]) -> Real:
    return _in_halves(multiply, numbers) if numbers else ONE


def floor(number: Real) -> Real:
    return number if isinstance(number, float) else decisions.floor(number)


def ceil(number: Real) -> Real:
    return -floor(-number)


def truncate(number: Real) -> Real:
    return _with_sign_of(number, floor(absolute(number)))


def nearest(number: Real) -> Real:
    """Halves go away from zero."""
    return _with_sign_of(number, floor(add(absolute(number), HALF)))


def _with_sign_of(number: Real, size: Real) -> Real:
    return -size if sign(size) and sign(number) < 0 else size


def _in_halves(combine: Callable[[Real, Real], Real], numbers: Sequence[Real]) -> Real:
    """Fractions grow as they are combined; this way only the last few steps handle large ones."""
    if len(numbers) <= 2:
        return combine(*numbers) if len(numbers) == 2 else numbers[0]
    middle = len(numbers) // 2
    return combine(_in_halves(combine, numbers[:middle]), _in_halves(combine, numbers[middle:]))


def _apply(operation: Callable[[Any, Any], Any], left: Real, right: Real) -> Real:
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        return settled(operation(left, right))
    if isinstance(left, float) or isinstance(right, float):
        # Beside inf or nan, only the sign of a finite number matters, and the only finite outcome is x/inf.
        outcome: float = operation(*(side if isinstance(side, float) else sign(side) for side in (left, right)))
        return ZERO if math.isfinite(outcome) else outcome
    return settled(operation(ball(left), ball(right)))
