"""Functions of a list of numbers."""

import math
from collections.abc import Sequence
from functools import cmp_to_key
from itertools import groupby

from flint import fmpq

from bearings.errors import UserError
from bearings_calculator.numbers.arithmetic import add, divide, floor, multiply, product, subtract, total
from bearings_calculator.numbers.decisions import compare, integer, sign
from bearings_calculator.numbers.powers import power, sqrt
from bearings_calculator.numbers.reals import HALF, ONE, ZERO, Real, is_nan
from bearings_calculator.numbers.work import work
from bearings_calculator.values import kept

_in_order = cmp_to_key(compare)


def mean(numbers: Sequence[Real]) -> Real:
    return divide(total(numbers), fmpq(len(numbers)))


def harmonic_mean(numbers: Sequence[Real]) -> Real:
    if _has_a_zero("harmonic_mean", numbers):
        return ZERO
    return divide(ONE, mean([kept(divide(ONE, number)) for number in numbers]))


def geometric_mean(numbers: Sequence[Real]) -> Real:
    return ZERO if _has_a_zero("geometric_mean", numbers) else power(product(numbers), fmpq(1, len(numbers)))


def variance(numbers: Sequence[Real]) -> Real:
    if len(numbers) < 2:
        raise UserError("A sample's variance and stdev need at least two numbers.")
    return divide(_squared_deviations(numbers), fmpq(len(numbers) - 1))


def pvariance(numbers: Sequence[Real]) -> Real:
    return divide(_squared_deviations(numbers), fmpq(len(numbers)))


def stdev(numbers: Sequence[Real]) -> Real:
    return sqrt(variance(numbers))


def pstdev(numbers: Sequence[Real]) -> Real:
    return sqrt(pvariance(numbers))


def hypot(numbers: Sequence[Real]) -> Real:
    return sqrt(total([kept(multiply(number, number)) for number in numbers]))


def largest(numbers: Sequence[Real]) -> Real:
    if any(map(is_nan, numbers)):
        return math.nan
    return max(numbers, key=_in_order)


def smallest(numbers: Sequence[Real]) -> Real:
    if any(map(is_nan, numbers)):
        return math.nan
    return min(numbers, key=_in_order)


def median(numbers: Sequence[Real]) -> Real:
    return _quantile(numbers, HALF)


def percentile(numbers: Sequence[Real], percent: Real) -> Real:
    if is_nan(percent) or sign(percent) < 0 or compare(percent, fmpq(100)) > 0:
        raise UserError("In percentile(list, p), p must be from 0 to 100.")
    if sign(percent) > 0 and compare(percent, ONE) < 0:  # Excel and Postgres take a share from 0 to 1.
        work.remark("p runs from 0 to 100: for the 90th percentile give 90, not 0.9")
    return _quantile(numbers, divide(percent, fmpq(100)))


def mode(numbers: Sequence[Real]) -> Real:
    """Of several equally common values, the first."""
    if any(map(is_nan, numbers)):
        return math.nan
    keys = [_in_order(number) for number in numbers]
    places = sorted(range(len(numbers)), key=keys.__getitem__)
    runs = (list(run) for _, run in groupby(places, key=keys.__getitem__))
    return numbers[min(runs, key=lambda run: (-len(run), run[0]))[0]]


def _quantile(numbers: Sequence[Real], share: Real) -> Real:
    """Interpolates between neighbours, as Excel's PERCENTILE and Postgres' percentile_cont do."""
    if any(map(is_nan, numbers)):
        return math.nan
    ordered = sorted(numbers, key=_in_order)
    place = multiply(share, fmpq(len(ordered) - 1))
    below = integer(floor(place), "The place of a percentile")
    weight = subtract(place, fmpq(below))
    if sign(weight) == 0:
        return ordered[below]
    return add(multiply(ordered[below], subtract(ONE, weight)), multiply(ordered[below + 1], weight))


def _squared_deviations(numbers: Sequence[Real]) -> Real:
    centre = mean(numbers)
    deviations = (subtract(number, centre) for number in numbers)
    return total([kept(multiply(deviation, deviation)) for deviation in deviations])


def _has_a_zero(name: str, numbers: Sequence[Real]) -> bool:
    signs = {sign(number) for number in numbers if not is_nan(number)}
    if -1 in signs:
        raise UserError(f"A negative number is outside the real domain of {name}.")
    return 0 in signs
