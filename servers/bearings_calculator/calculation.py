"""One calculation: read the text, then evaluate it at rising precision until every digit shown is proven."""

import ast

from bearings.errors import UserError
from bearings_calculator import limits
from bearings_calculator.display import shown
from bearings_calculator.evaluator import evaluate
from bearings_calculator.language.syntax import parse
from bearings_calculator.numbers.decisions import assumption
from bearings_calculator.numbers.work import Undecided, work


def answer(expression: str, digits: int) -> str:
    if not 1 <= digits <= limits.DIGITS:
        raise UserError(f"digits must be from 1 to {limits.DIGITS:,}, not {digits}.")
    with work.turn(digits):
        try:
            return _proven(parse(expression), digits)
        except (RecursionError, MemoryError):  # The second is how Python's parser says that its stack is full.
            raise UserError("The expression is nested too deeply. Split it into steps: a=...; b=...; a+b") from None


def _proven(tree: ast.Module, digits: int) -> str:
    while True:
        try:
            text = shown(evaluate(tree, {}), digits)
        except Undecided:
            work.raise_precision()
        except UserError as error:
            if assumed := assumption():
                raise UserError(f"{error} (To get here, the calculator {assumed}.)") from None
            raise
        else:
            if assumed := assumption():
                text = f"≈ {text.removeprefix('≈ ')} ({assumed})"
            return f"{text} ({'; '.join(work.remarks)})" if work.remarks else text
