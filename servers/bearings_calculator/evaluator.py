"""Works out the value of a whitelisted tree at the current precision."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bearings.errors import UserError
from bearings_calculator import operators
from bearings_calculator.functions.catalog import constant_named, function_named
from bearings_calculator.numbers.work import work
from bearings_calculator.values import Value, elements, kept, truth

Variables = dict[str, Value]


def evaluate(node: ast.AST, variables: Variables) -> Value:
    work.check_time()
    return _RULES[type(node)](node, variables)


def _assignment(node: ast.Assign, variables: Variables) -> Value:
    value = variables[_assigned_name(node.targets[0])] = kept(evaluate(node.value, variables))
    return value


def _assigned_name(target: ast.expr) -> str:
    if not isinstance(target, ast.Name):
        raise UserError("Syntax error: a name must follow 'for', as in sum(k for k in range(9)).")
    return target.id


def _arithmetic(root: ast.BinOp | ast.UnaryOp, variables: Variables) -> Value:
    """With a stack of its own: a long sum is too deep a tree for recursion."""
    pending: list[Any] = [root]
    values: list[Value] = []
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is ast.BinOp:
            pending += node.op, node.right, node.left
        elif kind is ast.UnaryOp:
            pending += node.op, node.operand
        elif kind in _RULES:
            values.append(evaluate(node, variables))
        elif isinstance(node, ast.operator):
            right = values.pop()
            values[-1] = operators.binary(kind, values[-1], right)
        else:
            values[-1] = operators.unary(kind, values[-1])
    return values[0]


def _comparison(node: ast.Compare, variables: Variables) -> bool:
    left = evaluate(node.left, variables)
    for operator, operand in zip(node.ops, node.comparators, strict=True):
        right = evaluate(operand, variables)
        if not operators.holds(type(operator), left, right):
            return False
        left = right
    return True


def _logic(node: ast.BoolOp, variables: Variables) -> Value:
    for operand in node.values[:-1]:
        value = evaluate(operand, variables)
        if truth(value) == isinstance(node.op, ast.Or):
            return value
    return evaluate(node.values[-1], variables)


def _conditional(node: ast.expr, variables: Variables) -> Value:
    while isinstance(node, ast.IfExp):
        node = node.body if truth(evaluate(node.test, variables)) else node.orelse
    return evaluate(node, variables)


def _list(node: ast.List, variables: Variables) -> Value:
    is_a_loop = len(node.elts) == 1 and isinstance(node.elts[0], ast.GeneratorExp)  # [(k for k in ...)]
    return evaluate(node.elts[0], variables) if is_a_loop else _each(node.elts, variables)


def _each(nodes: Sequence[ast.expr], variables: Variables) -> list[Value]:
    return [kept(evaluate(node, variables)) for node in nodes]


def _generated(item: ast.expr, loops: Sequence[ast.comprehension], variables: Variables) -> Iterator[Value]:
    loop, *inner = loops
    name = _assigned_name(loop.target)
    for element in elements(evaluate(loop.iter, variables)):
        variables[name] = element
        if loop.ifs and not all(truth(evaluate(condition, variables)) for condition in loop.ifs):
            continue
        if inner:
            yield from _generated(item, inner, variables)
        else:
            yield kept(evaluate(item, variables))


_RULES: dict[type, Callable[[Any, Variables], Value]] = {
    ast.Module: lambda node, variables: [evaluate(step, variables) for step in node.body][-1],
    ast.Assign: _assignment,
    ast.Expr: lambda node, variables: evaluate(node.value, variables),
    ast.Constant: lambda node, variables: node.value(),
    ast.Name: lambda node, variables: (
        variables[node.id] if node.id in variables else constant_named(node.id, variables)
    ),
    ast.Call: lambda node, variables: function_named(node.func.id)(_each(node.args, variables)),
    ast.BinOp: _arithmetic,
    ast.UnaryOp: _arithmetic,
    ast.Compare: _comparison,
    ast.BoolOp: _logic,
    ast.IfExp: _conditional,
    ast.List: _list,
    ast.Tuple: lambda node, variables: _each(node.elts, variables),
    ast.ListComp: lambda node, variables: list(_generated(node.elt, node.generators, dict(variables))),
    ast.GeneratorExp: lambda node, variables: list(_generated(node.elt, node.generators, dict(variables))),
}
