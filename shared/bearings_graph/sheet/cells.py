"""The names in a cell. What is no name is a problem to report, and a name in double quotes is taken as it is."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bearings.names import key_of, tidy
from bearings.wording import shortened
from bearings_tables.model import Row
from bearings_tables.writing import unguarded


class Entry(NamedTuple):
    names: tuple[str, ...] = ()
    problem: str = ""  # What the cell holds, if that could not be read.
    warning: str = ""  # How it was read, if a person should check that.
    is_placeholder: bool = False


BLANK = Entry()
NOTHING = Entry(is_placeholder=True)  # `-` or `N/A`: as BLANK, but never filled down.
DITTO = Entry(problem="a ditto mark with nothing above it")
PROSE = "text that is not a name"

_PLAIN = re.compile(r"(?!\d+\.0$)(?=[^\d_]*+(?:\d|_[^\W_]))(?:/[\w./$#]{1,99}+|\w[\w.$#]{0,99}+)")
_INVISIBLE = re.compile("[\x00-\x08\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_ESCAPED_SPACE = re.compile("_x000[9AD]_", re.IGNORECASE)  # Excel's code for a line break, which scripts pass on.
_NOTHING = re.compile(
    r"[-‐‑–—―−_.+=/*]+|\\n|\[\]|\{\}|[(<\[](?:blank|empty|derived|calculated|generated|constant|default|пусто)[)>\]]"
    r"|[(<\[]?(?:[-–—]|n[/\\.]?a\.?|none|null|nan|нет(?: источника| данных)?|н[/\\.][дап]\.?"
    r"|not (?:applicable|available|mapped|used|required|migrated|in source)|не \w+(?:имо|ется|ится)"
    r"|no (?:direct )?(?:source|target|mapping|equivalent|dependenc(?:y|ies))(?: \w+)?|отсутствует|немає"
    r"|hard[ -]?coded?(?: value)?|(?:system|auto|etl)[ -]?(?:derived|calculated|generated|increment)(?: key)?"
    r"|(?:derived|calculated|computed|generated|constant|default|static|fixed|new) (?:value|field|column|key)"
    r"|(?:derived|calculated|computed|generated) (?:in|by) \w+|surrogate key|sysdate|current_(?:date|timestamp)|\w+\(\)"
    r"|out of scope|хардкод|генерируется|вычисляется|по умолчанию|(?:новое|вычисляемое|расч[её]тное|техническое) поле"
    r")[)>\]]?(?: \(.*\)| [-–—] .*)?",
    re.IGNORECASE,
)
# People write these for a column that has no source, but a table may be called so too.
_NOTHING_OR_NAME = re.compile(
    r"(?:blank|empty|nil|default|derived|calculated|computed|generated|constant|literal|dropped|unmapped|system"
    r"|etl|sequence|пусто|константа|(?:not|не) \w+(?: \w+)?)(?: \(.*\)| [-–—] .*)?",
    re.IGNORECASE,
)
_DITTO = re.compile(r"[\"”〃↑]|''|-+ ?(?://|\"|«|») ?-+|-do-|ditto|(?:same )?as above|то же|см\.? выше", re.IGNORECASE)
_NO_NAME = re.compile(
    r"(?i:\?+|tb[dca]|to ?do|e\.g\. .+|например .+|unknown|same(?: as \w+)?|(?:multiple|various)(?: \w+){0,3}|etc\.?|…"
    r"|see .+|см\. .+|уточнить|уточняется|неизвестно|<[^<>]+>|(?:derived|calculated|computed) from .+|error:.*)"
    # An error, or a code that Excel has taken for a large number or a date.
    r"|#(?:N/A|Н/Д|[A-ZА-Я/0]+[!?])|Err:\d+|\d[.,]\d+E\+\d\d|\d{4}-\d\d-\d\d"
)
_SQL = (
    "select|from|where|case when|(left |right |inner |full |outer |cross )*join|group by|order by|insert into"
    "|create table|create view"
)
_PROSE = re.compile(
    rf"^({_SQL}|{_SQL.upper()}|Select .* [Ff]rom) "
    r"|^(#|--|//|/\*|\*+) "  # A comment.
    r"|\S ?(=|<>|->|→) ?\S"  # A condition, or a link of its own.
    r"|\w:( |$)|^(?i:(source|target) table|\w+ed (by|on|at)|last (updated?|modified))$"  # A label.
    r"|^\(\w+ \w[\w ]*\)$|^(?i:page|стр\.|страница) \d+( (of|из) \d+)?$"  # A remark, a count of rows, or a page.
    r"|^\S+ \S+ .*[^\W\d]{4}[.!?]$|^(\S+ ){9}|^.{500}"  # A sentence.
)
_LITERAL = re.compile(r'"((?:[^"]|"")+)"')
_WRAPPED_LIST = re.compile(r"\[(\s*['\"][^\[\]]*|[^\[\]]*,[^\[\]]*)\]|\{([^{}]*)\}")
_PART = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^,;|，；、\r\n\v\u2028])+")
_BULLET = re.compile(r"^(?:[-*–]\s+|[•·]\s*|\d{1,2}[.)]\s+|(?:and|и)\s+)")
# In quotes, or a code as pandas writes it in a column that has a gap.
_WRAPPED_NAME = re.compile(r"""^(?:(["'`])\s*([^"'`]*[^"'`\s])\s*\1|="(\d+)"|(\d\d+)\.0)$""")
_JOINER = re.compile(r" (?:\+|&|/|and|и|(?:(?:left|right|inner|full|outer) )*join|union(?: all)?) ", re.IGNORECASE)
_REMARKED = re.compile(r"(\S+?)( ?\([^()]*\)| [-–—] .+| (?:as|AS) \w+| [a-z])")
_ODD = re.compile(r" \(| [-+&/] |[_.]\w* |\?.* | .*\?| [a-z]\w?$| (?:as|AS) |^\w+(?:/\w+)+$")
_FIELD = re.compile(r"""[\w/#$@"\[`](?:[\w/#$.%"\[\]`-]| (?![-/]))*(?<! )(?: \([\w %]+\))?""")


def entries_in(columns: Sequence[Sequence[str]], *, maps_columns: bool) -> dict[str, Entry]:
    """Each text of a table's columns of names. The names that stand plainly there help to read the other cells."""
    texts = set().union(*columns)
    entries = {text: Entry((text,)) for text in filter(_PLAIN.fullmatch, texts) if "_x000" not in text}
    others = {text: entry_of(text) for text in texts - entries.keys()}
    entries |= others
    unclear = {text: entry for text, entry in others.items() if entry.names and not _LITERAL.fullmatch(tidy(text))}
    known = {key_of(name) for entry in entries.values() for name in entry.names} if unclear else set()
    for text, entry in unclear.items():
        entries[text] = _in_context(entry, known)
        if _NOTHING_OR_NAME.fullmatch(word := tidy(text)) and sum(text in column for column in columns) < 2:
            doubt = Entry(problem=f'"{word}", which may mean no table. Write - for none, or put a name in quotes')
            entries[text] = Entry(warning=f'"{word}" was taken to mean no table') if maps_columns else doubt
    if changed := {text for text, entry in unclear.items() if entries[text].names not in (entry.names, ())}:
        # `dim_a (SAP)` is not the `dim_a` that it loads.
        for row in (set(row) for row in zip(*columns, strict=True) if not changed.isdisjoint(row)):
            if len({entries[text].names for text in row if text}) < len(row - {""}):
                entries |= {text: _in_context(unclear[text], ()) for text in row & changed}
    return entries


def entry_of(text: str) -> Entry:
    if literal := _LITERAL.fullmatch(tidy(text)):
        return Entry((name,)) if (name := tidy(literal[1].replace('""', '"'))) else BLANK
    text = unguarded(_INVISIBLE.sub("", _ESCAPED_SPACE.sub("\n", text)).strip())
    if not text or _DITTO.fullmatch(tidy(text)):
        return DITTO if text else BLANK
    if wrapped := _WRAPPED_LIST.fullmatch(text):
        text = wrapped[1] or wrapped[2] or ""
    parts = [_BULLET.sub("", tidy(part)) for part in _PART.findall(text)]
    if any(_PROSE.search(_unbracketed(part)) for part in parts):
        return Entry(problem=f'{PROSE}, "{shortened(text, 60)}"')
    pieces = (piece for part in parts for piece in _unjoined(part) if piece and not _NOTHING.fullmatch(piece))
    names = [_WRAPPED_NAME.sub(r"\2\3\4", piece) for piece in pieces]
    problem = next((f'"{shortened(name, 60)}" in place of a name' for name in names if _NO_NAME.fullmatch(name)), "")
    return Entry(tuple(dict.fromkeys(n for n in names if not _NO_NAME.fullmatch(n))), problem) if names else NOTHING


def fields_of(text: str) -> Entry:
    """The columns that a cell names. Anything else, such as an expression, is its problem."""
    entry = entry_of(text)
    if _LITERAL.fullmatch(tidy(text)) or entry in (BLANK, NOTHING):
        return entry
    is_list = not entry.problem and all(map(_FIELD.fullmatch, entry.names)) and "'" not in unguarded(text)
    return entry if is_list and not _NOTHING_OR_NAME.fullmatch(tidy(text)) else Entry(problem=tidy(text))


def tables_in(text: str) -> Entry:
    """The tables of a cell such as `orders.id, shops.name`."""
    if (entry := fields_of(text)) in (BLANK, NOTHING):
        return entry
    tables = tuple(dict.fromkeys(name.rpartition(".")[0] for name in entry.names))
    problem = f'"{shortened(text, 60)}" in place of table.column'
    return Entry(problem=problem) if entry.problem or not all(tables) else Entry(tables)


def free_text(cell: str) -> str:
    """A description, a type or a rule."""
    text = unguarded(shortened(_ESCAPED_SPACE.sub(" ", cell), 500))
    return "" if re.fullmatch(r"[-‐‑–—―−]+|n[/\\.]?a\.?|none|nan|нет", text, re.IGNORECASE) else text


def texts_of(row: Row) -> list[str]:
    """The filled cells of a row, a merged range counting once."""
    return list(dict.fromkeys(filter(None, map(tidy, row))))


def unremarked(text: str) -> str:
    """`dm_sales` for `dm_sales (fact)`."""
    remarked = _REMARKED.fullmatch(text)
    return remarked[1] if remarked and is_code(remarked[1]) else text


def is_code(text: str) -> bool:
    """`stg_orders` or `0MATERIAL`, as against words."""
    return " " not in text and re.search(r"[_./\d]", text) is not None


def _in_context(entry: Entry, known: Collection[str]) -> Entry:
    """Drop a remark only from a name that also stands without it: `CRM (orders)` and `CRM (leads)` are two tables."""
    names, problem, warning = [], entry.problem, ""
    for name in entry.names:
        if plain := _known_names(name, known):
            names += plain
            warning = f'"{name}" was read as {" and ".join(plain)}'
        elif re.fullmatch(r"[a-z]{3,}(?: (?:and|&|/) [a-z]{3,})+|[A-Z]{3,}(?: (?:AND|&|/) [A-Z]{3,})+", name):
            problem = f'"{name}", which may be one name or several. Put commas between names, or quotes round one'
        else:
            names.append(name)
            warning = f'"{name}" was read as the name of one table' if _ODD.search(name) else warning
    return Entry(tuple(names), problem, warning)


def _known_names(name: str, known: Collection[str]) -> list[str]:
    if (unquoted := re.sub(r'[\[\]"`]', "", name)) != name and key_of(unquoted) in known:
        return [unquoted]
    joined, spaced = _JOINER.split(name), re.split(" ?/ ?| ", name)
    for parts in (joined, spaced if all(map(is_code, spaced)) else []):
        if len(parts) > 1 and all(key_of(part) in known for part in parts):
            return parts
    remarked = _REMARKED.fullmatch(name)
    # `Sales (EU)` may well be a table beside `Sales`.
    is_known = (
        remarked and key_of(remarked[1]) in known and (is_code(remarked[1]) or remarked[1].isupper() or name[-2] == " ")
    )
    return [remarked[1]] if remarked and is_known else []


def _unbracketed(part: str) -> str:
    """A formula's text stays a name."""
    return "" if part.startswith("=") else re.sub(r"(?<= )\([^()]*\)", "", part)


def _unjoined(part: str) -> list[str]:
    """`stg_a + stg_b` and `VBAK and VBAP` are two names, and `Profit and Loss` is one."""
    pieces = _JOINER.split(part)
    bare = [_unbracketed(piece).strip() for piece in pieces]
    is_sure = " + " in part or " join " in part.lower()
    are_codes = all(is_code(piece) or (piece.isupper() and not part.isupper()) for piece in bare)
    return pieces if (is_sure or are_codes) and not any(" " in piece for piece in bare) else [part]
