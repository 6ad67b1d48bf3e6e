"""The code of each load, and the other objects that the load reads: its look-ups."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bearings_graph.reading import Code
from bearings_graph.sap import abap
from bearings_graph.sap.exports import Origin, Tables, number_of
from bearings_graph.sap.loads import Load
from bearings_graph.sap.objects import Object, Objects

_OF_TRANSFORMATION = {
    "GLBCODE": "global declarations",
    "STARTROUTINE": "start routine",
    "EXPERT": "expert routine",
    "ENDROUTINE": "end routine",
    "GLBCODE2": "global code",
}
_START_OF_UPDATE_RULES = 9998
_SEE_WHOLE_ROWS = ("start routine", "expert routine", "end routine")
LOOKUP_RULES = [
    ("RSTRANSTEPMASTER", "IOBJNM", "IOBJ"),
    ("RSTRANSTEPODSO", "ODSOBJECT", "ODSO"),
    ("RSTRANSTEPADSO", "ADSONM", "ADSO"),
]


class _Routine(NamedTuple):
    title: str
    code_id: str = ""
    rule: int = -1  # Set for the routine of one rule.


class Lookup(NamedTuple):
    source: Object
    process: str
    origin: Origin


@dataclass
class Logic:
    """What one load does besides mapping fields."""

    code: list[Code] = field(default_factory=list)
    lookups: list[Lookup] = field(default_factory=list)
    doubts: list[tuple[Origin, str]] = field(default_factory=list)  # Statements that may hide a look-up.
    absent: list[str] = field(default_factory=list)  # Routines whose code was not exported.
    row_routines: list[str] = field(default_factory=list)  # Those that can change any column.


def logic_of(
    loads: Sequence[Load], tables: Tables, objects: Objects, filled_by: Callable[[str, int], str]
) -> dict[str, Logic]:
    """By the id of the load. `filled_by` names the columns of a load's rule, if they are known."""
    by_id = {load.id: load for load in loads if load.id}
    lines = _code_lines(tables)
    logic: dict[str, Logic] = {}
    for id, routines in _routines(tables).items():
        if id in by_id:
            titled = [
                each._replace(title=f"routine for {columns}") if (columns := filled_by(id, each.rule)) else each
                for each in routines
            ]
            logic[id] = _logic(by_id[id], titled, lines, objects)
    for table, name_field, type in LOOKUP_RULES:
        for origin, (id, rule, name) in tables.placed_rows(table, f"TRANID RULEID {name_field}"):
            if name and id in by_id:
                columns = filled_by(id, number_of(rule))
                process = f"{f'rule for {columns}' if columns else 'a rule'} of {by_id[id].process}"
                logic.setdefault(id, Logic()).lookups.append(Lookup(objects.provider(name, type), process, origin))
    return logic


def _routines(tables: Tables) -> dict[str, list[_Routine]]:
    routines: dict[str, dict[str, _Routine]] = {}
    for id, routine in _stated_routines(tables):
        routines.setdefault(id, {}).setdefault(routine.code_id, routine)  # A start routine may also stand as a rule's.
    return {id: list(each.values()) for id, each in routines.items()}


def _stated_routines(tables: Tables) -> Iterator[tuple[str, _Routine]]:
    for id, *code_ids in tables.rows("RSTRAN", " ".join(["TRANID", *_OF_TRANSFORMATION])):
        for title, code_id in zip(_OF_TRANSFORMATION.values(), code_ids, strict=True):
            if code_id:
                yield id, _Routine(title, code_id)
    for id, rule, code_id in tables.rows("RSTRANSTEPROUT", "TRANID RULEID CODEID"):
        if code_id:
            yield id, _Routine(f"routine of rule {number_of(rule)}", code_id, number_of(rule))
    for id, number, column, code_id in tables.rows("RSUPDROUT", "UPDID ROUTINE ICIOBJNM CODEID"):
        title = f"routine {number_of(number)}" + (f" for {column}" if column else "")
        yield id, _Routine("start routine" if number_of(number) == _START_OF_UPDATE_RULES else title, code_id)
    if "RSUPDROUT" not in tables:
        starts = tables.rows("RSUPDINFO", "UPDID STARTROUTINE")
        yield from ((id, _Routine("start routine")) for id, number in starts if number_of(number))


_Lines = dict[int, tuple[str, Origin]]  # By their number in the routine.


def _code_lines(tables: Tables) -> dict[str, _Lines]:
    lines: dict[str, _Lines] = {}
    for origin, (code_id, number, text) in tables.placed_rows("RSAABAP", "CODEID LINE_NO LINE"):
        lines.setdefault(code_id, {})[number_of(number)] = text, origin
    return lines


def _logic(load: Load, routines: Sequence[_Routine], lines: Mapping[str, _Lines], objects: Objects) -> Logic:
    logic = Logic(row_routines=[routine.title for routine in routines if routine.title in _SEE_WHOLE_ROWS])
    origins = []
    for title, code_id, _ in routines:
        if code_id in lines:
            texts, places = zip(*(line for _, line in sorted(lines[code_id].items())), strict=True)
            logic.code.append(Code(f"{title} of {load.process}", "\n".join(texts)))
            origins.append(places)
        elif not title.startswith("global"):  # Those have an id even while they are empty.
            logic.absent.append(title)
    procedures = abap.procedures_in("\n".join(code.text for code in logic.code))
    for code, places in zip(logic.code, origins, strict=True):
        for line, table, doubt in abap.findings_in(code.text, procedures):
            origin = places[min(line, len(places)) - 1]
            if doubt:
                logic.doubts.append((origin, f"Line {line} of the {code.title} {doubt}"))
            else:
                source, type = objects.behind(table)
                logic.lookups.append(
                    Lookup(objects.provider(source.name, type) if type else source, code.title, origin)
                )
    return logic
