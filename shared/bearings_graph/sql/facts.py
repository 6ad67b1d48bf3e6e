"""What the steps hand to each other: statements with their places, the facts that they state, and a file's result."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bearings.wording import shortened
from bearings_graph.sql.tokens import Tokens, text_of

OWN_TABLE = ""  # The target of a bare SELECT: the table that the file is named after.
EXECUTE = "EXECUTE"  # The routine that stands for every way to run a string.
DYNAMIC = "dynamic SQL, whose tables are known only when it runs"
GAP = "${?}"  # In a string, a part that the code does not write out. It is read as a template.
PARAMETER = "${??}"  # A gap that a caller could fill.


def writes_messages(routine: str) -> bool:
    """Whether its name says that it only shows or stores the strings that it is given."""
    words = {each.lower() for each in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", routine)}
    is_shown = words & {"log", "logger", "print", "output", "raise", "debug", "trace", "message", "msg", "mail"}
    return bool(is_shown) and not words & {"load", "copy", "move", "swap", "run", "exec", "execute"}


class NotUnderstood(Exception):
    """A statement may move data, in a way that cannot be followed. The message says why."""


class Node(NamedTuple):
    """A table, a routine's result, or the tables whose triggers call a routine."""

    name: str
    kind: Literal["table", "result", "trigger", "cursor"] = "table"
    via: str = ""  # Set when only a single value comes from there, in this variable or function.


class Variable(NamedTuple):
    """A name that starts with a colon holds a set of rows, as a cursor or a table variable does."""

    name: str
    routine: "Routine | None"  # None for a temp table that the whole file sees.


class Parameter(NamedTuple):
    name: str
    is_output: bool
    default: Tokens


@dataclass(eq=False)
class Routine:
    """A scope of variables: a procedure, function, trigger or package, a DO block, a string that is run, or a file."""

    name: str = ""
    result: Node | Variable = Node(OWN_TABLE)  # noqa: RUF009  # Where the rows of its bare SELECTs go.
    outer: "Routine | None" = None  # The one whose variables it sees.
    caller: "Routine | None" = None  # Set where it is read in place of a call.
    parameters: list[Parameter] = field(default_factory=list)
    is_procedure: bool = False
    tokens: Tokens = field(default_factory=list)  # Its whole definition.

    @property
    def owner(self) -> "Routine":
        """The routine that the file defines at this place."""
        return self.caller.owner if self.caller else self

    def variable(self, name: str, *, of_rows: bool = False) -> Variable:
        return Variable(":" * of_rows + name.lstrip(":").partition(".")[0].strip('"').lower(), self)


@dataclass(eq=False)
class Branch:
    """Statements that run together, if they run: an arm of an IF, the body of a loop or of a routine."""

    is_loop: bool = False
    rivals: frozenset["Branch"] = frozenset()  # Earlier arms, which cannot have run if this one does.


class Place(NamedTuple):
    dialect: str
    routine: Routine
    branches: tuple[Branch, ...]  # From the outermost.
    is_procedural: bool = False  # A bare name may start a declaration, an assignment or a call.
    in_block: bool = False  # Between BEGIN and END.

    def branched(self, *, is_loop: bool = False, rivals: frozenset[Branch] = frozenset()) -> "Place":
        branch = Branch(is_loop, rivals or self.branches[-1].rivals)
        return self._replace(branches=(*self.branches, branch))

    @property
    def in_loop(self) -> bool:
        return any(branch.is_loop for branch in self.branches)


Sources = Set[Node | Variable]


class Write(NamedTuple):
    target: Node | Variable
    sources: Sources = frozenset()
    # `create` makes a lasting table, and `declare` a temp table or a variable. `local` lasts as long as its loop.
    mode: Literal["add", "replace", "create", "declare", "local", "empty", "drop"] = "add"
    is_single: bool = False  # It takes one value, not rows.
    value: Tokens | None = None  # The expression, which may give a string.


class Argument(NamedTuple):
    name: str
    value: Tokens
    sources: Sources


class Call(NamedTuple):
    routine: str
    arguments: list[Argument]
    is_statement: bool = False  # As against a part of an expression, which takes its result.
    has_sql: bool = False  # A string among its arguments has been read in its place.
    passes_parameter: bool = False


class Note(NamedTuple):
    """What a statement says besides its flows. The folder's other files may settle it."""

    kind: Literal["unread", "mention", "call", "include", "description", "columns"]
    text: str
    names: tuple[str, ...] = ()  # What may be the names of tables; of a call, its routine.
    routine: str = ""  # What is unread holds only until this routine is called; a mention, unless it is known.
    line: int = 0


Effect = Write | Call | Note


class Statement(NamedTuple):
    tokens: Tokens
    place: Place
    line: int
    effects: Sequence[Effect] = ()

    @property
    def excerpt(self) -> str:
        return shortened(text_of(self.tokens[:40]), 70)

    @property
    def writes(self) -> Iterator[Write]:
        return (effect for effect in self.effects if isinstance(effect, Write))


class Flow(NamedTuple):
    target: Node
    sources: list[Node]
    line: int
    routine: str
    is_inlined: bool = False


# What a routine's flows depend on: strings that name its tables, or rows that it shares with its caller.
Needs = Literal["", "strings", "rows"]


class Definition(NamedTuple):
    name: str
    text: str  # Empty if no caller can change what it does.
    needs: Needs


Library = Mapping[str, list[Definition]]  # The routines to read in place, by the keys of the names that call them.


class CallSite(NamedTuple):
    routine: str
    caller: str
    hands_over: bool  # Rows or SQL are among its arguments.
    passes_parameter: bool  # One of the caller's own is.


@dataclass
class Script:
    """What one file says once all that is temporary has been contracted. It is plain data, for the cache."""

    flows: list[Flow] = field(default_factory=list)
    tables: set[str] = field(default_factory=set)  # Those that it creates or loads.
    temporaries: set[str] = field(default_factory=set)
    notes: set[Note] = field(default_factory=set)
    routines: list[Definition] = field(default_factory=list)
    calls: set[CallSite] = field(default_factory=set)
    inlined: set[str] = field(default_factory=set)  # The routines that were read in place of their calls.
    has_other_work: bool = False  # It calls or defines a routine, or copies a file.
    looks_like: str = ""  # Another dialect than the one that it was read as, or "dbt".
    code_page: str = ""  # Empty for Unicode.

    @property
    def is_one_query(self) -> bool:
        """Whether a bare SELECT is all its work. In any other script, a SELECT only shows or checks something."""
        return not self.tables and not self.has_other_work and [each.target.name for each in self.flows] == [OWN_TABLE]
