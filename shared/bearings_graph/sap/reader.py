"""Reads a folder of exports, or one such file. Any subset of the tables will do."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from bearings.errors import UserError
from bearings.settings.lineage import LineageSource
from bearings.wording import counted, listed, shortened
from bearings_graph.code_files import check_link_count, encoding_notice
from bearings_graph.reading import Link, Reading
from bearings_graph.sap import mappings
from bearings_graph.sap.catalog import TABLES
from bearings_graph.sap.columns import columns_in
from bearings_graph.sap.details import Inventory, Step
from bearings_graph.sap.exports import Export, Tables, exports_in
from bearings_graph.sap.loads import Load, loads_in
from bearings_graph.sap.objects import Objects, names_of
from bearings_graph.sap.routines import Logic, logic_of
from bearings_graph.sap.texts import Texts

_HIT_LIMITS = (200, 500)  # Where SE16 and SE16N stop unless they are told otherwise.
_FAULTS_SHOWN = 3
_MADE_OF_PARTS = ("multiprovider", "compositeprovider", "infoset")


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
        raise UserError(" ".join([*lead, *faults[:_FAULTS_SHOWN]]) or f"{source.path.name} is empty.")
    reading = _lineage(source.path.name, tables)
    check_link_count(reading.label, len(reading.links))
    reading.summary += _summary(tables, reading)
    reading.warnings += [*_doubts_of_files(exports, tables), *_broken_chains(reading, tables)]
    reading.notices += _notices(exports, reading, is_folder=source.path.is_dir())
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


def _summary(tables: Tables, reading: Reading) -> Iterator[str]:
    counts = (
        f"{export.place}{'' if table in export.place else f' as {table}'}: {export.active_rows} of {export.rows}"
        for table, exports in tables.exports.items()
        for export in exports
    )
    yield f"{reading.label}, SAP exports, with their active rows. {'; '.join(counts)}."
    at_hand = {"", *tables.exports, *reading.table_kinds.values()}
    further = [table for table in TABLES if table.adds and table.serves in at_hand and table.name not in tables]
    if further:
        yield f"Further exports would add: {'; '.join(f'{table.adds} ({table.name})' for table in further)}."


def _doubts_of_files(exports: Sequence[Export], tables: Tables) -> Iterator[str]:
    yield from (export.fault for export in exports if export.fault)
    for table, parts in tables.exports.items():
        if len(parts) > 1:
            places = listed([part.place for part in parts])
            yield f"{table} is read from {places} together. If one is an older copy, move it to a subfolder."
    for export in exports:
        if export.rows in _HIT_LIMITS:
            yield (
                f"{export.place} has exactly {export.rows} rows, where SE16 stops by default. "
                "Clear 'Maximum No. of Hits', and export it again."
            )
        if export.table and not export.active_rows:
            yield f"{export.place} has no active row. If the table has some, export it again."
        if export.table == "RSTRAN" and export.absent_fields:
            yield (
                f"{export.place} lacks {listed(export.absent_fields)}, so look-ups or kinds may be missing. "
                "Export it with all fields: SE16's standard list drops those past its width."
            )


def _broken_chains(reading: Reading, tables: Tables) -> Iterator[str]:
    """Objects that look like the start of a chain, and are not."""
    kinds, loaded = reading.table_kinds, {link.target for link in reading.links}
    roots = [name for name in kinds if name not in loaded]
    # With the transformations at hand, a provider that none names is likely to be one of those too.
    composite = (*_MADE_OF_PARTS, "provider") if "RSTRAN" in tables else _MADE_OF_PARTS
    if unions := [name for name in roots if kinds[name] in composite]:
        yield (
            f"The exports give no source for {listed(unions)}. A MultiProvider's parts are in RSDCUBEMULTI; "
            "list those of CompositeProviders and InfoSets in a sheet."
        )
    generated = [name for name in roots if kinds[name] == "datasource" and name[0] == "8" and name[1:] in kinds]
    if generated and "RSISOSMAP" not in tables:
        yield (
            f"Chains may be broken at {listed(generated)}: a DataSource 8X of BW's own system is its provider X. "
            "Export RSISOSMAP, which tells that system."
        )


def _notices(exports: Sequence[Export], reading: Reading, is_folder: bool) -> Iterator[str]:
    # A folder may hold anything, but a sheet of the one named workbook was meant to be read.
    faults = [export.fault for export in exports if export.fault and (export.is_needed or not is_folder)]
    yield from (f"Warning: {shortened(fault, 300)}" for fault in faults[:_FAULTS_SHOWN])
    if faults[_FAULTS_SHOWN:]:
        yield f"Warning: {counted(len(faults) - _FAULTS_SHOWN, 'more export')} went unread. See check_lineage."
    if not reading.links:
        yield f"{reading.label} has no active load. Name the folder that also holds RSTRAN or RSUPDINFO."
    if coded := [export for export in exports if export.code_page and export.table]:
        yield encoding_notice([export.place for export in coded], coded[0].code_page)
