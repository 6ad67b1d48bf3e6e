"""The three forms of a number, and the gate that keeps each within its size."""

import math

from flint import arb, ctx, fmpq, fmpz

from bearings.errors import UserError
from bearings_calculator import limits
from bearings_calculator.numbers.work import Undecided, work

Finite = fmpq | arb  # Exact, or a ball that certainly holds the true value.
Real = Finite | float  # A float is only ever inf, -inf or nan.

ZERO, HALF, ONE, TWO, TEN = fmpq(0), fmpq(1, 2), fmpq(1), fmpq(2), fmpq(10)
_ORDINARY = (arb(1e-30), arb(1e30))
_LARGEST = arb((1, 2**limits.EXPONENT_BITS))
_SMALLEST = arb((1, -(2**limits.EXPONENT_BITS)))


def settled(number: Finite) -> Finite:
    """The result of a step, in a form that the next step can afford. Every step passes through here."""
    work.check_time()
    if isinstance(number, fmpq):
        bits = number.height_bits()
        if bits > limits.EXACT_BITS:
            return ball(number)
        if bits > work.largest_exact_bits:
            work.largest_exact_bits = bits
        return number
    if not number.is_finite():
        raise Undecided
    if number.is_exact():
        mantissa, exponent = number.man_exp()
        if mantissa.bit_length() + abs(exponent) <= limits.EXACT_BITS:
            return settled(mantissa * TWO**exponent)
    size = number.abs_upper()
    if _ORDINARY[0] < size < _ORDINARY[1]:
        return number
    if size > _LARGEST:
        raise too_large() if number.abs_lower() > _LARGEST else Undecided
    if size < _SMALLEST:
        return arb(0, _SMALLEST)
    if not number.contains(0):
        mantissa, exponent = size.man_exp()
        work.allow_for(int(abs(exponent + mantissa.bit_length())))
    return number


def ball(number: Finite) -> arb:
    if isinstance(number, arb):
        return number
    work.allow_for(number.height_bits())
    return arb(number)


def too_large() -> UserError:
    return UserError("A value is too large: the limit is about 10^(10^120). Work with its logarithm instead.")


def absolute(number: Real) -> Real:
    """`abs`, with a result that the type checker knows to be a Real."""
    return number.__abs__()


def is_nan(number: Real) -> bool:
    return isinstance(number, float) and math.isnan(number)


def bound_of(error: arb) -> str:
    """A power of ten that is certainly above the ball's magnitude."""
    return f"1e{magnitude(error.abs_upper(), upward=True) + 1}"


def magnitude(point: arb, *, upward: bool) -> fmpz:
    """floor(log10(point)) for a positive point; when it is very near a power of ten, erring the given way."""
    with ctx.workprec(ctx.prec + limits.EXPONENT_BITS):
        logarithm = point.log() / arb.const_log10()
        return (logarithm.upper() if upward else logarithm.lower()).floor().fmpz()
