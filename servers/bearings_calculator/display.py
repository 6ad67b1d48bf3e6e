"""Writes a value so that every digit is true: exact values bare, and all others correctly rounded after `≈`."""

import math

from flint import arb, ctx, fmpq, fmpz

from bearings.errors import UserError
from bearings.limits import REPLY_CHARACTERS
from bearings_calculator import limits
from bearings_calculator.numbers.decisions import nearest_integer, require_negligible
from bearings_calculator.numbers.reals import HALF, bound_of, magnitude
from bearings_calculator.numbers.work import Undecided, work
from bearings_calculator.values import NOT_A_NUMBER, Styled, Value, elements, length

_EXACT_DIGITS = 1_000  # Shown in full, whatever `digits` is.
_FRACTION_DIGITS = 4_000  # With its longest decimal form, a fraction of this length still fits in a reply.
_SMALLEST_PLAIN_EXPONENT = -7
_ROOM = REPLY_CHARACTERS - 400  # The rest is for what follows in brackets.


def shown(value: Value, digits: int) -> str:
    work.check_time()
    match value:
        case fmpq():
            return _exact(value, digits)
        case arb():
            return _approximate(value, digits)
        case list() | range():
            return _items(value, digits)
        case Styled(number, "days"):
            text = shown(number, digits)
            return f"{text} {'day' if text in ('1', '-1') else 'days'}"
        case Styled(fmpq() as number, style):
            return _in_base(number.p, style)
        case str():
            raise UserError(NOT_A_NUMBER)
    return str(value)


def _items(items: list[Value] | range, digits: int) -> str:
    texts = []
    room = _ROOM
    for item in elements(items):
        texts.append(shown(item, digits))
        room -= len(texts[-1]) + 2
        if room < 0:
            count = length(items) if isinstance(items, range) else len(items)
            raise UserError(
                f"The list of {count:,} items does not fit in a reply of {REPLY_CHARACTERS:,} characters. "
                "Ask for fewer items or digits, or for a summary such as sum or mean."
            )
    return f"[{', '.join(texts)}]"


def _in_base(number: fmpz, style: str) -> str:
    text = format(int(number), f"#{'x' if style == 'hex' else style[0]}")
    if len(text) > _ROOM:
        raise UserError(f"That number in {style} does not fit in a reply of {REPLY_CHARACTERS:,} characters.")
    return text


def _exact(number: fmpq, digits: int) -> str:
    most = max(digits, _EXACT_DIGITS)
    sign, size = "-" if number < 0 else "", abs(number)
    if size.q == 1 and size.height_bits() <= 3 * most:
        return str(number)
    figures, exponent, is_exact = _rounded_fraction(size, most)
    if is_exact:
        return sign + _decimal(figures, exponent, plain_below=most)
    figures, exponent, _ = _rounded_fraction(size, digits)
    rounded = f"≈ {sign}{_decimal(figures, exponent, plain_below=digits)}"
    if size.q > 1 and size.height_bits() <= 4 * most and len(str(size)) <= min(most, _FRACTION_DIGITS):
        return f"{number} {rounded}"
    return rounded


def _rounded_fraction(size: fmpq, digits: int) -> tuple[fmpz, int, bool]:
    """The leading figures of a positive fraction, the power of ten of the first, and whether nothing was lost."""
    exponent = math.floor((size.p.bit_length() - size.q.bit_length() - 1) * math.log10(2)) - 1
    places = digits - 1 - exponent
    top, bottom = size.p * fmpz(10) ** max(places, 0), size.q * fmpz(10) ** max(-places, 0)
    while top >= bottom * fmpz(10) ** digits:  # The estimate is low by one or two.
        bottom *= 10
        exponent += 1
    figures = (2 * top + bottom) // (2 * bottom)
    return figures, exponent + (figures == fmpz(10) ** digits), figures * bottom == top


def _approximate(number: arb, digits: int) -> str:
    if number.contains(0):
        require_negligible(number)
        return f"≈ 0 (within {bound_of(number)})"
    exponent = magnitude(number.abs_lower(), upward=False)
    with ctx.workprec(ctx.prec + limits.EXPONENT_BITS):
        scaled = abs(number) * arb(10) ** (digits - 1 - exponent)
    figures = nearest_integer(scaled)
    if figures > fmpz(10) ** digits:
        raise Undecided
    if not abs(scaled - figures) < HALF:
        # No precision may settle a tie, but one more digit needs no rounding: 0.25 instead of 0.2 or 0.3.
        require_negligible(scaled.rad())
        return _approximate(number, digits + 1)
    exponent += int(figures == fmpz(10) ** digits)
    return f"≈ {'-' if number < 0 else ''}{_decimal(figures, int(exponent), plain_below=digits)}"


def _decimal(figures: fmpz, exponent: int, plain_below: int) -> str:
    """From 10^plain_below up the form is scientific, since padding with zeros would claim digits."""
    text = str(figures).rstrip("0")
    if not _SMALLEST_PLAIN_EXPONENT <= exponent < plain_below:
        return f"{text[0]}.{text[1:]}".rstrip(".") + f"e{exponent:+}"
    if exponent < 0:
        return f"0.{'0' * (-exponent - 1)}{text}"
    return f"{text[: exponent + 1].ljust(exponent + 1, '0')}.{text[exponent + 1 :]}".rstrip(".")
