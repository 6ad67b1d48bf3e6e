"""What one SQL file says, whatever its name and its neighbours."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bearings_graph.sql.tokens import Tokens

OWN_TABLE = ""  # The target of a bare SELECT: the table that the file is named after.

DYNAMIC = "dynamic SQL, whose tables are known only when it runs"
GAP = "${?}"  # In dynamic SQL, a part that the code does not write out. It is read as a template.


class NotUnderstood(Exception):
    """A statement may move data, in a way that cannot be followed. The message says why."""

    def __init__(self, reason: str, known: Tokens | None = None) -> None:
        super().__init__(reason)
        self.known = known or []  # SQL that it runs, which is still worth reading.


class Source(NamedTuple):
    """Where rows come from: a table, a routine's result, or the tables whose triggers call a routine."""

    name: str
    kind: Literal["table", "result", "trigger"] = "table"
    variable: str = ""  # Set when only a single value comes from there, in this variable.


class Flow(NamedTuple):
    target: str
    sources: list[Source]
    line: int
    routine: str


@dataclass
class Script:
    flows: list[Flow] = field(default_factory=list)
    tables: set[str] = field(default_factory=set)  # Those that it creates or loads.
    has_other_work: bool = False  # It calls or defines a routine, or copies a file.
    descriptions: dict[str, str] = field(default_factory=dict)
    temporaries: set[str] = field(default_factory=set)
    results: dict[str, list[Source]] = field(default_factory=dict)  # For each routine, what it returns.
    triggers: dict[str, list[Source]] = field(default_factory=dict)  # For each trigger function, its tables.
    includes: list[tuple[int, str]] = field(default_factory=list)  # Line and path of each script that it runs.
    unread: list[tuple[int, str]] = field(default_factory=list)  # Line and reason.
    looks_like: str = ""  # Another dialect than the one that it was read as, or "dbt".
    code_page: str = ""  # Empty for Unicode.

    @property
    def is_one_query(self) -> bool:
        """Whether a bare SELECT is all its work. In any other script, a SELECT only shows or checks something."""
        return len(self.flows) == 1 and not self.tables and not self.has_other_work
