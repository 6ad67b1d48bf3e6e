"""What a user should know of the exports: what was read, what is doubtful, and what further ones would add."""

from collections.abc import Iterator, Sequence

from bearings.wording import counted, listed, shortened
from bearings_graph.code_files import encoding_notice
from bearings_graph.reading import Reading
from bearings_graph.sap.catalog import TABLES
from bearings_graph.sap.exports import Export, Tables

_HIT_LIMITS = (200, 500)  # Where SE16 and SE16N stop unless they are told otherwise.
FAULTS_SHOWN = 3
_MADE_OF_PARTS = ("multiprovider", "compositeprovider", "infoset")


def summary(tables: Tables, reading: Reading) -> Iterator[str]:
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


def doubts_of_files(exports: Sequence[Export], tables: Tables) -> Iterator[str]:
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
        if export.may_be_cut:
            yield f"{export.place} has no line break after its last row, so it may be cut short. Check that row."
        if export.table and not export.active_rows:
            yield f"{export.place} has no active row. If the table has some, export it again."
        if export.table == "RSTRAN" and export.absent_fields:
            yield (
                f"{export.place} lacks {listed(export.absent_fields)}, so look-ups or kinds may be missing. "
                "Export it with all fields: SE16's standard list drops those past its width."
            )


def broken_chains(reading: Reading, tables: Tables) -> Iterator[str]:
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


def notices(exports: Sequence[Export], reading: Reading, is_folder: bool) -> Iterator[str]:
    # A folder may hold anything, but a sheet of the one named workbook was meant to be read.
    faults = [export.fault for export in exports if export.fault and (export.is_needed or not is_folder)]
    yield from (f"Warning: {shortened(fault, 300)}" for fault in faults[:FAULTS_SHOWN])
    if faults[FAULTS_SHOWN:]:
        yield f"Warning: {counted(len(faults) - FAULTS_SHOWN, 'more export')} went unread. See check_lineage."
    if not reading.links:
        yield f"{reading.label} has no active load. Name the folder that also holds RSTRAN or RSUPDINFO."
    if coded := [export for export in exports if export.code_page and export.table]:
        yield encoding_notice([export.place for export in coded], coded[0].code_page)
