"""Questions that a ball cannot always answer: its sign, its order, its whole part.

No precision proves that sqrt(2)^2 is 2. Each function here either proves its answer, asks for more precision or,
at the cap, takes two sides as equal and leaves word of that for the reply.
"""

from flint import arb, fmpq, fmpz

from bearings.errors import UserError
from bearings_calculator import limits
from bearings_calculator.numbers.reals import HALF, Finite, Real, ball, bound_of, settled
from bearings_calculator.numbers.work import Undecided, work

_NEGLIGIBLE = arb((1, -3_400))  # Under 1e-1000.
_TOO_LARGE_FOR_UNITS = arb((1, limits.PRECISION_BITS // 2))


def sign(number: Real) -> int:
    """-1, 0 or 1. For nan it is 0, so callers look for nan first."""
    work.check_time()
    if number > 0:
        return 1
    if number < 0:
        return -1
    if isinstance(number, arb) and not number.is_zero():
        require_negligible(number)
        work.assumed_gap = work.assumed_gap.max(number.abs_upper())
    return 0


def assumption() -> str:
    """What this calculation has taken on trust; usually nothing."""
    if work.assumed_gap.is_zero():
        return ""
    return f"took the two sides as equal: they differ by less than {bound_of(work.assumed_gap)}"


def compare(left: Real, right: Real) -> int:
    """The sign of left - right."""
    work.check_time()
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        return 0 if left == right else -1 if left < right else 1
    if isinstance(left, float) or isinstance(right, float):
        first, second = (side if isinstance(side, float) else 0.0 for side in (left, right))
        return (first > second) - (first < second)
    return 0 if left is right else sign(ball(left) - ball(right))


def require_negligible(doubt: arb) -> None:
    """Ask for more precision unless it is at the cap and has left next to no doubt."""
    if not (work.is_at_cap and doubt.abs_upper() < _NEGLIGIBLE):
        raise Undecided


def floor(number: Finite) -> Finite:
    """Exact, unless the number is so large that its units are out of reach."""
    if isinstance(number, fmpq):
        return fmpq(number.floor())
    if is_huge(number):
        return settled(number.floor())
    nearest = nearest_integer(number)
    return fmpq(nearest - 1 if compare(number, fmpq(nearest)) < 0 else nearest)


def integer(number: Real, role: str) -> fmpz:
    """The number as an integer; `role` names it in the refusal."""
    if isinstance(number, arb) and is_huge(number):
        raise UserError(f"{role} is too large to be known to its last digit. Use a smaller number.")
    whole = as_integer(number)
    if whole is None:
        raise UserError(f"{role} must be a whole number.")
    return whole


def as_integer(number: Real) -> fmpz | None:
    if isinstance(number, fmpq):
        return number.p if number.q == 1 else None
    if isinstance(number, float):
        return None
    nearest = nearest_integer(number)
    return nearest if compare(number, fmpq(nearest)) == 0 else None


def nearest_integer(number: arb) -> fmpz:
    """An integer less than 1 away from every point of the ball."""
    if is_huge(number) or not number.rad() < HALF / 2:
        raise Undecided
    middle = number.mid()
    return fmpz(0) if abs(middle) < HALF else (middle.fmpq() + HALF).floor()


def is_huge(number: arb) -> bool:
    return number.abs_lower() > _TOO_LARGE_FOR_UNITS
