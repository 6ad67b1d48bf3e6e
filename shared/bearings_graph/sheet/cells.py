"""The names in one cell."""

import re
from typing import NamedTuple

from bearings.names import tidy
from bearings.wording import shortened
from bearings_tables.model import Row
from bearings_tables.writing import unguarded


class Entry(NamedTuple):
    names: tuple[str, ...] = ()
    problem: str = ""  # What the cell holds, if that could not be read.
    is_prose: bool = False
    is_placeholder: bool = False  # Keeps NOTHING and BLANK unequal, as keys of a cache.


BLANK = Entry()
NOTHING = Entry(is_placeholder=True)  # `-` or `N/A`: as BLANK, but never filled down.
DITTO = Entry(problem="a ditto mark with nothing above it")

_PLAIN = re.compile(r"(?=[^\d_]*(?:\d|_[^\W_]))[\w/][\w./$#]*")
_INVISIBLE = re.compile("[\x00-\x08\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_NOTHING = re.compile(
    r"[-‐‑–—―−_.+=/*]+|[(<\[]?(?:[-–—]|n[/\\.]?a\.?|none|null|nil|nan|blank|empty"
    r"|not (?:applicable|available|mapped|used|required)"
    r"|no (?:source|dependenc(?:y|ies)|mapping)|нет|н[/\\.][дап]\.?|нет (?:источника|данных)|отсутствует|пусто|немає"
    r"|не (?:применимо|используется|требуется))[)>\]]?(?: \(.*\)| [-–—] .*)?|\\n|\[\]|\{\}",
    re.IGNORECASE,
)
_DITTO = re.compile(r"[\"”〃↑]|''|-+ ?(?://|\"|«|») ?-+|-do-|ditto|(?:same )?as above|то же|см\.? выше", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"\?+|tb[dca]|to ?do|e\.g\. .+|например .+|unknown|same(?: as \w+)?|(?:multiple|various)(?: \w+){0,3}|etc\.?|…"
    r"|see .+|см\. .+|уточнить|уточняется|неизвестно|<[^<>]+>|(?:derived|calculated|computed) from .+|error:.*",
    re.IGNORECASE,
)
# An error, or a code that Excel has taken for a large number or a date.
_ERROR = re.compile(r"#(?:N/A|Н/Д|[A-ZА-Я/0]+[!?])|Err:\d+|\d[.,]\d+E\+\d\d|\d{4}-\d\d-\d\d")
_NO_TABLE = re.compile(
    r"[(<\[]?(?:(?:(?:system|auto|etl)[ -]?)?(?:derived|calculated|computed|generated|hard[ -]?coded?|constant)"
    r"(?: (?:value|field|column|key|(?:in|by) \w+))?|(?:default|static|fixed) value|surrogate key|auto[ -]?increment"
    r"|sysdate|current_(?:date|timestamp)|\w+\(\)|константа|хардкод|генерируется|вычисляется"
    r"|(?:not|не) \w+(?: \w+)?|no (?:direct )?(?:source|target|mapping|equivalent)(?: \w+)?|new (?:field|column)"
    r"|default|literal|dropped|unmapped|out of scope|новое поле|по умолчанию"
    r"|(?:вычисляемое|расч[её]тное|техническое) поле)[)>\]]?(?: \(.*\)| [-–—] .*)?",
    re.IGNORECASE,
)
_SQL_START = (
    "select|from|where|case when|(left |right |inner |full |outer |cross )*join|group by|order by|insert into"
    "|create table|create view"
)
_PROSE = re.compile(
    rf"^({_SQL_START}|{_SQL_START.upper()}|Select .* [Ff]rom) "
    r"|^(#|--|//|/\*|\*+) "  # A comment.
    r"|\S ?(=|<>|->|→) ?\S"  # A condition, or a link of its own.
    r"|\w:( |$)|^(?i:source|target)[ ](?i:table)$"  # A label.
    r"|^\S+ \S+ .*[^\W\d]{4}[.!?]$"  # A sentence.
)
_WRAPPED_LIST = re.compile(r"\[(\s*['\"][^\[\]]*|[^\[\]]*,[^\[\]]*)\]|\{([^{}]*)\}")
_PART = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^,;|，；、\r\n\v\u2028])+")
_BULLET = re.compile(r"^(?:[-*–]\s+|[•·]\s*|\d{1,2}[.)]\s+|(?:and|и)\s+)")
_QUOTED = re.compile(r"""(["'`])([^"'`]+)\1|=?"(\d+)\"""")
_JOINER = re.compile(r" (?:\+|&|/|and|и|(?:(?:left|right|inner|full|outer) )*join|union(?: all)?) ", re.IGNORECASE)
_CODE = re.compile(r"(?=\S*$).*[_./\d].*")
_ONE_CASE = re.compile(r"[A-Z]{3,}|[a-z]{3,}")
_WHOLE_NUMBER = re.compile(r"\d{2,}\.0")  # As pandas writes a column of codes that has a gap.
_MOST_WORDS = 9


