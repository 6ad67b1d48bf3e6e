"""Looks through the routines of all scripts, to the tables behind them."""

import re
from collections import defaultdict
from collections.abc import Iterable

from bearings.names import key_of
from bearings_graph.sql.script import Script, Source

# Functions that make rows out of their arguments, and that sqlglot does not know by name.
_BUILT_IN = re.compile(
    r"sys\.|(?:.*\.)?(?:jsonb?_|regexp_|generate_|pg_|xml|odci|string_(?:split|to)|ts_|st_|read_|_pg_)"
    r"|(?:.*\.)?(?:nodes|\w+_to_json|to_jsonb?|age|unnest|each|[sa]keys|svals|aclexplode|flatten|split_to_table|generator|numbers|openxml|range)$"
)


class Routines:
    def __init__(self, scripts: Iterable[Script]) -> None:
        # By kind and name without the schema, then by full name.
        self._sources: dict[tuple[str, str], dict[str, list[Source]]] = defaultdict(dict)
        for script in scripts:
            for kind, routines in (("result", script.results), ("trigger", script.triggers)):
                for name, sources in routines.items():
                    key = key_of(name)
                    self._sources[kind, key.rpartition(".")[2]].setdefault(key, []).extend(sources)

    def tables_behind(self, sources: Iterable[Source]) -> tuple[list[Source], list[Source]]:
        """The tables, and the routines that give rows but could not be looked into."""
        tables, unknown = [], []
        waiting = list(sources)
        seen = set(waiting)
        for source in waiting:
            if source.kind == "table":
                tables.append(source)
            elif (inner := self._inside(source)) is not None:
                fresh = {each._replace(variable=source.variable or each.variable) for each in inner} - seen
                seen |= fresh
                waiting += sorted(fresh)
            elif source.kind == "trigger" or not (source.variable or _BUILT_IN.match(key_of(source.name))):
                unknown.append(source)
        return tables, unknown

    def _inside(self, routine: Source) -> list[Source] | None:
        key = key_of(routine.name)
        namesakes = self._sources.get((routine.kind, key.rpartition(".")[2]), {})
        if key in namesakes:
            return namesakes[key]
        fitting = [name for name in namesakes if name.endswith(f".{key}") or key.endswith(f".{name}")]
        return namesakes[fitting[0]] if len(fitting) == 1 else None
