"""Works out a tree's value at the current precision."""

from collections.abc import Iterator, Sequence

from bearings_calculator import operators
from bearings_calculator.functions.catalog import constant_named, function_named
from bearings_calculator.language import tree
from bearings_calculator.language.tree import Node
from bearings_calculator.numbers.work import work
from bearings_calculator.values import Value, elements, kept, truth

Variables = dict[str, Value]


def evaluate(node: Node, variables: Variables) -> Value:
    work.check_time()
    match node:
        case tree.Constant():
            return node.value
        case tree.Name():
            return variables[node.name] if node.name in variables else constant_named(node.name, variables)
        case tree.Comparison():
            return _comparison(node, variables)
        case tree.Logic():
            return _logic(node, variables)
        case tree.Chain():
            value = evaluate(node.first, variables)
            for symbol, operand in node.rest:
                value = operators.binary(symbol, value, evaluate(operand, variables))
            return value
        case tree.Tower():
            value = evaluate(node.operands[-1], variables)
            for base in node.operands[-2::-1]:
                value = operators.binary("^", evaluate(base, variables), value)
            return value
        case tree.Unary():
            value = evaluate(node.operand, variables)
            for symbol in node.operators:
                value = operators.unary(symbol, value)
            return value
        case tree.FunctionCall():
            return function_named(node.name)(_each(node.arguments, variables))
        case tree.Conditional():
            return evaluate(node.chosen if truth(evaluate(node.condition, variables)) else node.otherwise, variables)
        case tree.Items():
            return _each(node.items, variables)
        case tree.Comprehension():
            return list(_generated(node.item, node.loops, dict(variables)))
        case tree.Steps():
            for name, definition in node.assignments:
                variables[name] = kept(evaluate(definition, variables))
            return evaluate(node.result, variables)


def _each(nodes: Sequence[Node], variables: Variables) -> list[Value]:
    return [kept(evaluate(node, variables)) for node in nodes]


def _comparison(node: tree.Comparison, variables: Variables) -> bool:
    left = evaluate(node.first, variables)
    for symbol, operand in node.rest:
        right = evaluate(operand, variables)
        if not operators.holds(symbol, left, right):
            return False
        left = right
    return True


def _logic(node: tree.Logic, variables: Variables) -> Value:
    value = evaluate(node.first, variables)
    for symbol, operand in node.rest:
        if truth(value) == (symbol == "or"):
            break
        value = evaluate(operand, variables)
    return value


def _generated(item: Node, loops: Sequence[tree.Loop], variables: Variables) -> Iterator[Value]:
    loop, *inner = loops
    for element in elements(evaluate(loop.source, variables)):
        variables[loop.variable] = element
        if loop.conditions and not all(truth(evaluate(condition, variables)) for condition in loop.conditions):
            continue
        if inner:
            yield from _generated(item, inner, variables)
        else:
            yield kept(evaluate(item, variables))
