"""Descriptions of objects and columns."""

from collections import defaultdict

from bearings.names import tidy
from bearings_graph.sap.catalog import TEXT_FIELDS
from bearings_graph.sap.exports import Tables
from bearings_graph.sap.objects import Family, Object

_LANGUAGES = ("E", "R")  # Both are kept, so that a search finds either. SAP's own objects have dozens.
# In the order of preference. An InfoObject may share its name with a cube, and its text is the less likely.
_OF_OBJECTS = [
    ("RSDODSOT", "ODSOBJECT", Family.PROVIDER, "ODSO"),
    ("RSDCUBET", "INFOCUBE", Family.PROVIDER, "CUBE"),
    ("RSDIOBJT", "IOBJNM", Family.PROVIDER, "IOBJ"),
    ("RSDST", "DATASOURCE LOGSYS", Family.DATASOURCE, ""),
    ("RSIST", "ISOURCE", Family.INFOSOURCE, ""),
    ("RSBOHDESTT", "OHDEST", Family.OPENHUB, ""),
    ("RSBSPOKE", "OHDEST", Family.OPENHUB, ""),
    ("RSZELTDIR", "MAPNAME", Family.QUERY, ""),
]


class Texts:
    def __init__(self, tables: Tables) -> None:
        self.of_objects: dict[Object, str] = {}
        self.types: dict[str, str] = {}  # Of providers, by the table that describes them.
        self.of_columns: defaultdict[Object, dict[str, str]] = defaultdict(dict)
        by_id = _texts(tables, "RSZELTTXT", "ELTUID")
        for id, query in tables.rows("RSRREPDIR", "COMPUID COMPID"):
            if (id,) in by_id:
                self.of_objects[Object(Family.QUERY, query)] = by_id[id,]
        for (name, column), text in _texts(tables, "RSOADSOT", "ADSONM COLNAME", "DESCRIPTION").items():
            if column:
                self.of_columns[Object(Family.PROVIDER, name)][column] = text
            else:
                self.of_objects[Object(Family.PROVIDER, name)], self.types[name] = text, "ADSO"
        for table, key, family, type in _OF_OBJECTS:
            texts = _texts(tables, table, key)
            for names, text in texts.items():
                self.of_objects.setdefault(Object(family, *names), text)
                if type:
                    self.types.setdefault(names[0], type)
            if type == "IOBJ":
                self.of_infoobjects = {name: text for (name,), text in texts.items()}
        for (name, system, column), text in _texts(tables, "RSDSSEGFDT", "DATASOURCE LOGSYS FIELDNM").items():
            self.of_columns[Object(Family.DATASOURCE, name, system)][column] = text


def _texts(tables: Tables, table: str, key: str, fields: str = TEXT_FIELDS) -> dict[tuple[str, ...], str]:
    width = len(key.split())
    by_language: dict[tuple[str, ...], dict[str, str]] = {}
    for row in tables.rows(table, f"{key} LANGU {fields}"):
        if text := next(filter(None, row[width + 1 :]), ""):
            language = {"EN": "E", "RU": "R"}.get(row[width], row[width])  # Screens show the ISO code.
            by_language.setdefault(row[:width], {}).setdefault(language, tidy(text))
    return {names: _chosen(texts) for names, texts in by_language.items()}


def _chosen(by_language: dict[str, str]) -> str:
    preferred = dict.fromkeys(by_language[language] for language in _LANGUAGES if language in by_language)
    return " / ".join(preferred) or next(iter(by_language.values()))
