"""Calendar dates, and the days between them."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from flint import fmpq

from bearings.errors import UserError
from bearings.wording import shortened
from bearings_calculator.numbers.decisions import integer
from bearings_calculator.numbers.reals import Real
from bearings_calculator.values import Styled, Value, real

_FORMS = (
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})"),
)
_HOW = "Write date('2026-01-31'), date('31.01.2026') or date(2026, 1, 31)."


def date_of(arguments: Sequence[Value]) -> date:
    match arguments:
        case [str() as text]:
            written = next(filter(None, (form.fullmatch(text.strip()) for form in _FORMS)), None)
            if not written:
                raise UserError(f"Cannot read the date '{shortened(text)}', or it is ambiguous. {_HOW}")
            parts = [int(part) for part in written.group("year", "month", "day")]
        case [_, _, _]:
            parts = [int(integer(real(part), "Each part of a date")) for part in arguments]
        case _:
            raise UserError(f"date takes text in quotes, or a year, a month and a day. {_HOW}")
    try:
        return date(*parts)
    except (ValueError, OverflowError):
        raise UserError(f"There is no such date: check the day, the month and the year (1 to 9999). {_HOW}") from None


def shifted(day: date, days: Real) -> date:
    try:
        return day + timedelta(days=int(integer(days, "The number of days added to a date")))
    except OverflowError:
        raise UserError("The date would fall outside the years 1 to 9999.") from None


def between(start: date, end: date) -> Styled:
    return Styled(fmpq((end - start).days), "days")
