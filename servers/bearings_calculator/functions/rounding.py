"""Rounding to a number of places, and the parts of a number."""

from flint import fmpq

from bearings_calculator.numbers import arithmetic, powers
from bearings_calculator.numbers.decisions import integer
from bearings_calculator.numbers.reals import TEN, ZERO, Real
from bearings_calculator.values import Value, kept


def rounded(x: Real, places: Real = ZERO) -> Real:
    scale = _scale(places)
    return arithmetic.divide(arithmetic.nearest(arithmetic.multiply(x, scale)), scale)


def truncated(x: Real, places: Real = ZERO) -> Real:
    scale = _scale(places)
    return arithmetic.divide(arithmetic.truncate(arithmetic.multiply(x, scale)), scale)


def modf(x: Real) -> list[Value]:
    """The fractional part, then the whole part; both have the sign of x."""
    whole = arithmetic.truncate(x)
    return [kept(arithmetic.subtract(x, whole)), kept(whole)]


def _scale(places: Real) -> Real:
    return powers.power(TEN, fmpq(integer(places, "The number of decimal places")))
