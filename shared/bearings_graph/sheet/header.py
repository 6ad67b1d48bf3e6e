"""A table's header: its columns, the band that groups them, and the labels above it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import groupby, islice, takewhile, zip_longest
from typing import NamedTuple

from bearings.names import key_of, tidy
from bearings.settings.lineage import LineageSource
from bearings.wording import shortened
from bearings_graph.sheet.cells import entry_of, is_code, texts_of, unremarked
from bearings_graph.sheet.titles import SOURCE, TARGET, Title, is_sure_title, layer_of, title_of
from bearings_tables import Sheet, cell_at, column_letter
from bearings_tables.model import Row, position_of
from bearings_tables.vocabulary import meanings_of

_LABEL_ROWS = 30  # How far above its header a label may stand.
_SAMPLE_ROWS = 5000
_MOST_LABEL_CELLS = 6  # In a wider row, only the first cell may be a label.
_DATA_TYPE = re.compile(r"n?(?:var)?char2?\b.*|(?:big|small)?int(?:eger)?|(?:decimal|numeric|number) ?\(.*")
_NOT_A_NAME = re.compile(
    rf"\d{{4}}-\d\d-\d\d\S*|\d\d?[./]\d\d?[./]\d{{2,4}}|[\d.,]+ ?%|yes|no|true|false|да|нет|{_DATA_TYPE.pattern}"
    r"|.*[/\\].*\.(?:sql|py)|\w+\.(?:sql|py|dtsx|ipynb)"  # A Source File that is the script which states the link.
)
_KEY_FIELD = re.compile(r"(?:^|[_.])id$")
_NUMBER = re.compile(r"[\d .,]+")
_STOCK_SHEET_NAME = re.compile(
    r"(?:sheet|лист|аркуш|tabelle|hoja|feuil|planilha)\d*|.*(?:s2t|sttm|map|мапп?инг|lineage|template|шаблон| ).*", re.I
)


@dataclass(eq=False)
class Column:
    index: int
    text: str
    title: Title
    sample: Sequence[Row]  # The first rows under the header.
    band: str = ""
    is_dotted: bool = False  # Its cells name a table and a column at once: `orders.id`.

    def __str__(self) -> str:
        return f'{column_letter(self.index)} "{shortened(self.full_text, 60)}"'.removesuffix(' ""')

    @property
    def full_text(self) -> str:
        return f"{self.band} / {self.text}" if self.band else self.text

    @cached_property
    def layer(self) -> int | None:
        return layer_of(self.full_text)

    @cached_property
    def values(self) -> list[str]:
        """The keys of its first filled cells."""
        cells = filter(None, (cell_at(row, self.index) for row in self.sample))
        return list(islice(filter(None, map(key_of, cells)), 200))

    @cached_property
    def names(self) -> set[str]:
        return {name.strip(" []{}'\"") for value in self.values for name in re.split("[,;]", value)} - {"", "-", "n/a"}

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(map(bool, map(test, self.values))) > len(self.values)

    @cached_property
    def holds_phrases(self) -> bool:
        return 2 * sum(" " in name for name in self.names) > len(self.names)

    @cached_property
    def may_name_tables(self) -> bool:
        if not self.title.may_name_tables or self.mostly(_NOT_A_NAME.fullmatch):
            return False
        is_vague = self.title.unknown_words and not self.title.says_table
        return not (is_vague and (self.holds_phrases or self.mostly(_NUMBER.fullmatch)))

    @cached_property
    def score(self) -> float:
        return self.title.score - 1.5 * (not self.values or self.holds_phrases or self.mostly(_NUMBER.fullmatch))


class Label(NamedTuple):
    """A name that is given once for all the rows, as in `Target table: ORDERS`."""

    name: str
    rows: tuple[int, ...] = ()  # Empty, if it is the sheet's name.
    says_table: bool = False


@dataclass
class Header:
    sheet: Sheet
    rows: range  # From 0. The last has the titles, and the first may be a band. Empty for a table with no header.
    columns: list[Column] = field(default_factory=list)
    labels: dict[str, Label] = field(default_factory=dict)  # By role. A plain `Table: ORDERS` has the empty role.
    beside: Sequence[Column] = ()  # Those of other tables in the same row.

    @property
    def is_form(self) -> bool:
        """Whether it is labels with values: `Source table:, ORDERS`, or `Source, SAP, Target, PG` above a header."""
        texts = [column.text for column in self.columns]
        if labels_in(texts, 0) and (len(texts) < 3 or any(":" in text for text in texts)):
            return True
        values = [self.at(column.index + 1) for column in self.columns if column.title.role]
        if not values or any(not value.text or value.title.kind or value.title.role for value in values):
            return False
        below = (title_of(text) for row in values[0].sample[:5] for text in row)
        return any(t.is_all_known and (t.kind == "field" or (t.role and t.says_table)) for t in below)

    @property
    def maps_columns(self) -> bool:
        return any(column.title.kind == "field" or column.is_dotted for column in self.columns)

    def find(self, setting: str) -> list[Column]:
        """The columns that a setting means: by title, else by band, else by letter."""
        key = key_of(setting)
        found = [c for c in (*self.columns, *self.beside) if key in (key_of(c.text), key_of(c.full_text))]
        found = found or best(column for column in self.columns if key_of(column.band) == key)
        if found or not re.fullmatch(r"\$?[A-Za-z]{1,3}", setting):
            return found
        column = self.at(position_of(setting.lstrip("$"))[1])
        return [column] if column.text or column.values else []

    def at(self, index: int) -> Column:
        untitled = Column(index, "", Title(kind=""), self.sheet.rows[self.rows.stop : self.rows.stop + _SAMPLE_ROWS])
        return next((column for column in (*self.columns, *self.beside) if column.index == index), untitled)

    def setting_for(self, column: Column) -> str:
        """A title outlasts a move of its column, so the letter comes last."""
        letter = column_letter(column.index)
        texts = [text for text in (column.full_text, letter) if 0 < len(text) <= 60]
        return next((text for text in texts if [c.index for c in self.find(text)] == [column.index]), f"${letter}")


def best(columns: Iterable[Column]) -> list[Column]:
    """Those with the top score. A title merged across columns, or a column that is given twice, counts once."""
    distinct = {tuple(c.values) or c.text: c for c in sorted(columns, key=lambda c: (c.score, -c.index))}.values()
    top = max((column.score for column in distinct), default=0)
    return sorted((column for column in distinct if column.score == top), key=lambda column: column.index)


def filled_rows(sheet: Sheet) -> list[int]:
    """The first rows that hold anything: a header is among them."""
    return list(islice((number for number, row in enumerate(sheet.rows) if any(row)), 200))


def possible_headers(sheet: Sheet, settings: LineageSource, keys: Collection[str] = ()) -> Iterator[Header]:
    """The row that the settings name; else each row that has a header word, or a text with one of these keys."""
    if settings.header_row:
        yield from [header_from(sheet, settings.header_row - 1)] if settings.header_row <= len(sheet.rows) else []
        return
    is_title = cache(lambda text: (title := title_of(text)).role or title.says_table or title.kind == "field")
    for place, number in enumerate(filled_rows(sheet)):
        if settings.first_row and number + 1 >= settings.first_row:
            return
        texts = texts_of(sheet.rows[number])
        least = 1 if place < 10 else len(texts) / 8  # Further down, a stray header word is likely a value.
        if any(key_of(text) in keys for text in texts) or sum(map(bool, map(is_title, texts))) >= least:
            yield header_from(sheet, number)


def header_from(sheet: Sheet, number: int, floor: int = 0) -> Header:
    """The header that has its band or its titles in this row."""
    lower = next((n for n, row in enumerate(sheet.rows[number + 1 : number + 3], number + 1) if any(row)), None)
    return header_at(sheet, lower if lower and _is_band(sheet.rows[number], sheet.rows[lower]) else number, floor)


def header_at(sheet: Sheet, number: int, floor: int = 0) -> Header:
    """The header that has its titles in this row. Its band and labels may stand as high as the row `floor`."""
    rows = sheet.rows
    above = next((n for n in (number - 1, number - 2) if n >= floor and any(rows[n])), number)
    top = above if above < number and _is_band(rows[above], rows[number]) else number
    band, sample = rows[top] if top < number else (), _sample(rows[number + 1 : number + 1 + _SAMPLE_ROWS])
    texts = [own.strip() or upper.strip() for own, upper in zip_longest(rows[number], band, fillvalue="")]
    columns = [Column(index, tidy(text), title_of(text), sample) for index, text in enumerate(texts) if text]
    _share_roles(columns, band)
    labels = _labels_above(rows, range(max(floor, top - _LABEL_ROWS), number))
    _mark_fields(columns, labels)
    if not labels.keys() & {"", TARGET} and _names_the_target(tidy(sheet.name), columns):
        labels[TARGET] = Label(tidy(sheet.name))
    return Header(sheet, range(top, number + 1), columns, labels)


def labels_in(row: Row, number: int) -> dict[str, Label]:
    """`Target table: ORDERS`, in one cell or two. A list of sources may run on to the right."""
    cells = list(dict.fromkeys(filter(None, map(str.strip, row))))
    labels: dict[str, Label] = {}
    for index, cell in enumerate(cells if len(cells) <= _MOST_LABEL_CELLS else cells[:1]):
        text, colon, own = cell.partition(":")
        value, *rest = [own.strip()] if own.strip() else cells[index + 1 :] or [""]
        title, value = title_of(re.sub(r"(?<=\w) \d$", "", text)), unremarked(value)  # Sources may be numbered.
        is_label = title.is_all_known and (title.says_table or (title.role and not title.kind and is_code(value)))
        if is_label and value and (colon or not _is_title_beside(value, cell)):
            more = takewhile(_is_technical, rest) if title.role == SOURCE else ()
            names = [*(entry_of(value).names or [tidy(value)]), *more]
            _add_label(labels, title.role, Label(", ".join(names), (number,), title.says_table))
    return labels


def _sample(rows: Sequence[Row]) -> Sequence[Row]:
    """What stands under a later header says nothing of this one's columns."""
    after_gaps = (n for n in range(2, len(rows)) if any(rows[n]) and not any(rows[n - 1]))
    return rows[: next((n for n in after_gaps if sum(map(is_sure_title, texts_of(rows[n]))) > 1), None)]


