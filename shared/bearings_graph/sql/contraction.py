"""Contracts temp tables, cursors and variables out of a script's facts, which leaves the flows between its tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Generic, TypeVar

from bearings.names import key_of
from bearings_graph.sql.facts import (
    GAP,
    OWN_TABLE,
    Branch,
    Call,
    Definition,
    Flow,
    Node,
    Note,
    Routine,
    Script,
    Sources,
    Statement,
    Variable,
    Write,
    mention,
)
from bearings_graph.sql.routine_names import is_built_in
from bearings_graph.sql.tokens import has, source_of

_T = TypeVar("_T")
_Branches = tuple[Branch, ...]
_ONLY_A_PLACEHOLDER = re.compile(
    r"(?:^|\.)(?:\{\{[^}]*\}\}|\$?\{[^}?]*\}|\$\(\w+\)|%\(\w+\)s|[&:]+[\w\"']+|(?<=\.)@\w+)$"
)
_OTHER_WORK = re.compile(r"CALL|EXEC|EXECUTE|\\?COPY( .*)?|BULK|REFRESH", re.IGNORECASE)


class Versions(Generic[_T]):
    """What each variable may hold: its reaching definitions. A write hides another only where it surely ran."""

    def __init__(self) -> None:
        self._written: dict[Variable, list[tuple[_Branches, _T, bool]]] = {}

    def __contains__(self, variable: Variable) -> bool:
        return variable in self._written

    def write(self, variable: Variable, branches: _Branches, value: _T, is_local: bool = False) -> None:
        versions = self._written.setdefault(variable, [])
        while versions and branches[-1] in versions[-1][0]:
            versions.pop()
        versions.append((branches, value, is_local))

    def read(self, variable: Variable, branches: _Branches) -> Iterator[_T]:
        """The latest first."""
        for written_in, value, is_local in reversed(self._written.get(variable, ())):
            if written_in[-1] in branches:
                yield value
                return
            if not is_local and not branches[-1].rivals.intersection(written_in):
                yield value
        if variable.routine and variable.routine.outer:
            yield from self.read(Variable(variable.name, variable.routine.outer), branches)


def holder_of(table: str, routine: Routine) -> Variable:
    """Where the rows of a table are kept, if it is temporary."""
    key = re.sub(r"^(?:pg_temp\.|.*\.(?=#)|_session\.)", "", key_of(table))
    if re.fullmatch(r"[:@][^.]+|inserted|deleted", key):
        return routine.variable(key, of_rows=True)
    return Variable(key, routine.owner if re.match("#[^#]", key) else None)


def contract(statements: list[Statement]) -> Script:
    contraction = _Contraction()
    for statement in unrolled(statements):
        contraction.add(statement)
    return contraction.result()


def unrolled(statements: Iterable[Statement], depth: int = 0) -> Iterator[Statement]:
    """Each loop twice, so that its top sees what its bottom wrote. Those nested deeper share the third's turns."""

    def loop_of(statement: Statement) -> list[Branch]:
        return [branch for branch in statement.place.branches if branch.is_loop][depth : min(depth + 1, 3)]

    for loop, body in groupby(statements, loop_of):
        turn = list(body)
        yield from [*unrolled(turn, depth + 1)] * 2 if loop else turn


