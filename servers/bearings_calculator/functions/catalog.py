"""Every name that an expression can reach."""

import inspect
import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache, partial
from typing import Literal

from flint import arb, fmpq

from bearings.errors import UserError
from bearings.names import suggestion
from bearings.wording import counted, shortened
from bearings_calculator.functions import analysis, dates, integers, rounding, special, statistics
from bearings_calculator.numbers import arithmetic, powers
from bearings_calculator.numbers.decisions import integer
from bearings_calculator.numbers.reals import Real
from bearings_calculator.values import Styled, Value, length, real, spread

Function = Callable[[Sequence[Value]], Value]

_CONSTANTS: dict[str, Callable[[], Value]] = {
    **dict.fromkeys(("pi", "π"), arb.pi),
    **dict.fromkeys(("tau", "τ"), lambda: 2 * arb.pi()),
    **dict.fromkeys(("inf", "∞"), lambda: math.inf),
    "e": arb.const_e,
    "nan": lambda: math.nan,
    "true": lambda: True,
    "false": lambda: False,
}


def _in_base(style: Literal["hex", "bin", "oct"], number: Real) -> Styled:
    return Styled(fmpq(integer(number, f"The argument of {style}")), style)


# Each takes as many numbers as its signature says.
_OF_NUMBERS: dict[str, Callable[..., Value]] = {
    "abs": abs,
    "fabs": abs,
    "floor": arithmetic.floor,
    "ceil": arithmetic.ceil,
    "round": rounding.rounded,
    "trunc": rounding.truncated,
    "modf": rounding.modf,
    "sqrt": powers.sqrt,
    "cbrt": powers.cbrt,
    "exp": powers.exp,
    "expm1": analysis.expm1,
    "log": powers.log,
    "ln": lambda x: powers.log(x),
    "log10": analysis.log10,
    "log2": analysis.log2,
    "log1p": analysis.log1p,
    "sin": analysis.sin,
    "cos": analysis.cos,
    "tan": analysis.tan,
    "asin": analysis.asin,
    "acos": analysis.acos,
    "atan": analysis.atan,
    "atan2": analysis.atan2,
    "sinh": analysis.sinh,
    "cosh": analysis.cosh,
    "tanh": analysis.tanh,
    "asinh": analysis.asinh,
    "acosh": analysis.acosh,
    "atanh": analysis.atanh,
    "degrees": analysis.degrees,
    "radians": analysis.radians,
    "gamma": special.gamma,
    "lgamma": special.lgamma,
    "erf": special.erf,
    "factorial": integers.factorial,
    "comb": integers.comb,
    "perm": integers.perm,
    "isqrt": integers.isqrt,
    "pow": integers.power,
    "range": integers.steps,
    "hex": partial(_in_base, "hex"),
    "bin": partial(_in_base, "bin"),
    "oct": partial(_in_base, "oct"),
    "days": lambda n: Styled(n, "days"),
}

# Each takes one list, or its items as separate arguments.
_OF_A_LIST: dict[str, Callable[[Sequence[Real]], Value]] = {
    "sum": arithmetic.total,
    "fsum": arithmetic.total,
    "prod": arithmetic.product,
    "gcd": integers.gcd,
    "lcm": integers.lcm,
    "xor": integers.xor,
    "hypot": statistics.hypot,
    "min": statistics.smallest,
    "max": statistics.largest,
    "mean": statistics.mean,
    "median": statistics.median,
    "mode": statistics.mode,
    "stdev": statistics.stdev,
    "pstdev": statistics.pstdev,
    "variance": statistics.variance,
    "pvariance": statistics.pvariance,
    "harmonic_mean": statistics.harmonic_mean,
    "geometric_mean": statistics.geometric_mean,
}
_DEFINED_WHEN_EMPTY = {"sum", "fsum", "prod"}


