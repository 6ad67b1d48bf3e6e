"""Parses an expression with Python's `ast`, and allows only the nodes listed here. Nothing is compiled or run."""

import ast
from itertools import accumulate

from bearings.errors import UserError
from bearings_calculator import limits
from bearings_calculator.language.literals import literal
from bearings_calculator.language.rewriting import Rewriting
from bearings_calculator.language.tokens import Token, Unreadable, tokenize

WHITELIST = frozenset(
    {
        *(ast.Module, ast.Assign, ast.Expr),
        *(ast.Constant, ast.Name, ast.Load, ast.Store, ast.Call),
        *(ast.List, ast.Tuple, ast.ListComp, ast.GeneratorExp, ast.comprehension),
        *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow),
        *(ast.BitAnd, ast.BitOr, ast.LShift, ast.RShift),
        *(ast.UnaryOp, ast.UAdd, ast.USub, ast.Invert, ast.Not),
        *(ast.Compare, ast.Lt, ast.LtE, ast.Eq, ast.NotEq, ast.GtE, ast.Gt),
        *(ast.BoolOp, ast.And, ast.Or, ast.IfExp),
    }
)

# Python is shown a stand-in for each name and literal. It would round 0.1, and refuse 007 or a variable called lambda.
_STAND_INS = {"name": "_", "number": "0", "string": "0"}
_SYMBOLS = {"^": "**", "√": "+"}
_HOW = "Write a condition as a if c else b, and a loop as sum(k for k in range(9))."


class SquareRoot(ast.unaryop):
    """√, which binds as a sign does."""


def parse(source: str) -> ast.Module:
    if len(source) > limits.CHARACTERS:
        raise UserError(f"An expression may have at most {limits.CHARACTERS:,} characters. Split it into parts.")
    try:
        return _tree(Rewriting(tokenize(source), source).as_python())
    except Unreadable as fault:
        raise fault.pointing_into(source) from None


def _tree(tokens: list[Token]) -> ast.Module:
    words = [_STAND_INS.get(token.kind) or _SYMBOLS.get(token.text, token.text) for token in tokens]
    token_at = dict(zip(accumulate((len(word) + 1 for word in words), initial=0), tokens, strict=False))  # By column.
    try:
        tree = ast.parse(" ".join(words))
    except SyntaxError as error:
        token = token_at.get((error.offset or 0) - 1, tokens[-1])
        raise Unreadable(token, f"Syntax error near {token.shown}. {_HOW}") from None

    for node in ast.walk(tree):
        if type(node) not in WHITELIST and not isinstance(node, SquareRoot):
            raise UserError(f"Syntax error: Python's '{type(node).__name__}' is not allowed here. {_HOW}")
        if isinstance(node, ast.Name):
            node.id = token_at[node.col_offset].text
        elif isinstance(node, ast.Constant):
            node.value = literal(token_at[node.col_offset].text)  # type: ignore[assignment]
        elif isinstance(node, ast.UnaryOp) and token_at[node.col_offset].text == "√":
            node.op = SquareRoot()
    return tree
