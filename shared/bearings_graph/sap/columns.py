"""The columns of each object, with their keys, types and descriptions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from bearings_graph.reading import Column
from bearings_graph.sap.exports import Tables, number_of
from bearings_graph.sap.objects import Family, Object, Objects
from bearings_graph.sap.texts import Texts

# The one table of an object that has its columns as BW shows them: not a change log, nor a cube's facts.
_MAIN_TABLE = re.compile(r"/\w+/(A.+(00|2)|P.+|OH.+)")
_NAMED_BY_FIELD = (Family.DATASOURCE, Family.TABLE)  # The others name their columns by InfoObject.


class Columns:
    def __init__(self, tables: Tables, objects: Objects, texts: Texts) -> None:
        self._texts = texts
        self._column = cache(Column)  # Most columns stand in many objects.
        declared: defaultdict[Object, list[tuple[int, Column]]] = defaultdict(list)
        for each, position, column in _declared(tables):
            declared[each].append((number_of(position), column))
        stored: defaultdict[Object, list[tuple[int, Column]]] = defaultdict(list)
        for each, position, column in _stored(tables, objects):
            stored[each].append((number_of(position), column))
        self._declared, self._stored = declared, stored

    def of(self, each: Object, used: Iterable[str], keys: Collection[str]) -> list[Column]:
        """Those that BW or the database lists, in their order, then the others that loads have `used`."""
        names = dict.fromkeys(used)
        listed = {column.name: column for _, column in sorted(self._declared.get(each, ()))}
        for _, column in sorted(self._stored.get(each, ())):
            listed[self._as_bw_names(column.name, each, names.keys() | listed.keys())] = column
        own_texts = self._texts.of_columns.get(each, {})
        shared_texts = {} if each.family in _NAMED_BY_FIELD else self._texts.of_infoobjects
        return [
            self._column(
                name,
                listed[name].type if name in listed else "",
                listed[name].is_key if name in listed else name in keys,
                own_texts.get(name) or shared_texts.get(name, ""),
            )
            for name in {**listed, **names}
        ]

    def _as_bw_names(self, field: str, each: Object, known: Collection[str]) -> str:
        """The database has /BIC/ZPRICE for the InfoObject ZPRICE, and MATERIAL for 0MATERIAL."""
        if each.family is Family.TABLE or field in known:
            return field
        if f"0{field}" in known or f"0{field}" in self._texts.of_infoobjects:
            return f"0{field}"
        return field.removeprefix("/BIC/")


def _declared(tables: Tables) -> Iterator[tuple[Object, str, Column]]:
    for name, position, column, key in tables.rows("RSDODSOIOBJ", "ODSOBJECT POSIT IOBJNM KEYFLAG"):
        yield Object(Family.PROVIDER, name), position, Column(column, is_key=bool(key))
    fields = "DATASOURCE LOGSYS POSIT FIELDNM KEYFIELD DATATYPE LENG DECIMALS"
    for name, system, position, column, key, *type in tables.rows("RSDSSEGFD", fields):
        yield Object(Family.DATASOURCE, name, system), position, Column(column, _type(*type), bool(key))


def _stored(tables: Tables, objects: Objects) -> Iterator[tuple[Object, str, Column]]:
    behind = cache(objects.behind)
    for table, position, column, key, *type in tables.rows(
        "DD03L", "TABNAME POSITION FIELDNAME KEYFLAG DATATYPE LENG DECIMALS"
    ):
        each, _ = behind(table)
        if not column.startswith(".") and (each.family is Family.TABLE or _MAIN_TABLE.fullmatch(table)):
            yield each, position, Column(column, _type(*type), bool(key))


def _type(name: str, length: str, decimals: str) -> str:
    sizes = [str(size) for size in (number_of(length), number_of(decimals)) if size]
    return f"{name}({','.join(sizes)})" if name and sizes else name