def _is_title_beside(text: str, cell: str) -> bool:
    """Whether the text after a cell is the next title of a header, and not its value."""
    title = title_of(text)
    if title.role or (title.is_all_known and (is_code(cell) or not is_code(text))):
        return True
    return title.says_table and " " in text and not all(map(_is_technical, text.split()))


def _is_technical(name: str) -> bool:
    return is_code(name) or (name.isupper() and " " not in name and not title_of(name).is_all_known)


def _add_label(labels: dict[str, Label], role: str, label: Label) -> None:
    """Sources add up. Otherwise the later one wins, unless only the earlier says that it is a table."""
    old = labels.get(role)
    if old and role == SOURCE and old.says_table == label.says_table:
        labels[role] = Label(f"{old.name}, {label.name}", old.rows + label.rows, old.says_table)
    elif not old or label.says_table or not old.says_table:
        labels[role] = label


def _is_band(upper: Row, lower: Row) -> bool:
    """Whether a row groups the titles under it: `Source` over `Table, Column`, or a layer over each `Table`."""
    groups = [(text, span) for text, span in _groups(upper, len(lower)) if not text.endswith(":")]
    if not groups or (len(groups) == 1 and groups[0][1].start == 0):
        return False
    titles = {index: title_of(cell) for index, cell in enumerate(lower) if cell.strip()}
    known = [title for title in titles.values() if title.kind and title.is_all_known]
    if len(known) < 2 or 3 * len(known) <= len(titles):
        return False
    tables = [key_of(lower[index]) for index, title in titles.items() if title.says_table and title.is_all_known]
    if sum(any(tables.count(key_of(cell_at(lower, n))) > 1 for n in span) for _, span in groups) > 1:
        return True
    has_side = any(title_of(text).role and sum(index in span for index in titles) > 1 for text, span in groups)
    return has_side and any(title.says_table or title.kind in {"name", "field"} for title in known)


