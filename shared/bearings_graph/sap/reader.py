"""Reads a folder of exports, or one such file. Any subset of the tables will do."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from bearings.errors import UserError
from bearings.settings.lineage import LineageSource
from bearings.wording import listed
from bearings_graph.code_files import check_link_count
from bearings_graph.reading import Link, Reading
from bearings_graph.sap import checks, mappings
from bearings_graph.sap.columns import columns_in
from bearings_graph.sap.details import Inventory, Step
from bearings_graph.sap.exports import Tables, exports_in
from bearings_graph.sap.loads import Load, loads_in
from bearings_graph.sap.objects import Objects, names_of
from bearings_graph.sap.routines import Logic, logic_of
from bearings_graph.sap.texts import Texts


def read_sap(source: LineageSource, files: Sequence[Path], report: Callable[[str], None]) -> Reading:
    exports = []
    for file in files:
        report(f"reading {file.name}")
        exports += exports_in(file, source)
    tables = Tables(exports)
    if not tables.exports:
        faults = [export.fault for export in sorted(exports, key=lambda export: not export.is_needed)]
        lead = (
            [f"{source.path} holds no SQL files, and no SAP export that can be read."] if source.path.is_dir() else []
        )
        raise UserError(" ".join([*lead, *faults[: checks.FAULTS_SHOWN]]) or f"{source.path.name} is empty.")
    reading = _lineage(source.path.name, tables)
    check_link_count(reading.label, len(reading.links))
    reading.summary += checks.summary(tables, reading)
    reading.warnings += [*checks.doubts_of_files(exports, tables), *checks.broken_chains(reading, tables)]
    reading.notices += checks.notices(exports, reading, is_folder=source.path.is_dir())
    return reading


def _lineage(label: str, tables: Tables) -> Reading:
    objects, texts = Objects(), Texts(tables)
    loads = loads_in(tables, objects)
    logic = logic_of(loads, tables, objects)
    ends = [end for load in loads for end in (load.source, load.target)]
    names = names_of(dict.fromkeys([*ends, *(lookup.source for each in logic.values() for lookup in each.lookups)]))
    reading = Reading(label, "sap", unit="statement")
    for each, name in names.items():
        reading.table_kinds[name] = objects.kind_of(each, texts.types.get(each.name, ""))
        if each in texts.of_objects:
            reading.tables[name] = texts.of_objects[each]
    steps = []
    for load in loads:
        source, target, its = names[load.source], names[load.target], logic.get(load.id) or Logic()
        reading.links.append(Link(source, target, *load.origin, load.process))
        reading.links += [Link(names[read], target, *origin, process, True) for read, process, origin in its.lookups]
        reading.unread += [f"{place} {number}, loading {target}: {doubt}" for (place, number), doubt in its.doubts]
        if load.id:
            steps.append(Step(load.id, source, target, its.code, list(_caveats(load, its)), bool(its.row_routines)))
    if "RSAABAP" in tables and (lacking := [load for load in loads if load.id in logic and logic[load.id].absent]):
        targets = listed(dict.fromkeys(names[load.target] for load in lacking))
        reading.warnings.append(
            f"The exports lack the code of routines that load {targets}, so look-ups may be missing."
        )
    rules = [export for table in mappings.TABLES for export in tables.exports.get(table, ())]
    reading.deferred = msgspec.msgpack.encode(Inventory(steps, columns_in(tables, objects, texts, names), rules))
    return reading


def _caveats(load: Load, logic: Logic) -> Iterator[str]:
    if logic.row_routines:
        yield f"The {' and '.join(logic.row_routines)} of {load.process} can change any column"
    if logic.absent:
        yield f"Not exported, so not searched for look-ups: {listed(logic.absent)} of {load.process}"
    yield from (doubt for _, doubt in logic.doubts)
