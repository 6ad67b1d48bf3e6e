"""The code of each load, and the other objects that the load reads: its look-ups."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bearings_graph.reading import Code
from bearings_graph.sap import abap
from bearings_graph.sap.exports import Origin, Tables, number_of
from bearings_graph.sap.loads import Load
from bearings_graph.sap.mappings import LOOKUP_RULES
from bearings_graph.sap.objects import Object, Objects

_OF_TRANSFORMATION = {
    "GLBCODE": "global declarations",
    "STARTROUTINE": "start routine",
    "EXPERT": "expert routine",
    "ENDROUTINE": "end routine",
    "GLBCODE2": "global code",
}
_OF_UPDATE_RULES = {9998: "start routine", 9999: "global declarations"}
_SEE_WHOLE_ROWS = ("start routine", "expert routine", "end routine")


class _Routine(NamedTuple):
    title: str
    code_id: str
    rule: int | None = None  # Set for the routine of one rule.


class Lookup(NamedTuple):
    source: Object
    process: str
    origin: Origin


@dataclass
class Logic:
    """What one load does besides mapping fields."""

    code: list[tuple[int | None, Code]] = field(default_factory=list)  # Each with its rule, if it has one.
    lookups: list[Lookup] = field(default_factory=list)
    doubts: list[tuple[Origin, str]] = field(default_factory=list)  # Statements that may hide a look-up.
    absent: list[str] = field(default_factory=list)  # Routines whose code was not exported.
    row_routines: list[str] = field(default_factory=list)  # Those that can change any column.


def logic_of(loads: Sequence[Load], tables: Tables, objects: Objects) -> dict[str, Logic]:
    """By the id of the load."""
    by_id = {load.id: load for load in loads if load.id}
    lines, behind = _code_lines(tables), cache(objects.read_through)
    logic = {id: _logic(by_id[id], each, lines, behind) for id, each in _routines(tables).items() if id in by_id}
    for table, name_field, type in LOOKUP_RULES:
        for origin, (id, name) in tables.placed_rows(table, f"TRANID {name_field}"):
            if name and id in by_id:
                lookup = Lookup(objects.provider(name, type), f"a rule of {by_id[id].process}", origin)
                logic.setdefault(id, Logic()).lookups.append(lookup)
    return logic


def _routines(tables: Tables) -> dict[str, list[_Routine]]:
    routines: dict[str, dict[str, _Routine]] = {}
    for id, routine in _stated_routines(tables):
        if routine.code_id.strip("0"):  # Zeros mean that there is none.
            routines.setdefault(id, {}).setdefault(routine.code_id, routine)  # A start routine may also be a rule's.
    return {id: list(each.values()) for id, each in routines.items()}


def _stated_routines(tables: Tables) -> Iterator[tuple[str, _Routine]]:
    for id, *code_ids in tables.rows("RSTRAN", " ".join(["TRANID", *_OF_TRANSFORMATION])):
        for title, code_id in zip(_OF_TRANSFORMATION.values(), code_ids, strict=True):
            yield id, _Routine(title, code_id)
    for id, rule, code_id in tables.rows("RSTRANSTEPROUT", "TRANID RULEID CODEID"):
        yield id, _Routine(f"field routine {number_of(rule)}", code_id, number_of(rule))
    for id, number, column, code_id in tables.rows("RSUPDROUT", "UPDID ROUTINE ICIOBJNM CODEID"):
        title = f"routine {number_of(number)}" + (f" for {column}" if column else "")
        yield id, _Routine(_OF_UPDATE_RULES.get(number_of(number), title), code_id)
    if "RSUPDROUT" not in tables:
        starts = tables.rows("RSUPDINFO", "UPDID STARTROUTINE")
        yield from ((id, _Routine("start routine", number)) for id, number in starts)  # No code has that id.
    for id, declarations, start in tables.rows("RSTS", "TRANSTRU GLBCODE STARTROUTINE"):
        yield id, _Routine("global declarations", declarations)
        yield id, _Routine("start routine", start)
    for id, column, code_id in tables.rows("RSTSRULES", "TRANSTRU IOBJNM CONVROUT_L"):
        yield id, _Routine(f"routine for {column}", code_id)


_Lines = list[tuple[int, str, Origin]]  # The first is the number within the routine.


def _code_lines(tables: Tables) -> dict[str, _Lines]:
    lines: defaultdict[str, _Lines] = defaultdict(list)
    number = cache(number_of)
    for origin, (code_id, place, text) in tables.placed_rows("RSAABAP", "CODEID LINE_NO LINE"):
        lines[code_id].append((number(place), text, origin))
    return lines


def _logic(
    load: Load, routines: Sequence[_Routine], lines: Mapping[str, _Lines], behind: Callable[[str], Object]
) -> Logic:
    logic = Logic(row_routines=[routine.title for routine in routines if routine.title in _SEE_WHOLE_ROWS])
    origins = []
    for title, code_id, rule in routines:
        if code_id in lines:
            once_each = {line[0]: line for line in lines[code_id]}  # Exports may overlap.
            _, texts, places = zip(*sorted(once_each.values()), strict=True)
            logic.code.append((rule, Code(f"{title} of {load.process}", "\n".join(texts))))
            origins.append(places)
        elif not title.startswith("global"):  # Those have an id even while they are empty.
            logic.absent.append(title)
    whole = [code.text for _, code in logic.code]
    for (_, code), places in zip(logic.code, origins, strict=True):
        for line, table, doubt in abap.findings_in(code.text, whole):
            origin = places[min(line, len(places)) - 1]
            if doubt:
                logic.doubts.append((origin, f"Line {line} of {code.title} {doubt}"))
            else:
                logic.lookups.append(Lookup(behind(table), code.title, origin))
    return logic
