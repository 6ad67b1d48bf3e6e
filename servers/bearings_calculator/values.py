"""What an expression can come to, and the checks that a value is of the kind that a step needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeVar

from flint import arb, ctx, fmpq

from bearings.errors import UserError
from bearings_calculator.numbers.decisions import sign
from bearings_calculator.numbers.reals import Real, is_nan
from bearings_calculator.numbers.work import work

NOT_A_NUMBER = "Text in quotes is not a number. Drop the quotes or, for a date, write date('2026-01-31')."
_BYTES_PER_ITEM = 160
_INLINE_BITS = 62  # flint allocates nothing for an integer this small.


@dataclass(frozen=True)
class Styled:
    """A number that is shown in a style of its own, and is an ordinary number in any further step."""

    number: Real
    style: Literal["days", "hex", "bin", "oct"]


Value = Real | bool | str | date | Styled | range | list["Value"]
_Kept = TypeVar("_Kept", bound=Value)


def real(value: Value) -> Real:
    if isinstance(value, (fmpq, arb, float)):
        return value
    if isinstance(value, bool):
        return fmpq(int(value))
    if isinstance(value, Styled):
        return value.number
    if isinstance(value, date):
        raise UserError("A date is not a number. Add days(n) to it, subtract another date, or compare it with one.")
    if isinstance(value, str):
        raise UserError(NOT_A_NUMBER)
    raise UserError(
        "A list stands where a number is needed. Use sum(...) or [x*2 for x in ...]; "
        "group with round brackets, and write numbers without commas."
    )


def truth(value: Value) -> bool:
    if isinstance(value, bool):
        return value
    number = real(value)
    return is_nan(number) or sign(number) != 0


def elements(value: Value) -> Iterable[Value]:
    if isinstance(value, range):
        return map(fmpq, value)
    if isinstance(value, list):
        return value
    raise UserError("A list or a range is needed here, such as [1, 2, 3] or range(1, 4).")


def spread(arguments: Sequence[Value]) -> Sequence[Value]:
    """The items of `f([1, 2, 3])`, or of `f(1, 2, 3)`."""
    match arguments:
        case [list() as items]:
            return items
        case [range() as steps]:
            work.keep(length(steps) * (_BYTES_PER_ITEM + max(abs(steps.start), abs(steps.stop)).bit_length() // 8))
            return list(elements(steps))
    return arguments


def length(steps: range) -> int:
    """`len` overflows on a long range."""
    return max(0, -((steps.start - steps.stop) // steps.step))


def kept(value: _Kept) -> _Kept:
    """The value, once its memory is charged to the budget."""
    bits = 0
    if isinstance(value, arb):
        bits = ctx.prec
    elif isinstance(value, fmpq) and value.height_bits() > _INLINE_BITS:
        bits = work.largest_exact_bits  # A small result of huge operands may still hold a buffer of their size.
    work.keep(_BYTES_PER_ITEM + bits // 4)
    return value
