"""Powers, roots and logarithms: exact whenever the result is rational and of a size that can be held."""

import math
from fractions import Fraction

from flint import arb, fmpq, fmpz

from bearings.errors import UserError
from bearings_calculator import limits
from bearings_calculator.numbers.arithmetic import divide
from bearings_calculator.numbers.decisions import as_integer, compare, sign
from bearings_calculator.numbers.reals import HALF, ONE, ZERO, Finite, Real, ball, is_nan, settled, too_large

_LARGEST_LOGARITHM = arb((1, limits.EXPONENT_BITS))
_MOST_SQUARINGS = 64


def power(base: Real, exponent: Real) -> Real:
    if isinstance(base, float) or isinstance(exponent, float):
        return _power_with_infinity(base, exponent)
    if isinstance(exponent, fmpq) and exponent.q == 1 and exponent >= 0 and exponent.height_bits() <= _MOST_SQUARINGS:
        return _whole_power(base, exponent.p)  # It needs no sign, which a base such as sin(pi) would not give.
    base_sign = sign(base)
    if base_sign > 0:
        return _positive_power(base, exponent)
    if base_sign == 0:
        if (exponent_sign := sign(exponent)) < 0:
            raise UserError("Division by zero: 0 has no negative power.")
        return ZERO if exponent_sign else ONE
    whole = as_integer(exponent)
    if whole is None:
        raise UserError(
            "A fractional power of a negative number is outside the real domain. For a cube root, use cbrt(x)."
        )
    size = _positive_power(-base, fmpq(whole))
    return -size if whole % 2 else size


def exp(number: Real) -> Real:
    if isinstance(number, float):
        return ZERO if number < 0 else number
    exponent = ball(number)
    if exponent > _LARGEST_LOGARITHM:
        raise too_large()
    if exponent < -_LARGEST_LOGARITHM:
        return settled(arb(0, (-_LARGEST_LOGARITHM).exp().abs_upper()))
    return settled(exponent.exp())


def sqrt(number: Real) -> Real:
    if sign(number) < 0:
        raise UserError("The square root of a negative number is outside the real domain: sqrt needs x >= 0.")
    return power(number, HALF)


def cbrt(number: Real) -> Real:
    return -power(-number, ONE / 3) if sign(number) < 0 else power(number, ONE / 3)


def log(number: Real, base: Real | None = None) -> Real:
    """Natural, unless a base is given."""
    if sign(number) <= 0 and not is_nan(number):
        raise UserError("The logarithm of zero or a negative number is outside the real domain: it needs x > 0.")
    if base is None:
        return number if isinstance(number, float) else settled(ball(number).log())
    if not is_nan(base) and (sign(base) <= 0 or compare(base, ONE) == 0):
        raise UserError("That base is outside a logarithm's real domain: it must be positive, and not 1.")
    exact = _rational_log(number, base) if isinstance(number, fmpq) and isinstance(base, fmpq) else None
    return divide(log(number), log(base)) if exact is None else exact


def _whole_power(base: Finite, exponent: fmpz) -> Finite:
    if isinstance(base, fmpq):
        if base.height_bits() <= 1:  # 0, 1 or -1, whose powers repeat.
            return base ** (2 + exponent % 2) if exponent else ONE
        if (base.height_bits() - 1) * abs(exponent) <= limits.EXACT_BITS:
            return settled(base**exponent)
    return settled(ball(base) ** exponent)


def _positive_power(base: Finite, exponent: Finite) -> Real:
    if isinstance(base, fmpq) and base == 1:
        return ONE
    if isinstance(exponent, fmpq) and exponent.p.bit_length() <= _MOST_SQUARINGS:
        root = base if exponent.q == 1 else _rational_root(base, exponent.q) if isinstance(base, fmpq) else None
        if root is not None:
            return _whole_power(root, exponent.p)
        if exponent == HALF:
            return settled(ball(base).sqrt())
    return exp(ball(base).log() * ball(exponent))


def _rational_root(number: fmpq, degree: fmpz) -> fmpq | None:
    """Of a positive number other than 1."""
    if degree > number.height_bits():
        return None
    top, bottom = number.p.root(int(degree)), number.q.root(int(degree))
    return fmpq(top, bottom) if top**degree == number.p and bottom**degree == number.q else None


def _rational_log(number: fmpq, base: fmpq) -> fmpq | None:
    """If both are powers of one fraction, the sizes of their larger terms give the ratio; it is then checked."""
    number_size, base_size = (math.log(int(max(each.p, each.q))) for each in (number, base))
    ratio = Fraction(number_size / base_size).limit_denominator(base.height_bits())
    times = ratio.numerator if (number > 1) == (base > 1) else -ratio.numerator
    root = _rational_root(base, fmpz(ratio.denominator))
    return fmpq(times, ratio.denominator) if root is not None and root**times == number else None


def _power_with_infinity(base: Real, exponent: Real) -> Real:
    if is_nan(base) or is_nan(exponent):
        return math.nan
    if sign(base) < 0:
        if (whole := as_integer(exponent)) is None:
            raise UserError("This power of a negative number is outside the real domain: it needs a whole exponent.")
        size = _power_with_infinity(-base, exponent)
        return -size if whole % 2 else size
    growth = compare(base, ONE) * sign(exponent)
    return math.inf if growth > 0 else ZERO if growth < 0 else ONE