def entry_of(text: str) -> Entry:
    if len(text) < 100 and _PLAIN.fullmatch(text):  # Most cells, so they go first.
        return Entry((text[:-2] if _WHOLE_NUMBER.fullmatch(text) else text,))
    text = _INVISIBLE.sub("", text).strip()
    line = tidy(text)
    if not line:
        return BLANK
    if (name := unguarded(line)) != line:
        return NOTHING if _NOTHING.fullmatch(name) else Entry((name,))
    if _DITTO.fullmatch(line):
        return DITTO
    if wrapped := _WRAPPED_LIST.fullmatch(text):
        text = wrapped[1] or wrapped[2] or ""
    parts = [_BULLET.sub("", tidy(part)) for part in _PART.findall(text)]
    if any(part.count(" ") >= _MOST_WORDS or len(part) > 500 or _PROSE.search(_unremarked(part)) for part in parts):
        return Entry(problem=f'text that is not a name, "{shortened(line, 60)}"', is_prose=True)
    names = [_unquoted(name) for part in parts for name in _unjoined(part) if name and not _NOTHING.fullmatch(name)]
    unknown = [name for name in names if _is_no_name(name)]
    known = tuple(dict.fromkeys(name for name in names if name not in unknown))
    return Entry(known, f'"{shortened(unknown[0], 60)}" in place of a name' if unknown else "") if names else NOTHING


def texts_of(row: Row) -> list[str]:
    """The filled cells of a row, a merged range counting once."""
    return list(dict.fromkeys(filter(None, map(tidy, row))))


def is_code(text: str) -> bool:
    """`stg_orders` or `0MATERIAL`, as against words."""
    return _CODE.fullmatch(text) is not None


def means_no_table(name: str) -> bool:
    """`Derived`, `GETDATE()`, `Not migrated`: what people write for a column that has no source, or no target."""
    return _NO_TABLE.fullmatch(name) is not None


def _is_no_name(text: str) -> bool:
    return bool(_UNKNOWN.fullmatch(text) or _ERROR.fullmatch(text)) and not means_no_table(text)


def _unremarked(part: str) -> str:
    """Without what is in brackets. A formula's text stays a name, as it is in a list that we exported."""
    return "" if part.startswith("=") else re.sub(r"(?<= )\([^()]*\)", "", part)


def _unjoined(part: str) -> list[str]:
    """`stg_a + stg_b` is two names, and `Profit and Loss` is one."""
    pieces = _JOINER.split(part)
    bare = [_unremarked(piece).strip() for piece in pieces]
    is_sure = " + " in part or " join " in part.lower()
    is_list = all(" " not in piece and (is_sure or is_code(piece) or _ONE_CASE.fullmatch(piece)) for piece in bare)
    return pieces if is_list else [part]


def _unquoted(name: str) -> str:
    quoted = _QUOTED.fullmatch(name)
    return tidy(quoted[2] or quoted[3]) or name if quoted else name
