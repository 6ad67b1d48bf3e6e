"""A column for each layer of a warehouse: `Source, Staging, Core, Mart`."""

import re
from collections.abc import Sequence

from bearings_graph.reading import Link
from bearings_graph.sheet.cells import is_code
from bearings_graph.sheet.columns import Column, best
from bearings_graph.sheet.vocabulary import words_of

# In the order of the flow. They are not in the vocabulary, as they are also the commonest words in names of tables.
_LAYERS = (
    r"landing|raw|bronze|psa",
    r"staging|stage table|stg|стейдж\w*",
    r"silver|ods|a?dso|intermediate|промежуточн\w+",
    r"core|dds|ядро",
    r"gold|(?:data)?mart|dm|(?:info)?cube|витрин\w+|куб",
    r"(?:multi|composite) ?provider|мультипровайдер",
)
_SAMPLED_LINKS = 500


def stages_in(columns: Sequence[Column], sources: list[Column], targets: list[Column]) -> list[Column]:
    """The columns in the order of the flow; none unless they also stand in that order, or in its reverse."""
    spare = [column for column in columns if _may_be_a_stage(column, may_be_last=not targets)]
    titles = {column: words_of(f"{column.band} {column.title}") for column in spare}
    layers = [best([c for c in spare if re.search(rf"\b(?:{layer})\b", titles[c])]) for layer in _LAYERS]
    groups = [group for group in (sources, *layers, targets) if group]
    stages = [group[0] for group in groups]
    indexes = [column.index for column in stages]
    is_ordered = indexes in (sorted(set(indexes)), sorted(set(indexes), reverse=True))
    # A source and one layer are a plain pair, and `Depends on` speaks of one table, wherever that stands.
    is_enough = len(stages) > (2 if sources or targets else 1)
    is_plain = all(len(group) == 1 for group in groups) and not any("needs" in c.heading.meanings for c in stages)
    return stages if is_ordered and is_enough and is_plain else []


def runs_backward(links: Sequence[Link]) -> Link | None:
    """A link such as `dm_sales` to `stg_orders`, if most of those whose names tell their layers are so."""
    steps = [(link, _layer_of(link.source), _layer_of(link.target)) for link in links[:_SAMPLED_LINKS]]
    backward = [link for link, start, end in steps if 0 <= end < start]
    forward = [link for link, start, end in steps if 0 <= start < end]
    return backward[0] if len(backward) > 2 * len(forward) + 1 else None


def _layer_of(name: str) -> int:
    """By the first word of a name; -1 if that is no layer."""
    word = re.split("[_.]", name.lower())[0]
    return next((number for number, layer in enumerate(_LAYERS) if re.fullmatch(layer, word)), -1)


def _may_be_a_stage(column: Column, *, may_be_last: bool) -> bool:
    heading = column.heading
    if heading.role or heading.unknown_words > 1 or heading.kind == "code" or not column.may_name_tables:
        return False
    # Under a bare `STG` there may be how far that work has come, and under `Mart` a line of business.
    is_sure = heading.kind == "table" or (heading.says_table and may_be_last)
    return bool(column.names) and (is_sure or 2 * sum(map(is_code, column.names)) > len(column.names))
