"""Python's expression grammar, cut down to mathematics, with `^` for a power and `!` for a factorial.

Python's own parser is not used: it rounds literals, cannot be interrupted, and overflows on a long sum.
"""

from bearings.errors import UserError
from bearings.wording import shortened
from bearings_calculator import limits
from bearings_calculator.language import ambiguity, tree
from bearings_calculator.language.literals import literal
from bearings_calculator.language.tokens import Token, Unreadable, tokenize
from bearings_calculator.language.tree import Node

_LEVELS = ("or", "and", "not", "< <= > >= == !=", "|", "&", "<< >>", "+ -", "* / // %")  # Loosest first.
_LEVEL_OF = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_NOT = _LEVEL_OF.pop("not")
_CHAIN_AT = {_LEVEL_OF["or"]: tree.Logic, _LEVEL_OF["and"]: tree.Logic, _LEVEL_OF["=="]: tree.Comparison}
_PREFIXES = ("-", "+", "~", "√")
_HINTS = {
    "=": "Compare with ==, give a function its arguments by position, and set a variable first: r=2; pi*r^2",
    ".": "A number has one decimal point, and only math. or statistics. may come before a name.",
    "[": "Lists have no indexing. For grouping, use round brackets.",
    ";": "Separate values with commas. A ; may only follow an assignment, as in r=2; pi*r^2",
    ",": "Write numbers like 1000 and 2.5, and a list in square brackets.",
    ":": "Divide with /.",
}


