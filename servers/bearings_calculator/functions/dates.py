"""Calendar dates, and the days and working days between them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from flint import fmpq

from bearings.errors import UserError
from bearings.wording import counted, shortened
from bearings_calculator.numbers import arithmetic
from bearings_calculator.numbers.decisions import compare, integer, sign
from bearings_calculator.numbers.reals import Real, absolute
from bearings_calculator.numbers.work import work
from bearings_calculator.values import Styled, Value, real, spread

_FORMS = (
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})"),
)
_HOW = "Write date('2026-01-31'), date('31.01.2026') or date(2026, 1, 31)."
_HOLIDAYS = "The holidays are an optional list, such as ['2026-01-01', '2026-01-07']."
_OUT_OF_RANGE = "The date would fall outside the years 1 to 9999."
_WORKING_WEEK = 5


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
        return day + timedelta(days=_whole(days))
    except OverflowError:
        raise UserError(_OUT_OF_RANGE) from None


def between(start: date, end: date) -> Styled:
    return Styled(fmpq((end - start).days), "days")


def networkdays(arguments: Sequence[Value]) -> Styled:
    """As Excel's: both ends count, and the number is negative if the end comes first."""
    if len(arguments) < 2:
        raise UserError(f"Write networkdays(start, end, holidays). {_HOLIDAYS}")
    first, last = _date(arguments[0]).toordinal(), _date(arguments[1]).toordinal()
    working_days_to = _calendar(arguments[2:])
    count = working_days_to(max(first, last)) - working_days_to(min(first, last) - 1)
    work.remark("Monday to Friday, counting both ends")
    return Styled(fmpq(count if first <= last else -count), "days")


def workday(arguments: Sequence[Value]) -> date:
    """As Excel's: the start does not count."""
    if len(arguments) < 2:
        raise UserError(f"Write workday(start, days, holidays). {_HOLIDAYS}")
    first, count = _date(arguments[0]).toordinal(), _whole(real(arguments[1]))
    working_days_to = _calendar(arguments[2:])
    if count == 0:
        return date.fromordinal(first)
    wanted = working_days_to(first) + count if count > 0 else working_days_to(first - 1) + count + 1
    found = bisect_left(range(date.max.toordinal() + 1), wanted, key=working_days_to)
    if not 1 <= found <= date.max.toordinal():
        raise UserError(_OUT_OF_RANGE)
    return date.fromordinal(found)


def _calendar(holidays: Sequence[Value]) -> Callable[[int], int]:
    """How many working days there are up to and including a day, given by its ordinal. Day 1 is a Monday."""
    days_off = sorted({day.toordinal() for day in map(_date, spread(holidays)) if day.weekday() < _WORKING_WEEK})
    return lambda day: _WORKING_WEEK * (day // 7) + min(day % 7, _WORKING_WEEK) - bisect_right(days_off, day)


def _date(value: Value) -> date:
    work.check_time()
    if not isinstance(value, date | str):
        raise UserError(f"A date is needed here. {_HOW}")
    return value if isinstance(value, date) else date_of([value])


def _whole(days: Real) -> int:
    """A day that is begun counts: work of 2.1 days ends on the third."""
    rounded = arithmetic.ceil(absolute(days))
    whole = int(integer(rounded, "The number of days added to a date"))
    if whole > date.max.toordinal():
        raise UserError(_OUT_OF_RANGE)
    if compare(absolute(days), rounded):
        work.remark(f"a part of a day was rounded up, to {counted(whole, 'day')}")
    return -whole if sign(days) < 0 else whole
