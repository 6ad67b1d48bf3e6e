"""BW's objects, their names in the lineage, and the database tables behind them."""

import re
from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import NamedTuple

from bearings.names import key_of, tidy

_DATASOURCE_WIDTH = 30
_KINDS = {
    "ODSO": "datastore",
    "ADSO": "adso",
    "CUBE": "cube",
    "MPRO": "multiprovider",
    "HCPR": "compositeprovider",
    "ISET": "infoset",
    "IOBJ": "infoobject",
}
# What follows the namespace in the name of a generated table, and the type of the object that it belongs to.
_GENERATED = [
    (re.compile(r"A(.+)[04]0"), "ODSO"),
    (re.compile(r"A(.+)[1-8]"), "ADSO"),
    (re.compile(r"[FE](.+)"), "CUBE"),
    (re.compile(r"D(.+)[1-9A-DPTU]"), "CUBE"),  # Its dimensions.
    (re.compile(r"[PQMTSXYHKIJ](.+)"), "IOBJ"),
]
_NAMESPACED = re.compile(r"(/\w+/)(.+)")


class Family(IntEnum):
    """Each has names of its own. Of objects that share a name, the one of the first family keeps it bare."""

    PROVIDER = 0
    OPENHUB = 1
    QUERY = 2
    DATASOURCE = 3
    INFOSOURCE = 4
    TABLE = 5


_FAMILIES = {"RSDS": Family.DATASOURCE, "TRCS": Family.INFOSOURCE, "DEST": Family.OPENHUB, "ELEM": Family.QUERY}
_SUFFIXES = ("provider", "open hub", "query", "DataSource", "InfoSource", "table")


class Object(NamedTuple):
    family: Family
    name: str
    system: str = ""  # A DataSource's source system.


class Objects:
    """Makes objects, and remembers what kind each provider was said to be."""

    def __init__(self) -> None:
        self._providers: dict[str, str] = {}

    def provider(self, name: str, type: str = "") -> Object:
        if name.endswith("$T"):  # An InfoObject's texts.
            name, type = name.removesuffix("$T"), "IOBJ"
        if not self._providers.get(name):
            self._providers[name] = _KINDS.get(type[:4], "")
        return Object(Family.PROVIDER, name)

    def is_provider(self, name: str) -> bool:
        return name in self._providers

    def typed(self, name: str, type: str) -> Object:
        """One end of a transformation. A DataSource's name is padded to a fixed width, and its system follows."""
        if type == "RSDS" or (not type and len(name) > _DATASOURCE_WIDTH):
            bare, _, system = name.partition(" ")
            if not system:
                bare, system = name[:_DATASOURCE_WIDTH], name[_DATASOURCE_WIDTH:]
            return Object(Family.DATASOURCE, bare, system.strip())
        return Object(_FAMILIES[type], name) if type in _FAMILIES else self.provider(name, type)

    def kind_of(self, each: Object, likely_type: str) -> str:
        """Not every table that names a provider gives its type."""
        if each.family is not Family.PROVIDER:
            return each.family.name.lower()
        return self._providers.get(each.name) or _KINDS.get(likely_type, "provider")

    def read_through(self, table: str) -> Object:
        each, type = self.behind(table)
        return self.provider(each.name, type) if type else each

    def behind(self, table: str) -> tuple[Object, str]:
        """The object that a database table belongs to, and its type. Any other table is an object itself."""
        table = table.upper()
        if parts := _NAMESPACED.fullmatch(table):
            namespace, rest = parts.groups()
            if namespace == "/BIC/" and rest.startswith("OH"):
                return Object(Family.OPENHUB, rest.removeprefix("OH")), ""
            for pattern, type in _GENERATED:
                if (match := pattern.fullmatch(rest)) and (name := self._provider_name(namespace, match[1])):
                    return Object(Family.PROVIDER, name), type
        return Object(Family.TABLE, table), ""

    def _provider_name(self, namespace: str, stem: str) -> str:
        if namespace in ("/BIC/", "/BI0/"):
            return stem if namespace == "/BIC/" else "0" + stem
        if namespace + stem in self._providers:
            return namespace + stem
        # A partner's tables may be generated in a namespace other than that of its objects.
        known = [name for name in self._providers if name.endswith("/" + stem)]
        return known[0] if len(known) == 1 else ""


def names_of(objects: Collection[Object]) -> dict[Object, str]:
    """Objects that share a name get a suffix, since merging them would invent paths."""
    sharing: dict[str, list[Object]] = {}
    for each in objects:
        sharing.setdefault(key_of(each.name), []).append(each)
    return {each: name for group in sharing.values() for each, name in _told_apart(sorted(group))}


def _told_apart(group: list[Object]) -> Iterable[tuple[Object, str]]:
    is_tie = len(group) > 1 and group[0].family is group[1].family
    for place, each in enumerate(group):
        yield each, f"{each.name} ({each.system or _SUFFIXES[each.family]})" if place or is_tie else tidy(each.name)
