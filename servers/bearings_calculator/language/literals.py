"""Numbers as written, read exactly."""

from flint import fmpq, fmpz

from bearings_calculator.language.tree import Chain, Constant, Node, Tower
from bearings_calculator.numbers.reals import TEN
from bearings_calculator.numbers.work import work

_LARGEST_READY_EXPONENT = 100
_MOST_BITS_PER_CHARACTER = 4


def literal(text: str) -> Node:
    """Decimal digits go through fmpz, because int refuses more than 4,300 of them."""
    work.largest_exact_bits = max(work.largest_exact_bits, _MOST_BITS_PER_CHARACTER * len(text))
    if text.isdecimal():
        return Constant(fmpq(fmpz(text)))
    text = text.lower().replace("_", "").replace("−", "-")
    if text.startswith(("0x", "0b", "0o")):
        return Constant(fmpq(int(text, 0)))
    mantissa, _, written_exponent = text.partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = fmpq(fmpz(whole + fraction))
    exponent = fmpz(written_exponent.removeprefix("+") or "0") - len(fraction)
    if abs(exponent) <= _LARGEST_READY_EXPONENT:
        return Constant(digits * TEN**exponent)
    # The evaluator checks the size of a power before it works it out.
    return Chain(Constant(digits), [("*", Tower([Constant(TEN), Constant(fmpq(exponent))]))])
