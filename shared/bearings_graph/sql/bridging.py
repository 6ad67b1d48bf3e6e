"""Follows rows through what lives only as long as a script: temp tables, cursors and variables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from bearings.names import key_of
from bearings_graph.sql.clauses import without_column_list
from bearings_graph.sql.script import GAP, Flow, NotUnderstood, Script, Source
from bearings_graph.sql.tokens import Tokens, says, word

_ONLY_A_PLACEHOLDER = re.compile(
    re.escape(GAP) + r"|(?:^|\.)(?:\{\{[^}]*\}\}|\$?\{[^}]*\}|\$\(\w+\)|%\(\w+\)s|[&:]+[\w\"']+|(?<=\.)@\w+)$"
)


@dataclass
class Routine:
    """A procedure, function, trigger or package; or, with no name, the script outside them."""

    name: str = ""
    variables: dict[str, set[Source]] = field(default_factory=dict)
    cursors: dict[str, set[Source]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # The string last put into each variable.
    declared: set[str] = field(default_factory=set)  # Its own variables.
    spent: set[str] = field(default_factory=set)  # The variables as a finished loop has left them.
    fetched: set[str] = field(default_factory=set)  # The cursors that have been read since they were opened.
    temporaries: set[str] = field(default_factory=set)  # Those that it has created itself.
    dropped: set[str] = field(default_factory=set)  # Those that it has created, and dropped again.
    result_table: str = ""  # The @table of a T-SQL function.
    blocks: int = 0  # BEGINs that still await their END.
    loops: list[list[str]] = field(default_factory=list)  # The row variables of each loop that is open.

    def inner(self, name: str) -> "Routine":
        return Routine(name, dict(self.variables), dict(self.cursors), dict(self.texts))


class Bridges:
    """Takes a script's reads and writes in order, and records those between lasting tables."""

    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.script = Script()
        self.routines = [Routine()]
        self.line = 0
        self.is_declaring = False  # Between a DECLARE and its BEGIN.
        self.prepared: set[str] = set()
        self._temporaries: dict[str, set[Source]] = {}
        self._unfilled: dict[
            str, int
        ] = {}  # Each temp table with no write so far, and the line that has read it, or 0.

    @property
    def routine(self) -> Routine:
        return self.routines[-1]

    @property
    def is_procedural(self) -> bool:
        return len(self.routines) > 1 or self.routine.blocks > 0

    def report(self, reason: str) -> None:
        self.script.unread.append((self.line, reason))

    def behind(self, sources: Iterable[Source]) -> set[Source]:
        """The sources, with each temp table replaced by what it has been filled from."""
        found: set[Source] = set()
        for source in sources:
            key = _temporary_key(source.name)
            if source.kind != "table":
                found.add(source)
            elif key in self._temporaries:
                found |= self._temporaries[key]
                if self._unfilled.get(key) == 0:
                    self._unfilled[key] = self.line
            elif key in ("inserted", "deleted") and key in self.routine.variables:
                found |= self.routine.variables[key]
            elif key.startswith("@") and self.dialect == "snowflake":
                continue  # A stage holds files.
            elif _is_marked_temporary(key):
                self.report(f"{source.name} is filled outside this script")
            elif _ONLY_A_PLACEHOLDER.search(key):
                self.report(f"the table {source.name} is named only when the script runs")
            else:
                found.add(source)
        return found

    def carried(self, tokens: Tokens) -> set[Source]:
        """What the variables that a statement mentions were filled from."""
        found: set[Source] = set()
        if variables := self.routine.variables:
            tokens = without_column_list(tokens)
            for index, token in enumerate(tokens):
                if token.is_name and (key := variable_key(token.value)) in variables and not _is_column(tokens, index):
                    found |= variables[key]
        return found

    def write(self, target: str, sources: set[Source]) -> None:
        key = _temporary_key(target)
        if not target:
            raise NotUnderstood("it is not clear which table it changes")
        if key == self.routine.result_table:
            self.give_back(sources)
        if key.startswith("#") and sources and self.routine.name and key not in self.routine.temporaries:
            self.report(f"{target} is created outside {self.routine.name}, and its rows are not followed there")
        if key in self._temporaries or _is_marked_temporary(key):
            self._temporaries.setdefault(key, set()).update(sources)
            # A loop, a view or another routine may read what is written further down.
            if (line := self._unfilled.pop(key, 0)) not in (0, self.line) and sources:
                self.report(f"these rows of {target} are not followed back to line {line}, which reads it")
        elif not _ONLY_A_PLACEHOLDER.search(key):
            self.script.tables.add(target)
            self.flow(target, sources)
        elif sources:
            self.report(f"the table {target} is named only when the script runs")

    def flow(self, target: str, sources: set[Source]) -> None:
        if sources:
            self.script.flows.append(Flow(target, sorted(sources), self.line, self.routine.name))

    def give_back(self, sources: set[Source]) -> None:
        """Note what the routine returns."""
        results = self.script.results
        results[self.routine.name] = sorted({*results.get(self.routine.name, ()), *sources})

    def create_temporary(self, name: str, *, replace: bool = False) -> None:
        key = _temporary_key(name)
        # To create it twice with no DROP between, a routine must be in two branches of an IF. Both count.
        if replace or key not in self.routine.temporaries or key not in self._temporaries:
            self._temporaries[key] = set()
            self._unfilled[key] = 0
        self.routine.temporaries.add(key)
        self.script.temporaries.add(name)

    def empty(self, name: str) -> None:
        if (key := _temporary_key(name)) in self._temporaries:
            self._temporaries[key] = set()

    def drop(self, name: str) -> None:
        key = _temporary_key(name)
        if key in self.routine.temporaries:
            self.routine.temporaries.remove(key)
            self.routine.dropped.add(key)
        # In a routine, a DROP is as likely to be in a branch that leaves early. It counts once the routine is over.
        if not self.is_procedural:
            self.forget_temporary(name)

    def forget_temporary(self, name: str) -> None:
        """From here on, the name means a lasting table."""
        if not (key := _temporary_key(name)).startswith("#"):
            self._temporaries.pop(key, None)

    def leave_routine(self) -> None:
        routine = self.routines.pop()
        for key in routine.dropped - routine.temporaries:
            self.forget_temporary(key)

    def assign(self, variable: str, sources: set[Source], *, add: bool = False) -> None:
        """`add` keeps what the variable held, for an assignment to a field or in a branch."""
        variables, key = self.routine.variables, variable_key(variable)
        self.routine.texts.pop(key, None)
        if self.routine.loops:
            self.routine.spent.discard(key)
        is_shared = key not in self.routine.declared and any(key in outer.declared for outer in self.routines[1:-1])
        if is_shared and has_rows(sources):
            self.report(f"rows are kept in {variable}, and are not followed into other routines")
        variables[key] = sources | variables.get(key, set()) if add or "." in variable else sources


def variable_key(name: str) -> str:
    return key_of(name.lstrip(":").partition(".")[0])


def single_value(sources: set[Source], variable: str) -> set[Source]:
    return {source._replace(variable=variable) for source in sources}


def has_rows(sources: set[Source]) -> bool:
    return any(not source.variable for source in sources)


def _is_column(tokens: Tokens, index: int) -> bool:
    """Whether the name stands where a variable cannot."""
    return tokens[index].kind != "variable" and (
        word(tokens, index - 1) in (".", "AS") or says(tokens, index - 1, r"(?:SET|,) \S+ =")
    )


def _is_marked_temporary(key: str) -> bool:
    """`#t` and `@t` are; `@schema.t` is a template."""
    return key.startswith(("#", "@")) and "." not in key


def _temporary_key(name: str) -> str:
    return re.sub(r"^(?:pg_temp\.|.*\.(?=#)|_session\.)", "", key_of(name))
