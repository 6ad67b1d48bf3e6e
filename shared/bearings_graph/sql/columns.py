"""The columns of a table that SQL creates or loads, and the statements that do it. They are worked out when asked."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import PurePosixPath

from bearings.errors import UserError
from bearings.names import key_of
from bearings.settings.lineage import LineageSource
from bearings.text import decode
from bearings_graph.code_files import bytes_of
from bearings_graph.reading import Code, Column, ColumnLink, Details, Reading
from bearings_graph.sql.contraction import Versions, holder_of, unrolled
from bearings_graph.sql.dialects import dialect_named
from bearings_graph.sql.facts import GAP, Library, Node, Note, Place, Statement, Variable, Write
from bearings_graph.sql.folder import libraries_in
from bearings_graph.sql.lexer import tokenize
from bearings_graph.sql.schemas import declared_columns
from bearings_graph.sql.script import facts_of
from bearings_graph.sql.tokens import source_of
from bearings_graph.sql.tracing import ALL, Context, Outputs, look_up, trace

_DEEPEST = 40  # Tables that take their columns from each other through `SELECT *`.


@dataclass(eq=False)
class _Step:
    """A statement that defines or loads one table. It keeps its text, as its tokens would take far more memory."""

    target: str
    text: str
    file: str = ""
    line: int = 0  # 0 where it loads nothing.
    routine: str = ""
    creates: bool = False
    reads: set[str] = field(default_factory=set)  # An empty name stands for a routine or a cursor.
    variables: set[str] = field(default_factory=set)
    temporaries: dict[str, list["_Step"]] = field(default_factory=dict)  # For each that it reads, what has filled it.
    earlier: list["_Step"] = field(default_factory=list)  # If its target is temporary, what has filled that.

    @property
    def code(self) -> Code:
        return Code(f"{self.file}, line {self.line}" + (f" ({self.routine})" if self.routine else ""), self.text)

    def reads_lasting(self, table: str) -> bool:
        is_unnamed = GAP in table or re.fullmatch(r"[#@:][^.]*|inserted|deleted|", key_of(table))
        return not is_unnamed and table in (*self.reads, self.target) and key_of(table) not in self.temporaries


def details_of(source: LineageSource, reading: Reading, table: str) -> Details:
    """`table` is a key. For many tables, keep one `ColumnReader`."""
    return ColumnReader(source, reading).details_of(table)


class ColumnReader:
    """Good for as long as its reading is."""

    def __init__(self, source: LineageSource, reading: Reading) -> None:
        self._source, self._reading, self._dialect = source, reading, dialect_named(source.dialect)
        self._files: dict[str, dict[str, list[_Step]]] = {}
        self._traced: dict[_Step, Outputs] = {}
        self._tracing: set[_Step] = set()

    def details_of(self, table: str) -> Details:
        steps = self._steps(table)
        links = [
            link._replace(column=name, is_traced=link.is_traced and name != ALL)
            for step in steps
            for name, sources in self._outputs(step, steps)
            for link in sources
        ]
        known = [Column(name) for name in self._names(steps) if name != ALL]
        stated = [Column(link.column) for link in links if link.column != ALL]
        columns = declared_columns([tokenize(step.text, self._dialect) for step in steps], [*known, *stated])
        shown = list(steps)
        for step in shown:
            shown += {each for filling in step.temporaries.values() for each in filling}.difference(shown)
        loads = sorted(
            (step for step in shown if step.line and (step.reads or not step.creates)), key=attrgetter("file", "line")
        )
        return Details(columns, list(dict.fromkeys(links)), list(dict.fromkeys(step.code for step in loads)))

    def _outputs(self, step: _Step, steps: list[_Step]) -> Outputs:
        """What a step puts into each column. `steps` are all those of its table."""
        if step in self._traced:
            return self._traced[step]
        if step in self._tracing or len(self._tracing) > _DEEPEST:
            return [(ALL, [ColumnLink(ALL, is_traced=False)])]
        context = Context(
            self._dialect,
            step.target,
            step.variables,
            is_lasting=step.reads_lasting,
            target_columns=lambda: self._names(steps),
            columns_of=lambda name: self._columns_of(name, step),
        )
        self._tracing.add(step)
        try:
            self._traced[step] = trace(tokenize(step.text, self._dialect), context) or _untraced(step)
        finally:
            self._tracing.remove(step)
        return self._traced[step]

    def _names(self, steps: list[_Step]) -> list[str]:
        """A table's columns in their order, with `*` for any that are unknown."""
        created = [step for step in steps if step.creates]
        if len(created) == 1 and created[0].reads:
            first = [Column(name) for name, _ in self._outputs(created[0], steps)]
        else:
            first = [Column(ALL)] * (not created or any(step.reads for step in created))
        definitions = [tokenize(step.text, self._dialect) for step in steps if not step.reads]
        return [column.name for column in declared_columns(definitions, first)] or [ALL]

    def _columns_of(self, table: str, reader: _Step) -> Outputs:
        """Those of a lasting table come from itself, and those of a temp table from whatever has filled it."""
        if reader.reads_lasting(table):
            return [(name, [ColumnLink(name, table, name)]) for name in self._names(self._steps(key_of(table)))]
        steps = reader.temporaries.get(key_of(table), [])
        loads = [self._outputs(step, step.earlier) for step in steps] or [[(ALL, [ColumnLink(ALL, is_traced=False)])]]
        names = {key_of(name): name for name in (*self._names(steps), *(name for load in loads for name, _ in load))}
        return [(name, [link for load in loads for link in look_up(load, name) or ()]) for name in names.values()]

    def _steps(self, table: str) -> list[_Step]:
        for file in self._reading.files.get(table, ()):
            if file not in self._files:
                self._files[file] = _steps_in(file, self._statements(file))
        return [step for file in self._reading.files.get(table, ()) for step in self._files[file].get(table, ())]

    def _statements(self, file: str) -> list[Statement]:
        path = self._source.path
        try:
            text = decode(bytes_of(path / file if path.is_dir() else path), self._source.encoding).text
        except OSError as error:
            raise UserError(f"Cannot read {file}: {error.strerror}.") from error
        return facts_of(text, self._dialect, self._libraries.get(file, {}))

    @cached_property
    def _libraries(self) -> dict[str, Library]:
        return libraries_in(self._source)