def _groups(band: Row, width: int) -> list[tuple[str, range]]:
    """Each text of a row with the columns that it stands over: it is merged, or blank cells follow it."""
    filled = ((index, tidy(cell)) for index, cell in enumerate(band) if cell.strip())
    starts = [next(run) for _, run in groupby(filled, lambda pair: pair[1])]
    ends = [index for index, _ in starts[1:]] + [max(width, len(band))]
    return [(text, range(start, end)) for (start, text), end in zip(starts, ends, strict=False)]


def _share_roles(columns: list[Column], band: Row) -> None:
    """A column takes the role of its band; or, in `Source system, Table, Target system, Table`, of one to its left."""
    groups = _groups(band, columns[-1].index + 1) if columns else []
    above = {column: text for column in columns for text, span in groups if column.index in span}
    sides = [text for text, _ in groups if title_of(text).role]
    roleless = sorted((column for column in columns if not column.title.role), key=lambda c: key_of(c.text))
    for twins in (list(run) for _, run in groupby(roleless, lambda c: key_of(c.text))):
        # A band's text may stand in the middle of its group.
        if len(twins) == len(sides) > 1 and all(above.get(twin, sides[0]) in sides for twin in twins):
            above.update(zip(twins, sides, strict=True))
        elif len(twins) == 2 and not band:
            left = [[c for c in columns if c.index < twin.index and c.title.role][-1:] for twin in twins]
            if len({column.title.role for found in left for column in found}) == 2:
                for twin, (column,) in zip(twins, left, strict=True):
                    twin.title = replace(twin.title, role=column.title.role, is_sure=column.title.is_sure)
    for column, text in above.items():
        upper, own = title_of(text), column.title
        if own.role or text == column.text:
            continue
        column.band = text
        if upper.has("lookup"):
            column.title = title_of(f"{text} {column.text}")
        elif upper.role:
            kind = upper.kind if own.kind in {"", "name"} and upper.kind in {"field", "table"} else own.kind
            kind = "other" if own.unknown_words and not own.kind else kind
            column.title = replace(own, role=upper.role, is_sure=upper.is_sure, kind=kind)


