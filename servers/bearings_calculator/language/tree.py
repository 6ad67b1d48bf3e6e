"""All that an expression can be made of. Chains are flat, so a long sum makes a wide tree and not a deep one."""

from dataclasses import dataclass

from flint import fmpq


@dataclass(slots=True)
class Constant:
    value: fmpq | str


@dataclass(slots=True)
class Name:
    name: str


@dataclass(slots=True)
class Unary:
    operators: list[str]  # Innermost first.
    operand: "Node"


@dataclass(slots=True)
class Chain:
    """Operators of one precedence, applied from the left."""

    first: "Node"
    rest: list[tuple[str, "Node"]]


class Comparison(Chain):
    """`a < b < c` holds when each neighbouring pair does."""


class Logic(Chain):
    """`and` and `or`, which stop as soon as the outcome is known."""


@dataclass(slots=True)
class Tower:
    """Powers, applied from the right."""

    operands: list["Node"]


@dataclass(slots=True)
class Conditional:
    chosen: "Node"
    condition: "Node"
    otherwise: "Node"


@dataclass(slots=True)
class FunctionCall:
    name: str
    arguments: list["Node"]


@dataclass(slots=True)
class Items:
    items: list["Node"]


@dataclass(slots=True)
class Loop:
    variable: str
    source: "Node"
    conditions: list["Node"]


@dataclass(slots=True)
class Comprehension:
    item: "Node"
    loops: list[Loop]


@dataclass(slots=True)
class Steps:
    assignments: list[tuple[str, "Node"]]
    result: "Node"


Node = Constant | Name | Unary | Chain | Tower | Conditional | FunctionCall | Items | Comprehension | Steps
