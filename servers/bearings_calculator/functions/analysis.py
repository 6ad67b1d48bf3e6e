"""Trigonometry and the other functions whose values are seldom rational."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from flint import arb, fmpq

from bearings.errors import UserError
from bearings_calculator.numbers import arithmetic, powers
from bearings_calculator.numbers.decisions import compare, sign
from bearings_calculator.numbers.reals import HALF, ONE, TEN, TWO, ZERO, Real, absolute, ball, is_nan, settled


@dataclass(frozen=True)
class _Smooth:
    """A function that Arb evaluates on the whole line."""

    on_ball: Callable[[arb], arb]
    at_infinities: tuple[Real, Real] | None = None

    def __call__(self, x: Real) -> Real:
        if not isinstance(x, float):
            return settled(self.on_ball(ball(x)))
        if is_nan(x):
            return x
        if self.at_infinities is None:
            raise _outside(self.on_ball.__name__, "a finite x")
        return self.at_infinities[x > 0]


sin = _Smooth(arb.sin)
cos = _Smooth(arb.cos)
sinh = _Smooth(arb.sinh, (-math.inf, math.inf))
cosh = _Smooth(arb.cosh, (math.inf, math.inf))
tanh = _Smooth(arb.tanh, (-ONE, ONE))
asinh = _Smooth(arb.asinh, (-math.inf, math.inf))
expm1 = _Smooth(arb.expm1, (-ONE, math.inf))


def tan(x: Real) -> Real:
    cosine = cos(x)
    if sign(cosine) == 0 and not is_nan(x):
        raise _outside("tan", "x other than pi/2 + k*pi: there it is undefined")
    return arithmetic.divide(sin(x), cosine)


def asin(x: Real) -> Real:
    if edge := _edge_of_unit_interval("asin", x):
        return arithmetic.multiply(arb.pi(), edge * HALF)
    return _Smooth(arb.asin)(x)


def acos(x: Real) -> Real:
    if edge := _edge_of_unit_interval("acos", x):
        return ZERO if edge > 0 else arb.pi()
    return _Smooth(arb.acos)(x)


def atan(x: Real) -> Real:
    return atan2(x, ONE) if isinstance(x, float) else settled(ball(x).atan())


def atan2(y: Real, x: Real) -> Real:
    if is_nan(y) or is_nan(x):
        return math.nan
    if isinstance(y, float) or isinstance(x, float):
        if isinstance(x, float) and x < 0 and not isinstance(y, float):
            return -arb.pi() if sign(y) < 0 else arb.pi()
        y, x = (fmpq(sign(side)) if isinstance(side, float) else ZERO for side in (y, x))
    if not x > 0 and sign(y) == 0:  # The angle jumps here, so the side matters.
        return arb.pi() if sign(x) < 0 else ZERO
    return settled(arb.atan2(ball(y), ball(x)))


def acosh(x: Real) -> Real:
    side = compare(x, ONE)
    if side < 0:
        raise _outside("acosh", "x >= 1")
    return x if isinstance(x, float) else settled(ball(x).acosh()) if side else ZERO


def atanh(x: Real) -> Real:
    if compare(absolute(x), ONE) >= 0 and not is_nan(x):
        raise _outside("atanh", "-1 < x < 1")
    return _Smooth(arb.atanh)(x)


def log1p(x: Real) -> Real:
    if compare(x, -ONE) <= 0 and not is_nan(x):
        raise _outside("log1p", "x > -1")
    return x if isinstance(x, float) else settled(ball(x).log1p())


def log10(x: Real) -> Real:
    return powers.log(x, TEN)


def log2(x: Real) -> Real:
    return powers.log(x, TWO)


def degrees(x: Real) -> Real:
    return arithmetic.multiply(x, 180 / arb.pi())


def radians(x: Real) -> Real:
    return arithmetic.multiply(x, arb.pi() / 180)


def _edge_of_unit_interval(name: str, x: Real) -> int:
    """-1 or 1 if that is what x is, else 0."""
    side = -1 if is_nan(x) else compare(absolute(x), ONE)
    if side > 0:
        raise _outside(name, "-1 <= x <= 1")
    return sign(x) if side == 0 else 0


def _outside(name: str, needs: str) -> UserError:
    return UserError(f"The argument is outside the real domain of {name}, which needs {needs}.")