def _untraced(step: _Step) -> Outputs:
    if not step.reads or (step.text[:6].upper() == "DELETE" and key_of(step.target) in key_of(step.text[:200])):
        return []
    sources = [name if step.reads_lasting(name) else "" for name in sorted(step.reads)]
    return [(ALL, [ColumnLink(ALL, name, ALL if name else "", is_traced=False) for name in sources])]


def _steps_in(file: str, statements: list[Statement]) -> dict[str, list[_Step]]:
    """By the key of each lasting table."""
    steps: dict[tuple[int, str], _Step] = {}  # A loop repeats its statements.
    lasting: dict[str, dict[_Step, None]] = defaultdict(dict)
    filled: Versions[list[_Step] | None] = Versions()
    for statement in unrolled([each for each in statements if not _only_inserts_constants(each)]):
        place, text = statement.place, source_of(statement.tokens) if statement.effects else ""
        for note in statement.effects:
            if isinstance(note, Note) and note.kind == "columns":
                lasting[key_of(note.names[0])][_Step(note.names[0], text)] = None
        for write in statement.writes:
            if isinstance(write.target, Node) and write.target.kind != "table":
                continue
            name = write.target.name
            holder = write.target if isinstance(write.target, Variable) else holder_of(name, place.routine)
            earlier = _held(filled, holder, place)
            definitions = [each for each in earlier or () if each.creates and not each.reads]
            if write.mode in ("drop", "empty"):
                filled.write(holder, place.branches, definitions if write.mode == "empty" and earlier else None)
                continue
            creates = write.mode in ("create", "declare") or not name
            step = _Step(name, text, file, statement.line, place.routine.name, creates)
            step = steps.setdefault((id(statement), name), step)
            _note_sources(step, write, filled, place)
            if holder.routine or write.mode == "declare" or (earlier is not None and write.mode != "create"):
                step.earlier = (earlier or []) if write.mode == "add" else definitions * (write.mode == "replace")
                if write.mode == "add":
                    step.temporaries.setdefault(key_of(name), step.earlier)
                filled.write(holder, place.branches, [*step.earlier, step])
            else:
                filled.write(holder, place.branches, None)
                lasting[key_of(name or PurePosixPath(file).stem)][step] = None
    # A bare SELECT loads the table of its file only if nothing else does.
    return {table: [step for step in each if step.target or len(each) == 1] for table, each in lasting.items()}


def _only_inserts_constants(statement: Statement) -> bool:
    return statement.tokens[-1].word == "<ROWS>"


def _note_sources(step: _Step, write: Write, filled: Versions[list[_Step] | None], place: Place) -> None:
    for source in write.sources:
        if isinstance(source, Variable):
            if _held(filled, source, place) is not None:
                step.variables.add(source.name)
        elif not source.via:
            step.reads.add(source.name if source.kind == "table" else "")
            if (filling := _held(filled, holder_of(source.name, place.routine), place)) is not None:
                step.temporaries[key_of(source.name)] = filling


def _held(filled: Versions[list[_Step] | None], variable: Variable, place: Place) -> list[_Step] | None:
    versions = [each for each in filled.read(variable, place.branches) if each is not None]
    return list(dict.fromkeys(step for each in reversed(versions) for step in each)) if versions else None