class _Contraction:
    def __init__(self) -> None:
        self._script = Script()
        self._rows: Versions[set[Node] | None] = Versions()  # None where a temp table has been dropped.
        self._flows: dict[object, Flow] = {}  # By statement and target, since a loop repeats them.
        self._routines: dict[Routine, bool] = {}  # And whether each needs its caller.
        self._read_empty: dict[Variable, int] = {}  # The line that has read each temp table while it was empty.
        self._statement: Statement

    def add(self, statement: Statement) -> None:
        self._statement, routine = statement, statement.place.routine
        self._script.has_other_work |= bool(_OTHER_WORK.fullmatch(statement.tokens[0].text))
        if routine.tokens and routine not in self._routines:
            self._routines[routine] = False
            self._script.has_other_work |= not has(routine.tokens[:4], "TEMP", "TEMPORARY")
        for effect in statement.effects:
            if isinstance(effect, Call):
                self._call(effect)
            elif isinstance(effect, Note):
                self._note(effect)
            elif effect.mode == "drop" and isinstance(effect.target, Variable):
                self._rows.write(effect.target, statement.place.branches, None)
            elif isinstance(effect.target, Node) and effect.target.kind == "table":
                self._write_table(effect, effect.target.name)
            else:
                self._write(effect, effect.target)

    def result(self) -> Script:
        self._script.flows = list(self._flows.values())
        for routine, needs in self._routines.items():
            if routine.caller:
                self._script.inlined.add(routine.name)
            else:
                text = source_of(routine.tokens) if needs or routine.parameters else ""
                self._script.routines.append(Definition(routine.name, text, needs))
        return self._script

    def _note(self, note: Note) -> None:
        statement, owner = self._statement, self._statement.place.routine.owner
        if note.kind == "unread" and note.routine and owner in self._routines:
            self._routines[owner] = True
        if statement.place.routine.name != owner.name:  # Its line is that of the call.
            note = note._replace(text=f"{note.text}, in {statement.place.routine.name}")
        elif note.kind in ("unread", "mention"):
            note = note._replace(text=f"{note.text}: {statement.excerpt}")
        self._script.notes.add(note._replace(line=statement.line))

    def _report(self, reason: str, *, needs_caller: bool = False) -> None:
        self._note(Note("unread", reason, routine=self._statement.place.routine.owner.name if needs_caller else ""))

    def _call(self, call: Call) -> None:
        if is_built_in(call.routine):
            return
        arguments = {source for argument in call.arguments for source in argument.sources}
        has_rows = call.is_outermost and _has_rows(self._tables(arguments))
        self._script.calls.add((call.routine, has_rows or call.has_sql))
        if has_rows and call.is_statement:
            self._report(f"rows are handed to {call.routine}, and are not followed into it")
        strings = [token for argument in call.arguments for token in argument.value if token.kind == "string"]
        for note in mention(strings, call.routine) if call.is_outermost else ():
            self._note(note)

    def _held(self, *variables: Variable) -> set[Node] | None:
        """None if there is no such variable or temp table here."""
        branches = self._statement.place.branches
        versions = [rows for each in variables for rows in self._rows.read(each, branches) if rows is not None]
        return set().union(*versions) if versions else None

    def _tables(self, sources: Sources) -> set[Node]:
        """The sources, with all that is temporary replaced by what it holds."""
        found = self._held(*(source for source in sources if isinstance(source, Variable))) or set()
        return found.union(*(self._read(source) for source in sources if isinstance(source, Node)))

    def _read(self, node: Node) -> set[Node]:
        place = self._statement.place
        if node.kind == "result" and (rows := self._held(Variable(f"{node.name}()", place.routine))) is not None:
            return {each._replace(via=node.via or each.via) for each in rows}
        if node.kind in ("result", "trigger"):
            return {node}
        holder = holder_of(f":{node.name}" if node.kind == "cursor" else node.name, place.routine)
        rows = self._held(holder)
        if holder.name.startswith(":") and (given := self._held(place.routine.variable(holder.name))):
            # They came as an argument, or were taken for a single value until they were read as a table.
            given = {each._replace(via="") if f":{each.via}" == holder.name else each for each in given}
            return given | (rows or set())
        if rows is not None:
            if not rows and not place.in_loop:
                self._read_empty[holder] = self._statement.line
            return rows
        if node.name.startswith("@") and place.dialect == "snowflake":  # A stage holds files.
            return set()
        if node.kind == "cursor" or self._is_marked_temporary(node.name, holder):
            self._report(f"{node.name} is filled outside this script", needs_caller=True)
            return set()
        return set() if self._is_placeholder(node.name) else {node}

    def _is_marked_temporary(self, name: str, holder: Variable) -> bool:
        """`#t` and `@t` are, and `:t` is in a block. Elsewhere it is a client's template."""
        in_block = self._statement.place.in_block
        return bool(re.fullmatch(r"(?:#|:@)[^.]*", holder.name) or (in_block and re.fullmatch(r":[^.]*", name)))

    def _is_placeholder(self, name: str) -> bool:
        """It is reported, unless it is in dynamic SQL, which has been reported as a whole."""
        if found := _ONLY_A_PLACEHOLDER.search(name):
            self._report(f"the table {name} is named only when the script runs")
        return bool(found) or GAP in name

    def _write_table(self, write: Write, name: str) -> None:
        place, holder = self._statement.place, holder_of(name, self._statement.place.routine)
        is_held, owner = self._held(holder) is not None, place.routine.owner.name
        if write.mode in ("drop", "empty"):
            if is_held:
                self._rows.write(holder, place.branches, None if write.mode == "drop" else set())
        elif write.mode == "declare":
            self._script.temporaries[name] = owner
            self._write(write, holder)
        elif self._is_marked_temporary(name, holder) or (is_held and write.mode != "create"):
            if holder.name.startswith("#") and owner and holder not in self._rows and self._tables(write.sources):
                self._report(f"{name} is created outside {owner}, and is not followed there", needs_caller=True)
            self._write(write, holder)
        elif self._tables(write.sources) or not _ONLY_A_PLACEHOLDER.search(name):
            if not self._is_placeholder(name):
                self._write(write, write.target)
                self._script.tables |= {name} - {OWN_TABLE}
                self._script.created |= {name} if write.mode == "create" else set()
            if is_held:
                self._rows.write(holder, place.branches, None)

    def _write(self, write: Write, target: Node | Variable) -> None:
        rows = self._tables(write.sources)
        # A value that is looked up for each row of a loop is as good as rows.
        if write.is_single and not _has_rows(self._tables({s for s in write.sources if isinstance(s, Variable)})):
            via = target.name if isinstance(target, Variable) else "its result"
            rows = {each._replace(via=via) for each in rows}
        if isinstance(target, Variable):
            self._keep(write, target, rows)
        elif rows:
            routine = self._statement.place.routine
            key = (id(self._statement), target)
            sources = sorted(rows.union(self._flows[key].sources) if key in self._flows else rows)
            is_inlined = routine.name != routine.owner.name
            self._flows[key] = Flow(target, sources, self._statement.line, routine.name, is_inlined)

    def _keep(self, write: Write, variable: Variable, rows: set[Node]) -> None:
        routine, name = self._statement.place.routine, variable.name.lstrip(":")
        read_at = self._read_empty.pop(variable, 0)
        if write.mode == "add" and rows and read_at not in (0, self._statement.line):  # By a view, or another routine.
            self._report(f"these rows of {name} are not followed back to line {read_at}, which reads it")
        if _has_rows(rows) and variable.routine is routine and write.mode in ("add", "replace"):
            is_shared = routine.outer and routine.outer.name and Variable(name, routine.outer) in self._rows
            if is_shared and variable not in self._rows:
                self._report(f"rows are kept in {name}, and are not followed into other routines")
        if rows and any(each.is_output and each.name.lower() == name for each in routine.parameters):
            if routine.is_procedure and _has_rows(rows):
                self._routines[routine] = True
            self._write(write._replace(mode="add"), routine.result)
        kept = self._held(variable) if write.mode == "add" else None
        self._rows.write(variable, self._statement.place.branches, rows | (kept or set()), write.mode == "local")


def _has_rows(sources: set[Node]) -> bool:
    return any(not source.via for source in sources)
