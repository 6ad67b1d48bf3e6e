import statistics
from datetime import date, timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.servers.calculator.tables import cases


@cases("""
    [round(2.5), round(-2.5), round(0.5), round(-0.4)]          => [3, -3, 1, 0]
    [round(2.675, 2), round(1250, -2), round(pi, 4)]            => [2.68, 1300, 3.1416]
    [floor(-2.5), ceil(-2.5), trunc(-2.5), trunc(-pi, 2)]       => [-3, -2, -2, -3.14]
    [abs(-3), fabs(-0.5), modf(-2.25)]                          => [3, 0.5, [-0.25, -2]]
    [factorial(0), factorial(20), gamma(5), lgamma(1)]          => [1, 2432902008176640000, 24, 0]
    [comb(52, 5), comb(3, 5), comb(10^7, 2), perm(5, 2), perm(4)] => [2598960, 0, 49999995000000, 20, 24]
    [gcd(12, -18, 27), lcm(4, 6), lcm(0, 3), isqrt(99)]         => [3, 12, 0, 9]
    [pow(2, 10), pow(2, 10^20, 1000), pow(3, -1, 7), pow(3, 5, -7), pow(5, -1, 1)] => [1024, 376, 5, -2, 0]
    [cbrt(-27), hypot(3, 4), 0^0, (-1)^(10^30+1), (-2)^-2]      => [-3, 5, 1, -1, 0.25]
    [exp(0), ln(1), log2(1/8), log1p(0), expm1(0), erf(0)]      => [1, 0, -3, 0, 0, 0]
    [sin(0), cos(0), tan(0), acos(1), acosh(1), atan2(0, 0)]    => [0, 1, 0, 0, 0, 0]
    [degrees(atan2(-1, -1)), degrees(asin(-1)), radians(180)/pi] => [≈ -135, ≈ -90, ≈ 1]
    [xor(12, 10), hex(255), bin(-5), oct(8), hex(255)+1]        => [6, 0xff, -0b101, 0o10, 256]
    [sum([]), prod([]), len([]), fsum([0.1, 0.2]), prod(2, 3)]  => [0, 1, 0, 0.3, 6]
    [sum(range(1, 10^9+1)), len(range(10, 0, -3)), len(range(5, 0))] => [500000000500000000, 4, 0]
    [min(pi, 3), max([pi, 4]), median(1, e, 2, 9, 0), mode(3, 1, 1, 3)] => [3, 4, 2, 3]
    [geometric_mean(2, 8), harmonic_mean(40, 60), harmonic_mean(0, 1)]  => [4, 48, 0]
    [stdev(1, 3, 5), pstdev(2, 4, 4, 4, 5, 5, 7, 9)]            => [2, 2]
    [percentile([4, 1, 3, 2], p) for p in (0, 50, 90, 100)]     => [1, 2.5, 3.7, 4]
""")
def test_functions_give_their_textbook_values(answer, expression, expected):
    assert answer(expression) == expected


@cases("""
    [inf, -inf, nan, inf-inf, 0*inf, 1/inf, -2*inf]     => [inf, -inf, nan, nan, nan, 0, -inf]
    [2^inf, 0.5^inf, inf^-1, inf^0, (-inf)^3, 2^nan]    => [inf, 0, 0, 1, -inf, nan]
    [exp(-inf), log(inf), tanh(-inf), erf(inf), sqrt(inf), floor(inf)] => [0, inf, -1, 1, inf, inf]
    [degrees(atan(inf)), degrees(atan2(-1, -inf))]      => [≈ 90, ≈ -180]
    [inf > 9^9^9, nan == nan, nan != nan, min(inf, 3), max(nan, 3)] => [True, False, True, 3, nan]
""")
def test_infinity_and_nan_behave_as_usual(answer, expression, expected):
    assert answer(expression) == expected


@pytest.mark.parametrize(
    "expression",
    [
        *("sqrt(-1)", "log(0)", "ln(-1)", "log(2, 1)", "log(2, -2)", "log1p(-1)", "(-8)^(1/3)", "(-2)^pi"),
        *("asin(1.01)", "acos(-2)", "acosh(0.9)", "atanh(1)", "tan(pi/2)", "sin(inf)"),
        *("gamma(0)", "lgamma(-3)", "(-1)!", "isqrt(-1)", "geometric_mean(1, -1)"),
    ],
)
def test_leaving_a_real_domain_is_named(refusal, expression):
    assert "domain" in refusal(expression)


