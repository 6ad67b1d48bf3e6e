"""Which column of the extract is compared with which of the table, and which of them are the key."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bearings.errors import UserError
from bearings.names import glob_matcher, key_of, suggestion
from bearings.wording import listed, shortened
from bearings_warehouse.extracts import Extract
from bearings_warehouse.model import Column, Definition, Kind
from bearings_warehouse.scratch import Scratch

_NAMESPACE = re.compile(r"^/BIC/", re.IGNORECASE)


class Pair(NamedTuple):
    position: int  # In the extract.
    heading: str
    column: Column

    @property
    def sql(self) -> str:
        """Its name on both sides."""
        return f"v{self.position}"


@dataclass(frozen=True)
class Plan:
    definition: Definition
    pairs: Sequence[Pair]
    keys: Sequence[Pair]  # Without any, whole rows are counted.
    unpaired: Sequence[str]  # The extract's columns that the table lacks,
    left_out: Sequence[str]  # those that the caller left out,
    ignored: Sequence[str]  # and those that the team never migrates.

    @property
    def has_primary_key(self) -> bool:
        return bool(self.keys) and {pair.column for pair in self.keys} == set(self.definition.key)


class Pairing:
    def __init__(self, definition: Definition, columns: Mapping[str, str], ignored: Sequence[str]) -> None:
        self._definition = definition
        self._given = columns
        self._chosen = {key_of(heading): definition.column(name) if name else None for heading, name in columns.items()}
        self._ignored = [glob_matcher(pattern) for pattern in ignored]
        self._by_name = {key_of(column.name) for column in definition.columns}

    def target_kind(self, heading: str) -> Kind | None:
        column = self._counterpart(heading)
        return column.kind if column else None

    def plan(self, extract: Extract, keys: Sequence[str], scratch: Scratch) -> Plan:
        headings = _filled_headings(extract, scratch)
        for name in self._given:
            if not any(key_of(name) in _names(heading) for heading in headings.values()):
                raise UserError(
                    f"{extract.file} has no column '{shortened(name)}'.{suggestion(name, headings.values())} "
                    "`columns` goes from the extract's names to the table's; {} resets it."
                )
        ignored = [heading for heading in headings.values() if self._is_ignored(heading)]
        wanted = {position: heading for position, heading in headings.items() if heading not in ignored}
        pairs = self._pairs(wanted)
        if not pairs:
            raise UserError(f"Every column of {extract.file} that the table has is left out. Compare at least one.")
        rest = [heading for position, heading in wanted.items() if position not in {pair.position for pair in pairs}]
        left_out = [heading for heading in rest if self._choice(heading) and not self._counterpart(heading)]
        unpaired = [heading for heading in rest if heading not in left_out]
        return Plan(self._definition, pairs, self._keys(keys, pairs), unpaired, left_out, ignored)

    def _pairs(self, headings: Mapping[int, str]) -> list[Pair]:
        """A column of the table is compared once: with the heading that was chosen for it, else with its namesake."""

        def precedence(pair: Pair) -> tuple[bool, bool]:
            return not self._choice(pair.heading), key_of(pair.heading) != key_of(pair.column.name)

        offers = [
            Pair(at, heading, column) for at, heading in headings.items() if (column := self._counterpart(heading))
        ]
        taken: dict[Column, Pair] = {}
        for pair in sorted(offers, key=precedence):
            taken.setdefault(pair.column, pair)
        return sorted(taken.values(), key=lambda pair: pair.position)

    def _counterpart(self, heading: str) -> Column | None:
        if choice := self._choice(heading):
            return self._chosen[choice]
        bare = _names(heading)[-1]
        spellings = [heading, bare, f"/bic/{bare}"]
        if _NAMESPACE.match(heading):
            spellings += [f"bic_{bare}", f"_bic_{bare}"]
        return next((self._definition.find(name) for name in spellings if key_of(name) in self._by_name), None)

    def _is_ignored(self, heading: str) -> bool:
        is_named = any(matches(name) for matches in self._ignored for name in _names(heading))
        return is_named and not self._chosen.get(self._choice(heading))

    def _choice(self, heading: str) -> str:
        """The entry of `columns` that is about this heading, if any."""
        return next((name for name in _names(heading) if name and name in self._chosen), "")

    def _keys(self, names: Sequence[str], pairs: Sequence[Pair]) -> list[Pair]:
        by_column = {pair.column: pair for pair in pairs}
        if not names:
            key = self._definition.key
            return [by_column[column] for column in key] if by_column.keys() >= set(key) else []
        by_heading = {name: pair.column for pair in pairs for name in _names(pair.heading)}
        columns = [self._definition.find(n) or by_heading.get(key_of(n)) or self._definition.column(n) for n in names]
        if uncompared := [column.name for column in columns if column not in by_column]:
            raise UserError(
                f"A key must be compared, and {listed(uncompared)} is not. Pair it with a column of the extract "
                "in `columns`, or give other `keys`; [] resets them."
            )
        return [by_column[column] for column in dict.fromkeys(columns)]


def _filled_headings(extract: Extract, scratch: Scratch) -> dict[int, str]:
    """SAP leaves a margin of one nameless, blank column. A nameless one with values is a column like any other."""
    headings = dict(enumerate(extract.headings))
    if nameless := [position for position, heading in headings.items() if not heading]:
        tests = ", ".join(f"bool_or(trim(c{position}) <> '')" for position in nameless)
        [are_filled] = scratch.run(f"SELECT {tests} FROM {extract.sql}")
        headings |= {at: f"column {at + 1}" for at, is_filled in zip(nameless, are_filled, strict=True) if is_filled}
    return {position: heading for position, heading in headings.items() if heading}


def _names(heading: str) -> tuple[str, str]:
    """What a user may call it: `/BIC/ZFOO` is also `ZFOO`."""
    return key_of(heading), _NAMESPACE.sub("", key_of(heading))
