"""The pass before Python's parser. It rewrites what Python lacks, and refuses what is too large or is ambiguous.

It also sees that values and operators alternate, since it can explain such a slip better than Python would.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from bearings_calculator import limits
from bearings_calculator.language import ambiguity
from bearings_calculator.language.tokens import Token, Unreadable

# Loosest first. Only to measure chains: the tree's shape is Python's business.
_INFIXES = ("if else for in", "or", "and", "< <= > >= == !=", "|", "&", "<< >>", "+ -", "* / // %", "^")
_LEVELS = {operator: level for level, operators in enumerate(_INFIXES) for operator in operators.split()}
_PREFIX_LEVEL = len(_INFIXES)
_PREFIXES = ("-", "+", "~", "√", "not")
_SUFFIX_FUNCTIONS = {"!": "factorial", "°": "radians"}
_CLOSERS = {"(": ")", "[": "]"}
_HINTS = {
    "=": "Compare with ==, give a function its arguments by position, and set a variable first: r=2; pi*r^2",
    ".": "A number has one decimal point, and only math. or statistics. may come before a name.",
    "[": "Lists have no indexing. For grouping, use round brackets.",
    ";": "Separate values with commas. A ; may only follow an assignment, as in r=2; pi*r^2",
    ",": "Write numbers like 1000 and 2.5, and a list in square brackets.",
    ":": "Divide with /.",
}
_NO_OPERATOR = "An operator is missing: multiply with *, and write numbers without spaces, units or a second point."


@dataclass
class _Group:
    """What stands in one pair of brackets, or outside any."""

    closer: str  # Outside brackets: `;` in an assignment, and otherwise the end, whose text is empty.
    is_bare: bool  # Nothing but its commas would make it a list.
    item_start: int = 0  # Places in the output.
    value_start: int = 0
    keyword: str = ""  # The last if, else, for or in of the item.
    has_loop: bool = False
    commas: list[int] = field(default_factory=list)  # Places in the input.
    chains: list[int] = field(default_factory=list)  # The levels of the operators that are open, in order.


class Rewriting:
    def __init__(self, tokens: Sequence[Token], source: str) -> None:
        self._tokens, self._source = tokens, source
        self._output: list[Token] = []
        self._groups = [_Group("", is_bare=True)]

    def as_python(self) -> list[Token]:
        previous = self._tokens[-1]._replace(kind="symbol", text=";")
        for index, token in enumerate(self._tokens):
            if token.text == "=" and previous.kind == "name" and (index == 1 or self._tokens[index - 2].text == ";"):
                self._groups[0] = _Group(";", is_bare=True)
                self._output.append(token)
            elif previous.ends_a_value:
                self._after_a_value(index, previous, token)
            else:
                self._before_a_value(previous, token)
            previous = token
        return self._output

    def _before_a_value(self, previous: Token, token: Token) -> None:
        group = self._groups[-1]
        group.value_start = len(self._output)
        if token.text == group.closer and previous.text in ("(", "[", ","):
            self._close(token)
        elif token.text in _CLOSERS:
            self._open(token, is_bare=token.text == "(" and previous.text not in ("(", "[", ",", "in", "="))
        elif token.text in _PREFIXES:
            self._chain(token, _PREFIX_LEVEL)
        elif token.kind in ("number", "name", "string"):
            ambiguity.check_not_a_date(token, self._source)
            self._output.append(token)
        else:
            raise Unreadable(token, f"Syntax error: expected a number, a name or a bracket, but found {token.shown}.")

    def _after_a_value(self, index: int, previous: Token, token: Token) -> None:
        group = self._groups[-1]
        if token.text == group.closer or (token.kind == "end" and len(self._groups) == 1):
            self._close(token)
        elif token.text == "(" and previous.kind == "name":
            self._open(token, is_bare=False)
        elif token.text == "," and group.closer != ";":
            group.commas.append(index)
            self._end_item(token)
        elif token.text in _LEVELS:
            is_in_a_condition = token.text == "!=" and any(each.keyword == "if" for each in self._groups)
            ambiguity.check_operator(self._tokens, index, self._source, is_in_a_condition=is_in_a_condition)
            self._chain(token, _LEVELS[token.text])
        elif token.text in _SUFFIX_FUNCTIONS and previous.text in _SUFFIX_FUNCTIONS:
            raise Unreadable(token, "This is ambiguous: write (5!)! or, for 5!!, prod(range(5, 0, -2)).")
        elif token.text in _SUFFIX_FUNCTIONS and previous.kind != "superscript":
            self._enclose(group.value_start, token)
            self._output.insert(group.value_start, token._replace(kind="name", text=_SUFFIX_FUNCTIONS[token.text]))
        elif token.kind == "superscript" and previous.kind != "superscript":
            self._output += [token._replace(kind="symbol", text="^"), token._replace(kind="number")]
            self._enclose(group.value_start, token)
        else:
            is_a_value = token.kind in ("number", "name") or token.text in ("(", "√")
            hint = _NO_OPERATOR if is_a_value else _HINTS.get(token.text, "")
            expected = f"expected '{group.closer}' but found" if group.closer else "unexpected"
            raise Unreadable(token, f"Syntax error: {expected} {token.shown}. {hint}".rstrip())

    def _chain(self, operator: Token, level: int) -> None:
        """Python's tree grows a level deeper with each operator of a chain. A looser operator starts a new one."""
        group = self._groups[-1]
        group.chains[bisect_right(group.chains, level) :] = [level]
        if level == 0:
            group.keyword, group.has_loop = operator.text, group.has_loop or operator.text == "for"
        elif len(group.chains) - bisect_left(group.chains, level) > limits.CHAIN_OPERATORS:
            raise Unreadable(
                operator,
                f"A chain may have at most {limits.CHAIN_OPERATORS:,} operators. Use sum([...]) or prod([...]).",
            )
        self._output.append(operator)

    def _open(self, bracket: Token, *, is_bare: bool) -> None:
        if len(self._groups) > limits.BRACKET_DEPTH:
            raise Unreadable(bracket, f"Brackets may be nested at most {limits.BRACKET_DEPTH} deep. Use variables.")
        self._output.append(bracket)
        self._groups.append(_Group(_CLOSERS[bracket.text], is_bare, item_start=len(self._output)))

    def _close(self, closer: Token) -> None:
        self._end_item(closer)
        group = self._groups.pop()
        if group.commas:
            ambiguity.check_commas(self._tokens, group.commas, bare=group.is_bare)
        if closer.text == ";":
            self._groups.append(_Group("", is_bare=True, item_start=len(self._output)))

    def _end_item(self, end: Token) -> None:
        group = self._groups[-1]
        # Python wants brackets of its own around a loop that is not alone in a pair.
        if group.has_loop and (group.commas or len(self._groups) == 1):
            self._enclose(group.item_start, end, "[")
        self._output.append(end)
        group.item_start, group.keyword, group.has_loop = len(self._output), "", False
        group.chains.clear()

    def _enclose(self, start: int, cause: Token, bracket: str = "(") -> None:
        self._output.insert(start, cause._replace(kind="symbol", text=bracket))
        self._output.append(cause._replace(kind="symbol", text=_CLOSERS[bracket]))
