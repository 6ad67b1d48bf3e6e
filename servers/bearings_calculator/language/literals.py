"""Numbers as written, read exactly."""

from collections.abc import Callable

from flint import fmpq, fmpz

from bearings_calculator.numbers import arithmetic, powers
from bearings_calculator.numbers.reals import TEN, Real
from bearings_calculator.numbers.work import work

_LARGEST_READY_EXPONENT = 100
_MOST_BITS_PER_CHARACTER = 4


def literal(text: str) -> Callable[[], Real | str]:
    """What gives its value. That of a huge exponent is a ball, to be worked out anew at each precision."""
    if text.startswith(("'", '"')):
        return lambda: text[1:-1]
    work.largest_exact_bits = max(work.largest_exact_bits, _MOST_BITS_PER_CHARACTER * len(text))
    digits, exponent = _parts(text.lower().replace("_", "").replace("−", "-"))
    if not -_LARGEST_READY_EXPONENT <= exponent <= _LARGEST_READY_EXPONENT:
        return lambda: arithmetic.multiply(digits, powers.power(TEN, fmpq(exponent)))
    number = digits * TEN**exponent if exponent else digits
    return lambda: number


def _parts(text: str) -> tuple[fmpq, fmpz | int]:
    """Decimal digits go through fmpz, because int refuses more than 4,300 of them."""
    if text.startswith(("0x", "0b", "0o")):
        return fmpq(int(text, 0)), 0
    mantissa, _, exponent = text.partition("e")
    whole, _, fraction = mantissa.partition(".")
    return fmpq(fmpz(whole + fraction)), (fmpz(exponent.removeprefix("+")) if exponent else 0) - len(fraction)
