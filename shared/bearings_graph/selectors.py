"""The `select` argument: `T`, `stg_*`, `+T`, `T+`, `2+T`, `T+1`, and unions of them with commas."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bearings.errors import UserError
from bearings.names import glob_matcher, is_glob, key_of, suggestion
from bearings.wording import shortened
from bearings_graph.model import Graph

_BEFORE = re.compile(r"(\d{0,9})\s*\+")
_AFTER = re.compile(r"\+\s*(\d{0,9})$")
_MOST_COMMAS_IN_A_NAME = 8


@dataclass(frozen=True)
class _Part:
    name: str
    up: int | None = 0  # How many links to follow; None is all the way.
    down: int | None = 0


def select(
    selector: str, graph: Graph, names: Mapping[str, str] | None = None, aliases: Mapping[str, str] | None = None
) -> dict[str, int]:
    """The keys selected, each with its distance from the nearest table that was named.

    `names` (key to name) widens the choice beyond the graph's tables; `aliases` maps other keys to those.
    """
    names = graph.names if names is None else names
    aliases = aliases or {}
    selected: dict[str, int] = {}
    for part, matches in _matched_parts(selector, names, aliases):
        tables = [key for key in matches if key in graph.names]
        if (part.up != 0 or part.down != 0) and not tables:
            raise UserError(f"'{shortened(part.name)}' is not in the lineage, so it has no chain. Leave out the +.")
        for found in (dict.fromkeys(matches, 0), graph.upstream(tables, part.up), graph.downstream(tables, part.down)):
            for key, distance in found.items():
                selected[key] = min(distance, selected.get(key, distance))
    if not selected:
        raise UserError("The selector is empty. Give a name or a glob, as in +ORDERS or stg_*.")
    return selected


def _matched_parts(
    selector: str, names: Mapping[str, str], aliases: Mapping[str, str]
) -> Iterator[tuple[_Part, list[str]]]:
    pieces = selector.split(",")
    start = 0
    while start < len(pieces):
        # An existing name wins over the syntax, so the longest run of pieces that is a name goes first.
        ends = range(min(len(pieces), start + 1 + _MOST_COMMAS_IN_A_NAME), start, -1)
        candidates = ((end, part) for end in ends for part in _readings(",".join(pieces[start:end])))
        for end, part in candidates:
            key = key_of(part.name)
            if key in names or key in aliases:
                yield part, [key if key in names else aliases[key]]
                start = end
                break
        else:
            if pieces[start].strip():
                part = _readings(pieces[start])[-1]
                yield part, _globbed(part.name, names)
            start += 1


def _readings(text: str) -> list[_Part]:
    """The ways to read a part, from all name to all syntax."""
    parts = [_Part(text.strip())]
    if before := _BEFORE.match(parts[0].name):
        parts.append(_Part(parts[0].name[before.end() :], up=_depth(before)))
    for part in list(parts):
        if after := _AFTER.search(part.name):
            parts.append(_Part(part.name[: after.start()], part.up, _depth(after)))
    return parts


def _depth(match: re.Match[str]) -> int | None:
    return int(match[1]) if match[1] else None


def _globbed(pattern: str, names: Mapping[str, str]) -> list[str]:
    if is_glob(pattern) and (matches := list(filter(glob_matcher(pattern), names))):
        return matches
    hint = suggestion(pattern.strip("*"), names.values()) or " Give a name or a glob, as in +ORDERS or stg_*."
    raise UserError(f"Nothing matches '{shortened(pattern)}'.{hint}")