def _labels_above(rows: Sequence[Row], numbers: range) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for number in numbers:
        found, texts, sources = labels_in(rows[number], number), texts_of(rows[number]), labels.get(SOURCE)
        is_indented = texts and not cell_at(rows[number], 0) and all(map(_is_technical, texts))
        if is_indented and sources and number - 1 in sources.rows:  # The list of sources runs on down.
            found = found or {SOURCE: Label(", ".join(texts), (number,), sources.says_table)}
        for role, label in found.items():
            _add_label(labels, role, label)
    return labels


def _mark_fields(columns: list[Column], labels: dict[str, Label]) -> None:
    """In a grid that maps columns, a bare `Source` or `Target` may hold columns, or `table.column`, and not tables."""
    fields = [column for column in columns if column.title.kind == "field"]
    field_roles = {column.title.role for column in fields}
    bare = [c for c in columns if c.title.role and c.title.kind in {"", "name"} and not c.title.is_relative]
    bare = [column for column in bare if column.title.role not in field_roles]
    if not any(_holds_fields(column, bare, columns, labels.get(column.title.role)) for column in bare):
        bare = []
    named = {"", *labels, *(column.title.role for column in columns if column.title.says_table)}
    for column in (*bare, *fields):
        is_dotted = 2 * sum("." in name for name in column.names) > len(column.names)
        may_have_tables = column in bare or "table" in meanings_of(column.text)
        column.is_dotted = is_dotted and may_have_tables and column.title.role not in named
        column.title = replace(column.title, kind="table" if column.is_dotted else "field")
    target = labels.get(TARGET) or labels.get("")
    if target and target.says_table and field_roles - {SOURCE}:  # Then a Name or a Key is that of the column.
        for column in (c for c in columns if c.title.role == TARGET and c.title.kind in {"name", "code"}):
            column.title = replace(column.title, kind="other")


def _holds_fields(column: Column, bare: Sequence[Column], columns: Sequence[Column], label: Label | None) -> bool:
    names, kinds = column.names, {other.title.kind for other in columns}
    tables = [other for other in columns if other.title.says_table]
    has_types = any(other.mostly(_DATA_TYPE.fullmatch) for other in columns if other not in bare)
    has_keys = all(10 * sum(bool(_KEY_FIELD.search(name)) for name in c.names) > len(c.names) for c in bare)
    is_named_above = label and key_of(label.name) not in names
    if label and is_named_above and (label.says_table or has_types or has_keys or kinds & {"field", "rule"}):
        return True
    if (has_types or has_keys) and not tables and "field" not in kinds:
        return True
    fields = [other for other in columns if other.title.kind == "field" and (other.title.role or len(bare) == 1)]
    repeats_fields = 3 * sum(name.rpartition(".")[2] in other.names for name in names for other in fields) > len(names)
    # A grid of columns seldom has a new target in each row, or a new source in each of many.
    ends = [c for c in columns if c not in bare and (c in tables or (c.title.role and c.title.may_name_tables))]
    least = max(2 if column.title.role == TARGET else 4, 0.8 * len(column.values), *(len(c.names) for c in ends))
    return repeats_fields or (bool(fields) and len(names) > least)


def _names_the_target(name: str, columns: Sequence[Column]) -> bool:
    """Whether a sheet lists sources, and has a name like a table's."""
    fields = {column.title.role for column in columns if column.title.kind == "field"}
    is_name = name and not _STOCK_SHEET_NAME.fullmatch(name) and not title_of(name).is_all_known
    has_sources = any(column.title.role == SOURCE for column in columns)
    return bool(is_name) and has_sources and (TARGET in fields or {"", SOURCE} <= fields or is_code(name))