def parse(source: str) -> Node:
    if len(source) > limits.CHARACTERS:
        raise UserError(f"An expression may have at most {limits.CHARACTERS:,} characters. Split it into parts.")
    try:
        return _Parser(source).program()
    except Unreadable as fault:
        raise fault.pointing_into(source) from None


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._tokens = tokenize(source)
        self._index = 0
        self._next = self._tokens[0]
        self._open_conditions = 0

    def program(self) -> Node:
        assignments: list[tuple[str, Node]] = []
        while self._next.kind == "name" and self._tokens[self._index + 1].text == "=":
            name = self._take().text
            self._take()
            assignments.append((name, self._expression()))
            if self._tokens[self._index].kind == "end":
                return tree.Steps(assignments, tree.Name(name))
            self._expect(";")
        items, commas = self._items("", bare=True)
        result = tree.Items(items) if commas else items[0]
        return tree.Steps(assignments, result) if assignments else result

    def _expression(self) -> Node:
        node = self._binary()
        if not self._accept("if"):
            return node
        condition = self._condition()
        self._expect("else")
        return tree.Conditional(node, condition, self._expression())

    def _condition(self) -> Node:
        self._open_conditions += 1
        condition = self._binary()
        self._open_conditions -= 1
        return condition

    def _binary(self, loosest: int = 0) -> Node:
        node = tree.Unary(["not"], self._binary(_NOT)) if loosest <= _NOT and self._accept("not") else self._power()
        while (level := _LEVEL_OF.get(self._next.text, -1)) >= loosest:
            rest: list[tuple[str, Node]] = []
            while _LEVEL_OF.get(self._next.text) == level:
                rest.append((self._operator(len(rest)), self._binary(level + 1)))
            node = _CHAIN_AT.get(level, tree.Chain)(node, rest)
        return node

    def _operator(self, already_in_chain: int) -> str:
        operator = self._next
        if already_in_chain == limits.CHAIN_OPERATORS:
            raise Unreadable(
                operator,
                f"A chain may have at most {limits.CHAIN_OPERATORS:,} operators. Use sum([...]) or prod([...]).",
            )
        if operator.text == "%":
            ambiguity.check_percent(operator, self._tokens[self._index + 1 : self._index + 3])
        elif operator.text == "!=" and not self._open_conditions:  # After `if`, it can only be a comparison.
            ambiguity.check_not_equal(self._tokens[self._index - 1], operator)
        return self._take().text

    def _power(self) -> Node:
        """A sign binds more loosely than the power after it: -2^2 is -4, and 2^-3^2 is 2^-(3^2)."""
        prefixes: list[str] = []
        while self._next.text in _PREFIXES:
            prefixes.append(self._operator(len(prefixes)))
        operands = [self._with_suffixes(self._atom())]
        while self._next.text == "^":
            ambiguity.check_power(self._next, self._tokens[self._index + 1], self._source)
            self._operator(len(operands) - 1)
            operands.append(self._power() if self._next.text in _PREFIXES else self._with_suffixes(self._atom()))
        node = tree.Tower(operands) if len(operands) > 1 else operands[0]
        return tree.Unary(prefixes[::-1], node) if prefixes else node

    def _with_suffixes(self, node: Node) -> Node:
        if self._next.text in ("!", "°"):
            node = tree.Unary([self._take().text], node)
            if self._next.text == "!":
                raise Unreadable(self._next, "This is ambiguous: write (5!)! or, for 5!!, prod(range(5, 0, -2)).")
        if self._next.kind == "superscript":
            node = tree.Tower([node, literal(self._take().text)])
        return node

    def _atom(self) -> Node:
        token = self._next
        if token.kind == "number":
            ambiguity.check_not_a_date(token, self._source)
            return literal(self._take().text)
        if token.kind == "string":
            return tree.Constant(self._take().text[1:-1])
        if token.kind == "name":
            self._take()
            return tree.FunctionCall(token.text, self._items(")")[0]) if self._accept("(") else tree.Name(token.text)
        if self._accept("["):
            items, commas = self._items("]")
            return items[0] if items and not commas and isinstance(items[0], tree.Comprehension) else tree.Items(items)
        if self._accept("("):
            is_a_list_expected = self._tokens[self._index - 2].text in ("(", "[", ",", "in", "=")
            items, commas = self._items(")", bare=not is_a_list_expected)
            return items[0] if items and not commas else tree.Items(items)
        raise Unreadable(token, f"Syntax error: expected a number, a name or a bracket, but found {_named(token)}.")

    def _items(self, closer: str, *, bare: bool = False) -> tuple[list[Node], list[int]]:
        """What stands before the closer, and where the commas in it are."""
        items: list[Node] = []
        commas: list[int] = []
        while self._next.text != closer or not (closer or items):
            item = self._expression()
            items.append(tree.Comprehension(item, self._loops()) if self._next.text == "for" else item)
            if not self._accept(","):
                break
            commas.append(self._index - 1)
        if commas:
            ambiguity.check_commas(self._tokens, commas, bare=bare)
        self._expect(closer)
        return items, commas

    def _loops(self) -> list[tree.Loop]:
        loops = []
        while self._accept("for"):
            if self._next.kind != "name":
                raise Unreadable(self._next, "Syntax error: a name must follow 'for', as in sum(k for k in range(9)).")
            variable = self._take().text
            self._expect("in")
            loop = tree.Loop(variable, self._binary(), [])
            while self._accept("if"):
                loop.conditions.append(self._condition())
            loops.append(loop)
        return loops

    def _take(self) -> Token:
        token = self._next
        if token.kind != "end":
            self._index += 1
            self._next = self._tokens[self._index]
        return token

    def _accept(self, symbol: str) -> bool:
        found = self._next.text == symbol
        if found:
            self._take()
        return found

    def _expect(self, symbol: str) -> None:
        """The empty symbol is the end of the text."""
        if self._accept(symbol):
            return
        token = self._next
        if token.kind in ("number", "name") or token.text in ("(", "√"):
            hint = "An operator is missing: multiply with *, and write numbers without spaces, units or a second point."
        else:
            hint = _HINTS.get(token.text, "")
        expected = f"expected '{symbol}' but found" if symbol else "unexpected"
        raise Unreadable(token, f"Syntax error: {expected} {_named(token)}. {hint}".rstrip())


def _named(token: Token) -> str:
    return "the end" if token.kind == "end" else repr(shortened(token.text, 30) or token.text)