def _len(arguments: Sequence[Value]) -> Value:
    match arguments:
        case [range() as steps]:
            return fmpq(length(steps))
        case [list() as items]:
            return fmpq(len(items))
    raise UserError("len takes one list, as in len([1, 2, 3]).")


def _percentile(arguments: Sequence[Value]) -> Value:
    match arguments:
        case [list() | range() as data, percent] if data:
            return statistics.percentile([real(item) for item in spread([data])], real(percent))
    raise UserError("percentile takes a list of numbers and p from 0 to 100, as in percentile([1, 2, 3], 90).")


# Each checks its own arguments.
_OF_VALUES: dict[str, Function] = {
    "len": _len,
    "percentile": _percentile,
    "date": dates.date_of,
    "networkdays": dates.networkdays,
    "workday": dates.workday,
}

FUNCTION_NAMES = sorted([*_OF_NUMBERS, *_OF_A_LIST, *_OF_VALUES])
_KNOWN_ELSEWHERE_AS = {"average": "mean", "avg": "mean", "std": "stdev", "count": "len", "int": "trunc", "mod": "%"}


def function_named(written: str) -> Function:
    name = written.lower()
    if name in _OF_NUMBERS:
        return partial(_call_with_numbers, name)
    if name in _OF_A_LIST:
        return partial(_call_with_list, name)
    if name in _OF_VALUES:
        return _OF_VALUES[name]
    if name in _CONSTANTS:
        return partial(_call_constant, name)
    nearest = f" Did you mean {_KNOWN_ELSEWHERE_AS[name]}?" if name in _KNOWN_ELSEWHERE_AS else ""
    hint = nearest or suggestion(name, FUNCTION_NAMES) or f" The functions are: {' '.join(FUNCTION_NAMES)}."
    raise UserError(f"Unknown function '{shortened(written)}'.{hint}")


def constant_named(written: str, variables: Iterable[str]) -> Value:
    name = written.lower()
    if name in _CONSTANTS:
        return _CONSTANTS[name]()
    if name in FUNCTION_NAMES:
        raise UserError(f"{name} is a function: write {name}(...).")
    raise UserError(
        f"Unknown name '{shortened(written)}'.{suggestion(name, [*variables, *_CONSTANTS])} "
        "Set a variable in the same expression, as in r=2; pi*r^2. Nothing carries over between calls."
    )


def _call_with_numbers(name: str, arguments: Sequence[Value]) -> Value:
    fewest, most = _argument_counts(name)
    if not fewest <= len(arguments) <= most:
        takes = counted(most, "argument") if fewest == most else f"{fewest} to {most} arguments"
        hint = " A comma separates arguments: write numbers like 1000 and 2.5." if len(arguments) > most else ""
        raise UserError(f"{name} takes {takes}, not {len(arguments)}.{hint}")
    return _OF_NUMBERS[name](*map(real, arguments))


def _call_with_list(name: str, arguments: Sequence[Value]) -> Value:
    if name == "sum" and len(arguments) == 1 and isinstance(steps := arguments[0], range):
        return fmpq(length(steps) * (steps[0] + steps[-1]) // 2 if steps else 0)
    items = spread(arguments)
    if not items and name not in _DEFINED_WHEN_EMPTY:
        raise UserError(f"{name} needs at least one number, and the list is empty.")
    if name in ("min", "max") and len(days := [item for item in items if isinstance(item, date)]) == len(items):
        return min(days) if name == "min" else max(days)
    return _OF_A_LIST[name]([real(item) for item in items])


def _call_constant(name: str, arguments: Sequence[Value]) -> Value:
    """Spreadsheets write PI()."""
    if arguments:
        raise UserError(f"{name} is not a function. To multiply, write {name}*(...).")
    return _CONSTANTS[name]()


@cache
def _argument_counts(name: str) -> tuple[int, int]:
    parameters = inspect.signature(_OF_NUMBERS[name]).parameters.values()
    return sum(parameter.default is parameter.empty for parameter in parameters), len(parameters)