@cases("""
    1/0                    => Division by zero
    1%0                    => Division by zero
    0^-1                   => Division by zero
    pow(2, 3, 0)           => Division by zero
    pow(2, -1, 4)          => inverse
    2.5!                   => whole number
    1.5 & 1                => whole number
    1 << -1                => negative
    mean([])               => empty
    stdev([1])             => at least two
    range(1, 5, 0)         => must not be 0
    percentile([1], 101)   => from 0 to 100
    percentile(1, 2, 3)    => takes a list
""")
def test_a_bad_argument_is_explained(refusal, expression, expected):
    assert expected in refusal(expression)


def test_a_percentile_that_looks_like_a_share_gets_a_warning(answer):
    assert answer("percentile(range(101), 0.9)").startswith("0.9 (p runs from 0 to 100")


@cases("""
    date('2026-01-31')+days(45)                 => 2026-03-17
    days(1) + date("28.02.2028")                => 2028-02-29
    date(2026,01,01) - days(1)                  => 2025-12-31
    date('2026-03-01') - date('2026-01-31')     => 29 days
    (date('2026-01-15') - date('2026-01-01'))/7 => 2
    date('2026-01-15') > date('2025-12-31')     => True
    max(date(2026, 1, 2), date(2026, 1, 1))     => 2026-01-02
""")
def test_dates_move_by_days(answer, expression, expected):
    assert answer(expression) == expected


@cases("""
    date('2026-02-30')                    => no such date
    date('03/04/2026')                    => ambiguous
    date('2026-01-01') + days(inf)        => whole number
    networkdays('2026-01-01')             => networkdays(start, end, holidays)
    networkdays('2026-01-01', 5)          => A date is needed
    workday('2026-01-01', 5, [7])         => A date is needed
    workday('9999-12-30', 5)              => outside the years
    workday('0001-01-02', -5)             => outside the years
    date('2026-01-01') + days(10^30)      => outside the years
    date('2026-01-01') * 2                => not a number
    date(2026, 1, 1) + date(2026, 1, 1)   => not a number
""")
def test_a_bad_date_is_explained(refusal, expression, expected):
    assert expected in refusal(expression)


@given(
    st.sampled_from(["mean", "median", "mode", "variance", "pvariance"]),
    st.lists(st.fractions(-5, 5, max_denominator=4), min_size=2, max_size=12),
)
def test_statistics_agree_with_pythons_on_fractions(answer, name, data):
    reply = answer(f"{name}([{', '.join(map(str, data))}])")
    assert Fraction(reply.partition(" ≈")[0]) == getattr(statistics, name)(data)


@cases("""
    date('2026-01-01') + days(1040/(3/7))  => 2032-08-24 (a part of a day was rounded up, to 2427 days)
    date('2026-01-10') - days(sqrt(2))     => 2026-01-08 (a part of a day was rounded up, to 2 days)
    workday('2026-01-09', 0.5)             => 2026-01-12 (a part of a day was rounded up, to 1 day)
    days(1040/(3/7))                       => 7280/3 ≈ 2426.66666666667 days
""")
def test_a_part_of_a_day_is_rounded_up_where_a_date_needs_it(answer, expression, expected):
    assert answer(expression) == expected


@cases("""
    networkdays('2026-01-01', '2026-01-31')                           => 22 days (Monday to Friday, counting both ends)
    networkdays('2026-01-31', '2026-01-01', '07.01.2026')             => -21 days (Monday to Friday, counting both ends)
    workday('2025-12-30', 2, [date(2026, 1, d) for d in range(1, 10)]) => 2026-01-12
    WORKDAY(date('2026-01-10'), 0)                                    => 2026-01-10
""")
def test_working_days_are_counted_as_in_excel(answer, expression, expected):
    assert answer(expression) == expected


_DAYS = st.dates(date(2026, 1, 1), date(2026, 2, 28))


@given(_DAYS, st.integers(-30, 30).filter(bool), st.lists(_DAYS, max_size=20))
def test_working_days_agree_with_a_walk_through_the_calendar(answer, start, count, holidays):
    sign, listed = count // abs(count), [str(day) for day in holidays]
    days = (start + timedelta(days=sign * step) for step in range(100))
    working = [day for day in days if day.weekday() < 5 and day not in holidays]
    end = [day for day in working if day != start][abs(count) - 1]
    assert answer(f"workday('{start}', {count}, {listed})") == str(end)
    assert int(answer(f"networkdays('{start}', '{end}', {listed})").split()[0]) == sign * (working.index(end) + 1)
