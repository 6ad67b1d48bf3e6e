"""What one header cell says: which end of a link its column is, and what the column holds."""

import re
from dataclasses import dataclass
from functools import lru_cache

from bearings_graph.sheet.vocabulary import meanings_of

SOURCE, TARGET = "source", "target"
_ROLES = (
    {"source": SOURCE, "needs": SOURCE, "target": TARGET, "feeds": TARGET},
    {"maybe_source": SOURCE, "maybe_target": TARGET},
)
# How well each kind of column names a table.
_NAMING = {"table": 4, "view": 4, "object": 3, "name": 2, "": 2, "code": 1}
_TABLES = {"table", "view", "object"}
_KINDS = {*_TABLES, "schema", "owner", "database", "field", "description", "comment", "process", "step", "other"}
_REMARK = re.compile(r"\(.*?\)|\[.*?\]|\n.*\n.*", re.DOTALL)
_ALTERNATIVES = re.compile(r"\w\s*[./+&]\s*\w|\s(?:and|or|и|или)\s", re.IGNORECASE)
_RUSSIAN = re.compile("[а-я]", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_MOST_WORDS = 8


@dataclass(frozen=True)
class Heading:
    role: str = ""  # SOURCE, TARGET or nothing.
    is_sure: bool = False  # The role word has no other meaning: Source, as against From.
    kind: str = "other"  # A meaning from the vocabulary; empty where the heading names none, as in a bare `Source`.
    meanings: frozenset[str] = frozenset()
    unknown_words: int = 0

    @property
    def says_table(self) -> bool:
        return self.kind in _TABLES

    @property
    def may_name_tables(self) -> bool:
        return self.kind in _NAMING

    @property
    def is_relative(self) -> bool:
        """`Depends on` and `Used by` speak of another column's table."""
        return not self.meanings.isdisjoint({"needs", "feeds"})

    @property
    def adds_links(self) -> bool:
        """`Used by` and `Other sources` are no second spelling of the source or the target."""
        return self.is_relative or (bool(self.role) and "one_of" in self.meanings)

    @property
    def is_all_known(self) -> bool:
        """Whether it is only header words, which the name of a table seldom is."""
        return bool(self.meanings) and not self.unknown_words and "number" not in self.meanings

    @property
    def score(self) -> float:
        score = _NAMING.get(self.kind, 0) - self.unknown_words
        score += ("exact" in self.meanings) - ("loose" in self.meanings)
        return score - 2 * (self.says_table and "code" in self.meanings)


@lru_cache(maxsize=16_384)
def heading_of(text: str) -> Heading:
    plain = _REMARK.sub(" ", text)
    words = meanings_of(plain) if len(plain) < 100 and len(text) < 1000 else ["unknown"] * (_MOST_WORDS + 1)
    if len(words) > _MOST_WORDS:
        return Heading(unknown_words=len(words))
    remark = " ".join(_REMARK.findall(text))
    remarked = meanings_of(remark) if remark else []
    kind = _kind(words, plain) or ("" if len(remarked) > 3 else _kind(remarked, remark))
    unknown = words.count("unknown")
    role, is_sure = _role(words) or _role(remarked[:2]) or ("", False)
    if not role and "lookup" in words and kind in _TABLES:
        role, is_sure = SOURCE, True
    if unknown and kind not in _TABLES and role and (not is_sure or " " not in plain.strip()):
        role = ""  # `Valid from`; or `src_orders`, which is a name.
    return Heading(role, is_sure, kind, frozenset(words or remarked), unknown)


def is_title(text: str) -> bool:
    """Whether a cell is only header words. Most names have a digit, which spares the work."""
    return not _DIGIT.search(text) and heading_of(text).is_all_known


def _role(words: list[str]) -> tuple[str, bool] | None:
    for roles in _ROLES:
        if found := {roles[word] for word in words if word in roles}:
            # Both at once make a title: Source to Target Mapping.
            return (found.pop(), roles is _ROLES[0]) if len(found) == 1 else ("", False)
    return None


def _kind(words: list[str], text: str) -> str:
    """The kind of the head noun: the last in `Source Table Type`, and the first in `Тип таблицы источника`."""
    kinds = [word for word in words if word in _KINDS]
    if not kinds:
        return "code" if "code" in words else "name" if "name" in words else ""
    tables = [kind for kind in kinds if kind in _TABLES]
    if tables and set(kinds) <= {*_TABLES, "schema", "database", "process", "other"} and _ALTERNATIVES.search(text):
        return max(tables, key=_NAMING.__getitem__)  # `Schema.Table`, `Table / Query`.
    if _RUSSIAN.search(text) or ("place" in words and words.index(kinds[0]) < words.index("place")):
        return kinds[0]
    # `Source Table Steward`: an unknown word after the noun is the head noun itself.
    last = max(number for number, word in enumerate(words) if word in _KINDS)
    return "other" if "unknown" in words[last:] and "place" not in words and kinds[-1] in _TABLES else kinds[-1]
