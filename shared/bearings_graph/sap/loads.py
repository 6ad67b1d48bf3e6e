"""The steps that move data from one object to another."""

from collections.abc import Iterator
from typing import NamedTuple

from bearings_graph.sap.exports import Origin, Tables
from bearings_graph.sap.objects import Family, Object, Objects

_MASTER_DATA = ("M", "T", "H")  # Attributes, texts and hierarchies.
_ERROR_STACK = "DTPA"  # As a source: the rows that a DTP rejected, which are loaded again.


class Load(NamedTuple):
    source: Object
    target: Object
    process: str
    origin: Origin
    id: str = ""  # By which other tables give its rules and routines.


def loads_in(tables: Tables, objects: Objects) -> list[Load]:
    stated = [
        # A DTP repeats a transformation, but jumps over InfoSources.
        *(_transformations(tables, objects) if "RSTRAN" in tables else _transfer_processes(tables, objects)),
        *_multiproviders(tables, objects),
        *_update_rules(tables, objects),
        *_transfer_rules(tables, objects),
        *_infospokes(tables, objects),
        *_queries(tables, objects),
    ]
    rows = tables.rows("RSISOSMAP", "OLTPSOURCE LOGSYS ISOURCE")
    own_systems = {system for datasource, system, infosource in rows if _is_generated(datasource, infosource)}
    queries = {id: name for id, name in tables.rows("RSRREPDIR", "COMPUID COMPID") if id}

    def meant(end: Object) -> Object:
        if end.name.startswith("8") and (end.family is Family.INFOSOURCE or end.system in own_systems):
            return _exported_provider(end.name[1:], objects)
        return end._replace(name=queries.get(end.name, end.name)) if end.family is Family.QUERY else end

    once_each = {(load.source, load.target, load.process): load for load in stated}  # Exports may overlap.
    return [
        load._replace(source=meant(load.source), target=meant(load.target))
        for load in once_each.values()
        if load.source.name and load.target.name
    ]


def _transformations(tables: Tables, objects: Objects) -> Iterator[Load]:
    fields = "TRANID SOURCENAME SOURCETYPE TARGETNAME TARGETTYPE"
    for origin, (id, source, source_type, target, target_type) in tables.placed_rows("RSTRAN", fields):
        if source_type != _ERROR_STACK:
            ends = objects.typed(source, source_type), objects.typed(target, target_type)
            yield Load(*ends, f"transformation {id}".strip(), origin, id)


def _transfer_processes(tables: Tables, objects: Objects) -> Iterator[Load]:
    fields = "DTP SRCTP SRC SRCTLOGO TGT TGTTLOGO"
    for origin, (id, reads, source, source_type, target, target_type) in tables.placed_rows("RSBKDTP", fields):
        if reads != "DTP" and source_type != _ERROR_STACK:
            yield Load(objects.typed(source, source_type), objects.typed(target, target_type), id, origin)


def _multiproviders(tables: Tables, objects: Objects) -> Iterator[Load]:
    for origin, (part, whole) in tables.placed_rows("RSDCUBEMULTI", "PARTCUBE INFOCUBE"):
        yield Load(objects.provider(part), objects.provider(whole, "MPRO"), "MultiProvider", origin)


def _update_rules(tables: Tables, objects: Objects) -> Iterator[Load]:
    for origin, (id, source, target) in tables.placed_rows("RSUPDINFO", "UPDID ISOURCE INFOCUBE"):
        yield Load(Object(Family.INFOSOURCE, source), objects.provider(target), f"update rules {id}", origin, id)


def _transfer_rules(tables: Tables, objects: Objects) -> Iterator[Load]:
    fields = "TRANSTRU OLTPSOURCE LOGSYS ISOURCE ISTYPE"
    for origin, (id, source, system, target, type) in tables.placed_rows("RSISOSMAP", fields):
        if not _is_generated(source, target):
            receiver = Object(Family.INFOSOURCE, target) if type == "D" else objects.provider(target, "IOBJ")
            yield Load(Object(Family.DATASOURCE, source, system), receiver, f"transfer rules {id}".strip(), origin, id)


def _infospokes(tables: Tables, objects: Objects) -> Iterator[Load]:
    for origin, (id, source, type, target) in tables.placed_rows("RSBSPOKE", "INFOSPOKE OHSOURCE OHSRCTYPE OHDEST"):
        yield Load(objects.provider(source, type), Object(Family.OPENHUB, target), f"InfoSpoke {id}".strip(), origin)


def _queries(tables: Tables, objects: Objects) -> Iterator[Load]:
    for origin, (provider, query, type) in tables.placed_rows("RSRREPDIR", "INFOCUBE COMPID COMPTYPE"):
        if type in ("REP", "") and not query.startswith(("!", "$")):  # BW makes those for itself.
            yield Load(objects.provider(provider), Object(Family.QUERY, query), "query", origin)


def _is_generated(datasource: str, infosource: str) -> bool:
    return datasource.startswith("8") and datasource == infosource


def _exported_provider(name: str, objects: Objects) -> Object:
    """To load from its own provider X, BW generates a DataSource and an InfoSource named 8X. Both stand for X."""
    is_master_data = name.endswith(_MASTER_DATA) and not objects.is_provider(name) and objects.is_provider(name[:-1])
    return objects.provider(name[:-1], "IOBJ") if is_master_data else objects.provider(name)
