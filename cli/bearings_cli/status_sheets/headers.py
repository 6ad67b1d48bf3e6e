"""What a column's header means. People make headers of a few words, so the words are judged, not the whole."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from bearings.names import key_of, searchable, tidy
from bearings_registry.api import PROGRESS_KEYS

Role = Literal["object", "status", "owner", "note", "field", "ignored"]

LEADING = ("object", "status", "owner")
DERIVED = ("wave", "blockers", "verification")
LAST_NOTE = "last_note"
_FIELD_MARK = "field:"
_LONGEST = 100  # Any cell near the top may be judged, a long note too.

_IGNORED = {*DERIVED, "claimed at", "#", "№", "n", "no", "nr", "№ п п", "п п", "№ пп"}
_WORD = re.compile(r"[^\W_]+|[#№]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

# A role's words, the surest first.
_OBJECT = (
    "objects?|объект[аы]?",
    "tables?|таблиц[аы]?",
    "views?|models?|entity|витрин[аы]|модел[ьи]|сущност[ьи]",
    "name|имя|название|наименование",
)
_STATUS = ("status|статус", "state|состояние", "stage|стадия|этап|готовность")
_OWNER = (
    "owners?",
    "assignee|assigned|исполнител[ьи]",
    "responsible|ответственн(ый|ая|ые|ое)|отв|владелец",
    "developer|engineer|разработчик|инженер|who|кто",
)
_NOTE = ("notes?|comments?|remarks?|примечани[ея]|комментари[йи]|коммент|замет(ка|ки)|замечани[ея]",)

# The words that may stand beside a role's own. `Table type` and `Business owner` are other things.
_TARGET = "target|tgt|целев(ая|ой)|приемника?"
_SOURCE = "source|src|исходн(ая|ый|ой)|источника?"
_BESIDE_OBJECT = "|".join(
    [
        *_OBJECT,
        _TARGET,
        _SOURCE,
        "sap|bw|pg|postgres?|postgresql|sql|db|бд|dwh",
        "technical|tech|full|code|id|of|in|техническое|тех|полное|код|в|migration|миграции",
    ]
)
_BESIDE_OWNER = "|".join(
    [*_OWNER, "to|by|for|name|person|current|task|migration|фио|лицо|за|миграцию|перенос|делает|задачи|текущий"]
)
# A status or a note may be of anything, but its date or author is a field.
_ABOUT = "date|time|at|by|author|changed|updated|reason|count|previous|дата|время|автор|причина|предыдущий"


class Header(NamedTuple):
    text: str
    role: Role
    doubt: int = 0  # Of two headers with one role, the one with less doubt has it.

    @property
    def is_marked_field(self) -> bool:
        return self.text.lower().startswith(_FIELD_MARK)

    @property
    def field_name(self) -> str:
        return self.text[len(_FIELD_MARK) :].strip() if self.is_marked_field else self.text


def read_header(cell: str) -> Header:
    text = tidy(cell)
    words = _WORD.findall(searchable(_CAMEL_HUMP.sub(" ", text[:_LONGEST])))
    if key_of(Header(text, "field").field_name) in PROGRESS_KEYS:
        return Header(text, "ignored")
    if Header(text, "field").is_marked_field or key_of(text) == "pg_object":
        return Header(text, "field")
    if not text or " ".join(words) in _IGNORED:
        return Header(text, "ignored")
    is_about = any(re.fullmatch(_ABOUT, word) for word in words)
    roles: list[tuple[Role, tuple[str, ...], bool]] = [
        ("note", _NOTE, not is_about),
        ("status", _STATUS, not is_about),
        ("owner", _OWNER, _all_among(words, _BESIDE_OWNER)),
        ("object", _OBJECT, _all_among(words, _BESIDE_OBJECT)),
    ]
    for role, own_words, is_possible in roles:
        ranks = [rank for rank, pattern in enumerate(own_words) for word in words if re.fullmatch(pattern, word)]
        if ranks and is_possible:
            return Header(text, role, _doubt(min(ranks), words))
    return Header(text, "field")


def field_header(name: str) -> str:
    """The header that is read back as this free field: `jira`, but `field: wave`."""
    header = read_header(name)
    return name if header.role == "field" and not header.is_marked_field else marked_field(name)


def marked_field(name: str) -> str:
    return f"{_FIELD_MARK} {name}"


def _all_among(words: Collection[str], pattern: str) -> bool:
    return all(re.fullmatch(pattern, word) for word in words)


def _doubt(rank: int, words: Collection[str]) -> int:
    """`Table` is surer than `Target table`, then `SAP table`. A source, by any word, is less sure than a table."""
    if any(re.fullmatch(_SOURCE, word) for word in words):
        return 3 * max(rank, 2) + 2
    return 3 * rank + (0 if len(words) == 1 else 1 if any(re.fullmatch(_TARGET, word) for word in words) else 2)
