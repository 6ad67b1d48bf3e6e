"""The columns of each object, with their keys, types and descriptions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from bearings_graph.reading import Column
from bearings_graph.sap.exports import Tables, number_of
from bearings_graph.sap.objects import Family, Object, Objects
from bearings_graph.sap.texts import Texts

# The one table of an object that has its columns as BW shows them: not a change log, nor a cube's facts.
_MAIN_TABLE = re.compile(r"/\w+/(A.+(00|2)|P.+|OH.+)")
_NAMED_BY_FIELD = (Family.DATASOURCE, Family.TABLE)  # The others name their columns by InfoObject.


@dataclass
class Listing:
    """What is known of one object's columns, besides the loads that use them."""

    family: Family
    declared: list[Column]  # By BW.
    stored: list[Column]  # In the database, which has names of its own.
    texts: dict[str, str]


@dataclass
class Columns:
    listings: dict[str, Listing]  # By the object's name in the lineage.
    infoobject_texts: dict[str, str]

    def of(self, name: str, used: Iterable[str], keys: Collection[str]) -> list[Column]:
        """Those that BW or the database lists, in their order, then the others that loads have `used`."""
        listing, names = self.listings[name], dict.fromkeys(used)
        listed = {column.name: column for column in listing.declared}
        known = {*names, *listed}
        for column in listing.stored:
            listed[column.name if listing.family is Family.TABLE else self._as_bw_names(column.name, known)] = column
        shared_texts = {} if listing.family in _NAMED_BY_FIELD else self.infoobject_texts
        return [
            Column(
                each,
                listed[each].type if each in listed else "",
                listed[each].is_key if each in listed else each in keys,
                listing.texts.get(each) or shared_texts.get(each, ""),
            )
            for each in {**listed, **names}
        ]

    def _as_bw_names(self, field: str, known: Collection[str]) -> str:
        """The database has /BIC/ZPRICE for the InfoObject ZPRICE, and MATERIAL for 0MATERIAL."""
        if field in known:
            return field
        if f"0{field}" in known or f"0{field}" in self.infoobject_texts:
            return f"0{field}"
        return field.removeprefix("/BIC/")


def columns_in(tables: Tables, objects: Objects, texts: Texts, names: Mapping[Object, str]) -> Columns:
    declared, stored = _in_order(_declared(tables), names), _in_order(_stored(tables, objects), names)
    listings = {
        name: Listing(each.family, declared.get(each, []), stored.get(each, []), texts.of_columns.get(each, {}))
        for each, name in names.items()
    }
    return Columns(listings, texts.of_infoobjects)


def _in_order(found: Iterable[tuple[Object, str, Column]], wanted: Collection[Object]) -> dict[Object, list[Column]]:
    placed: defaultdict[Object, list[tuple[int, Column]]] = defaultdict(list)
    for each, position, column in found:
        if each in wanted:
            placed[each].append((number_of(position), column))
    return {each: [column for _, column in sorted(columns)] for each, columns in placed.items()}


def _declared(tables: Tables) -> Iterator[tuple[Object, str, Column]]:
    for name, position, column, key in tables.rows("RSDODSOIOBJ", "ODSOBJECT POSIT IOBJNM KEYFLAG"):
        yield Object(Family.PROVIDER, name), position, Column(column, is_key=key == "X")
    fields = "DATASOURCE LOGSYS POSIT FIELDNM KEYFIELD DATATYPE LENG DECIMALS"
    for name, system, position, column, key, *type in tables.rows("RSDSSEGFD", fields):
        yield Object(Family.DATASOURCE, name, system), position, Column(column, _type(*type), key == "X")


def _stored(tables: Tables, objects: Objects) -> Iterator[tuple[Object, str, Column]]:
    behind = cache(objects.behind)
    for table, position, column, key, *type in tables.rows(
        "DD03L", "TABNAME POSITION FIELDNAME KEYFLAG DATATYPE LENG DECIMALS"
    ):
        each, _ = behind(table)
        if not column.startswith(".") and (each.family is Family.TABLE or _MAIN_TABLE.fullmatch(table)):
            yield each, position, Column(column, _type(*type), key == "X")


def _type(name: str, length: str, decimals: str) -> str:
    sizes = [str(size) for size in (number_of(length), number_of(decimals)) if size]
    return f"{name}({','.join(sizes)})" if name and sizes else name
