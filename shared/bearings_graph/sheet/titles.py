"""What one header cell says: which end of a link its column is, and what the column holds."""

import re
from dataclasses import dataclass

from bearings_tables.vocabulary import NOUNS, meanings_of, words_of

SOURCE, TARGET = "source", "target"
_SURE_ROLES = {"source": SOURCE, "needs": SOURCE, "target": TARGET, "feeds": TARGET}
_LIKELY_ROLES = {"maybe_source": SOURCE, "maybe_target": TARGET}
TABLES = {"table": 4, "view": 4, "object": 3, "entity": 3, "asset": 3}
_NAMING = TABLES | {"name": 2, "": 2, "code": 1}  # How well each kind of column names a table.
# In the order of the flow. They are not in the vocabulary, as they are also the commonest words in names of tables.
_LAYERS = (
    r"landing",
    r"raw|bronze|psa|mirror|mrr",
    r"info ?source|инфо ?источник",
    r"staging|stage|stg|стейдж\w*",
    r"silver|ods|a?dso|intermediate|cleansed|curated|refined|промежуточн\w+",
    r"core|dds|e?dwh?|warehouse|ядро|к?хд",
    r"gold|final|presentation|(?:data)?mart|dm|(?:info)?cube|витрин\w*|куб",
    r"(?:multi|composite) ?provider|мультипровайдер",
)
_REMARK = re.compile(r"\(.*?\)|\[.*?\]|\n.*\n.*", re.DOTALL)
_ALTERNATIVES = re.compile(r"\w\s*[./+&]\s*\w|\s(?:and|or|и|или)\s", re.IGNORECASE)
_MOST_WORDS = 8


@dataclass(frozen=True)
class Title:
    role: str = ""  # SOURCE, TARGET or nothing.
    is_sure: bool = False  # The role word has no other meaning: Source, as against From.
    kind: str = "other"  # The meaning of the head noun; empty where there is none, as in a bare `Source`.
    meanings: frozenset[str] = frozenset()
    unknown_words: int = 0

    def has(self, *meanings: str) -> bool:
        return not self.meanings.isdisjoint(meanings)

    @property
    def says_table(self) -> bool:
        return self.kind in TABLES

    @property
    def may_name_tables(self) -> bool:
        return self.kind in _NAMING

    @property
    def is_relative(self) -> bool:
        """`Depends on` and `Used by` speak of another column's table."""
        return self.has("needs", "feeds")

    @property
    def is_all_known(self) -> bool:
        """Whether it is only header words, which the name of a table seldom is."""
        return bool(self.meanings) and not self.unknown_words and not self.has("number")

    @property
    def score(self) -> int:
        score = _NAMING.get(self.kind, 0) - self.unknown_words + self.has("exact") - self.has("loose")
        return score - 2 * (self.says_table and self.has("code"))


def title_of(text: str) -> Title:
    plain = _REMARK.sub(" ", text[:1000])
    words = meanings_of(plain) if len(plain) < 100 else None
    if words is None or len(words) > _MOST_WORDS:
        return Title(unknown_words=_MOST_WORDS)
    remark = " ".join(_REMARK.findall(text[:1000]))
    remarked = meanings_of(remark) if remark else []
    kind = _kind(words, plain) or ("" if len(remarked) > 3 else _kind(remarked, remark))
    unknown = words.count("unknown")
    role, is_sure = _role(words) or _role(remarked[:2]) or ("", False)
    if not role and "lookup" in words and kind in TABLES:
        role, is_sure = SOURCE, True
    if unknown and kind not in TABLES and role and (not is_sure or " " not in plain.strip()):
        role = ""  # `Valid from`; or `src_orders`, which is a name.
    return Title(role, is_sure, kind, frozenset(words or remarked), unknown)


def is_sure_title(text: str) -> bool:
    """`Source Column` or `Staging Table`. A table may be called `origin` or `src_table`, but never so."""
    title = title_of(text)
    is_known = title.is_all_known or (title.unknown_words == 1 and layer_of(text) is not None)
    return " " in text and is_known and bool(title.role or title.says_table or title.kind == "field")


def layer_of(text: str) -> int | None:
    """The place in the flow of the warehouse layer that a text names."""
    words = words_of(text)
    return next((rank for rank, layer in enumerate(_LAYERS) if re.search(rf"\b(?:{layer})\b", words)), None)


def _role(words: list[str]) -> tuple[str, bool] | None:
    for roles in (_SURE_ROLES, _LIKELY_ROLES):
        if found := {roles[word] for word in words if word in roles}:
            # Both at once make a heading: Source to Target Mapping.
            return (found.pop(), roles is _SURE_ROLES) if len(found) == 1 else ("", False)
    return None


def _kind(words: list[str], text: str) -> str:
    """The head noun is the last in `Source Table Type`, and the first in `Тип таблицы источника`."""
    nouns = [word for word in words if word in NOUNS]
    if not nouns:
        return "code" if "code" in words else "name" if "name" in words else ""
    tables = [noun for noun in nouns if noun in TABLES]
    if tables and _ALTERNATIVES.search(text) and set(nouns) <= {*TABLES, "schema", "database", "process", "other"}:
        return max(tables, key=TABLES.__getitem__)  # `Schema.Table`, `Table / Query`.
    if re.search("[а-яА-Я]", text) or "place" in words[words.index(nouns[0]) :]:
        return nouns[0]
    # `Source Table Steward`: an unknown word after the noun is the head noun itself.
    last = max(number for number, word in enumerate(words) if word in NOUNS)
    return "other" if "unknown" in words[last:] and "place" not in words and nouns[-1] in TABLES else nouns[-1]
