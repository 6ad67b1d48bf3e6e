"""Gamma and erf, which are too slow to be given the highest precisions."""

from collections.abc import Callable

from flint import arb, ctx, fmpq, fmpz

from bearings.errors import UserError
from bearings_calculator import limits
from bearings_calculator.numbers.decisions import as_integer, sign
from bearings_calculator.numbers.reals import ONE, Finite, Real, ball, is_nan, settled, too_large

_LARGEST_GAMMA_ARGUMENT = arb((1, limits.EXPONENT_BITS))


def gamma(x: Real) -> Real:
    _refuse_poles("gamma", x)
    if isinstance(x, float):
        return x
    if isinstance(x, fmpq) and x.q == 1 and x.p * (x.p.bit_length() - 2) <= limits.EXACT_BITS:
        return settled(fmpq(fmpz.fac_ui(x.p - 1)))
    if ball(x) > _LARGEST_GAMMA_ARGUMENT:
        raise too_large()
    return _slowly(arb.gamma, x)


def lgamma(x: Real) -> Real:
    """The logarithm of gamma's absolute value."""
    _refuse_poles("lgamma", x)
    if isinstance(x, float):
        return x
    if sign(x) > 0:
        return _slowly(arb.lgamma, x)
    return _slowly(lambda x: (arb.pi() / abs(x.sin_pi())).log() - (1 - x).lgamma(), x)


def erf(x: Real) -> Real:
    if isinstance(x, float):
        return x if is_nan(x) else sign(x) * ONE
    return _slowly(arb.erf, x)


def _refuse_poles(name: str, x: Real) -> None:
    if not is_nan(x) and sign(x) <= 0 and (isinstance(x, float) or as_integer(x) is not None):
        raise UserError(f"The argument is outside the real domain of {name}, which excludes 0, -1, -2 and so on.")


def _slowly(function: Callable[[arb], arb], x: Finite) -> Finite:
    """A ball from a lower precision is wider, but just as certain."""
    with ctx.workprec(min(ctx.prec, limits.SLOW_FUNCTION_BITS)):
        return settled(function(+ball(x)))
