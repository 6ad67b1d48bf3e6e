"""The rules of transformations: which fields of the source fill which fields of the target."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from sys import intern

from bearings_graph.reading import ColumnLink
from bearings_graph.sap.exports import Tables, number_of

# Rules that read another object with no code: their table, its field that names the object, and the object's type.
LOOKUP_RULES = [
    ("RSTRANSTEPMASTER", "IOBJNM", "IOBJ"),
    ("RSTRANSTEPODSO", "ODSOBJECT", "ODSO"),
    ("RSTRANSTEPADSO", "ADSONM", "ADSO"),
]
TABLES = ["RSTRANFIELD", "RSTRANRULE", "RSTRANSTEPCNST", *(table for table, _, _ in LOOKUP_RULES)]
_INPUT, _OUTPUT = 0, 1
_WORDS = {
    "MASTER": "read from master data",
    "ODSO": "read from a DataStore",
    "ADSO": "read from a DataStore",
    "TIME": "time conversion",
    "END": "end routine",
    "EXPERT": "expert routine",
}
_NEED_NO_SOURCE = {"CONSTANT", "INITIAL", "NOUPDATE", "NO_UPDATE"}

_Fields = dict[int, tuple[str, ...]]  # By the number of the rule.


class Mappings:
    """All by the id of the transformation."""

    def __init__(self, tables: Tables) -> None:
        self._inputs: defaultdict[str, _Fields] = defaultdict(dict)
        self._outputs: defaultdict[str, _Fields] = defaultdict(dict)
        self.keys: defaultdict[str, set[str]] = defaultdict(set)  # Of the target.
        self._types: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self._constants: dict[tuple[str, int], str] = {}
        self._lookups: dict[tuple[str, int], str] = {}
        number = cache(number_of)
        for id, rows in groupby(tables.rows("RSTRANFIELD", "TRANID RULEID PARAMTYPE FIELDNM KEYFLAG"), itemgetter(0)):
            by_side = {_INPUT: self._inputs[id], _OUTPUT: self._outputs[id]}
            for _, rule, side, field, key in rows:
                fields = by_side.get(number(side))
                if fields is None or not field:
                    continue
                if field not in (known := fields.get(number(rule), ())):
                    fields[number(rule)] = (*known, intern(field))
                if key == "X" and number(side) == _OUTPUT:
                    self.keys[id].add(field)
        for id, rule, type in tables.rows("RSTRANRULE", "TRANID RULEID RULETYPE"):
            self._types[id][number(rule)] = intern(type)
        for id, rule, value in tables.rows("RSTRANSTEPCNST", "TRANID RULEID VALUE"):
            self._constants[id, number(rule)] = value
        for table, name_field, _ in LOOKUP_RULES:
            for id, rule, name in tables.rows(table, f"TRANID RULEID {name_field}"):
                self._lookups[id, number(rule)] = name

    def filled_by(self, id: str, rule: int) -> str:
        return ", ".join(self._outputs[id].get(rule, ()))

    def source_fields(self, id: str) -> list[str]:
        return [field for fields in self._inputs[id].values() for field in fields]

    def target_fields(self, id: str) -> list[str]:
        return [field for _, fields in self._filling_rules(id) for field in fields]

    def _filling_rules(self, id: str) -> list[tuple[int, tuple[str, ...]]]:
        """Not that of a start routine, which changes the source's rows before any other."""
        types = self._types[id]
        return sorted(rule for rule in self._outputs[id].items() if types.get(rule[0]) != "START")

    def links(self, id: str, source: str, has_row_routines: bool) -> Iterator[ColumnLink]:
        inputs, types = self._inputs[id], self._types[id]
        for rule, columns in self._filling_rules(id):
            type = types.get(rule, "")
            wording = self._wording(id, rule)
            # The rule of an end or expert routine lists every field on both sides, and pairs none.
            is_whole_row = type in ("END", "EXPERT") or (not type and has_row_routines and len(columns) > 1)
            if rule in inputs and not is_whole_row:
                for column in columns:
                    for field in inputs[rule]:
                        yield ColumnLink(column, source, field, wording, lookup=self._lookups.get((id, rule), ""))
            else:
                is_traced = type in _NEED_NO_SOURCE or (id, rule) in self._constants
                for column in columns:
                    yield ColumnLink(column, source, "", wording, is_traced)

    def _wording(self, id: str, rule: int) -> str:
        if (id, rule) in self._constants:
            return f"constant '{self._constants[id, rule]}'"
        if (id, rule) in self._lookups:
            return f"read from {self._lookups[id, rule]}"
        type = self._types[id].get(rule, "")
        return _WORDS.get(type, type.lower())
