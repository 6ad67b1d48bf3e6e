"""A header row as columns: what each is called, with the band above it, and what it holds."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice

from bearings.names import key_of, tidy
from bearings.wording import shortened
from bearings_graph.sheet.headings import Heading, heading_of
from bearings_tables import cell_at, column_letter
from bearings_tables.model import Row

DATA_TYPE = re.compile(r"n?(?:var)?char2?\b.*|(?:big|small)?int(?:eger)?|(?:decimal|numeric|number) ?\(.*")
_NOT_A_NAME = re.compile(
    r"\d{4}-\d\d-\d\d\S*|\d\d?[./]\d\d?[./]\d{2,4}|[\d ]+[.,](?!0$)\d+|[\d.,]+ ?%|yes|no|true|false|да|нет"
    rf"|{DATA_TYPE.pattern}"
    r"|.*[/\\].*\.(?:sql|py)|\w+\.(?:sql|py|dtsx|ipynb)"  # A Source File that is the script which states the link.
)
_SAMPLED_ROWS, _SAMPLED_VALUES = 5000, 200


@dataclass(eq=False)
class Column:
    index: int
    title: str
    heading: Heading
    rows: Sequence[Row]  # The whole sheet.
    start: int  # The first row under the header.
    band: str = ""

    def __str__(self) -> str:
        title = shortened(f"{self.band} / {self.title}" if self.band else self.title, 60)
        return f'{self.letter} "{title}"' if title else self.letter

    @property
    def letter(self) -> str:
        return column_letter(self.index)

    @property
    def _sample(self) -> Sequence[Row]:
        return self.rows[self.start : self.start + _SAMPLED_ROWS]

    @cached_property
    def values(self) -> list[str]:
        """The keys of its first filled cells."""
        cells = (cell_at(row, self.index) for row in self._sample)
        return list(islice(filter(None, map(key_of, filter(None, cells))), _SAMPLED_VALUES))

    @cached_property
    def names(self) -> set[str]:
        return {name for value in set(self.values) for name in _names_in(value)}

    def refers_to(self, other: "Column") -> bool:
        """Whether it names tables that the other column has in other rows, as `Depends on` does."""
        shared = self.names & other.names
        pairs = ((cell_at(row, self.index), cell_at(row, other.index)) for row in (self._sample if shared else ()))
        copies = {key_of(own) for own, theirs in pairs if own and key_of(own) == key_of(theirs)}
        return len(shared) > 2 * len(copies)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(map(bool, map(test, self.values))) > len(self.values)

    @cached_property
    def holds_phrases(self) -> bool:
        return 2 * sum(" " in name for name in self.names) > len(self.names)

    @property
    def may_name_tables(self) -> bool:
        if not self.heading.may_name_tables or self.mostly(_NOT_A_NAME.fullmatch):
            return False
        is_doubtful = self.heading.unknown_words and not self.heading.says_table
        return not (is_doubtful and (self.holds_phrases or self.mostly(str.isdigit)))

    @cached_property
    def score(self) -> float:
        is_unlikely = not self.values or self.holds_phrases or self.mostly(str.isdigit)
        return self.heading.score - 1.5 * is_unlikely


def _names_in(value: str) -> set[str]:
    return {name.strip(" []{}'\"") for name in re.split("[,;]", value)} - {"", "-", "n/a"}


def best(columns: Sequence[Column]) -> list[Column]:
    """Those with the top score. A header merged across columns, or a column that is given twice, counts once."""
    top = max((column.score for column in columns), default=0)
    found = [column for column in columns if column.score == top]
    return [c for n, c in enumerate(found) if not any(_is_copy(c, earlier) for earlier in found[:n])]


def _is_copy(column: Column, other: Column) -> bool:
    return column.values == other.values and (bool(column.values) or column.title == other.title)


def columns_at(rows: Sequence[Row], number: int, band_number: int | None = None) -> list[Column]:
    """The titled columns of a header row. `band_number` is a row above it that puts them into groups."""
    band = rows[band_number] if band_number is not None else ()
    columns = []
    for index in range(max(len(rows[number]), len(band))):
        text = cell_at(rows[number], index).strip() or cell_at(band, index).strip()
        if text:
            columns.append(Column(index, tidy(text), heading_of(text), rows, number + 1))
    if band:
        _apply_band(columns, band)
    else:
        _apply_roles_to_the_left(columns)
    return columns


def band_groups(row: Row) -> list[tuple[str, range]]:
    """Each text of a row with the columns that it stands over: it is merged, or blank cells follow it."""
    texts, text = [], ""
    for cell in row:
        text = cell.strip() or text
        texts.append(text)
    groups = [(text, [index for index, _ in run]) for text, run in groupby(enumerate(texts), lambda pair: pair[1])]
    return [(text, range(indexes[0], indexes[-1] + 1)) for text, indexes in groups if text]


def _apply_band(columns: list[Column], band: Row) -> None:
    groups = band_groups(band)
    bands = {column: text for column in columns for text, span in groups if span.start <= column.index}
    sides = [text for text, _ in groups if heading_of(text).role]
    for twins in _twins(columns):
        if len(twins) == len(sides):  # A band's text may stand in the middle of its group.
            bands.update(zip(twins, sides, strict=True))
    for column, text in bands.items():
        above, own = heading_of(text), column.heading
        if not own.role and tidy(text) != column.title:
            column.band = tidy(text)
            if "lookup" in above.meanings:
                column.heading = heading_of(f"{text} {column.title}")
        if above.role and not own.role:
            kind = above.kind if own.kind in {"", "name"} and above.kind in {"field", "table"} else own.kind
            kind = "other" if own.unknown_words and not own.kind else kind
            column.heading = replace(own, role=above.role, is_sure=above.is_sure, kind=kind)


def _apply_roles_to_the_left(columns: list[Column]) -> None:
    """`Source system, Table, Target system, Table`."""
    for twins in _twins(columns):
        leaders = [[c for c in columns if c.index < twin.index and c.heading.role][-1:] for twin in twins]
        if len({leader.heading.role for found in leaders for leader in found}) == len(twins) == 2:
            for twin, (leader,) in zip(twins, leaders, strict=True):
                twin.heading = replace(twin.heading, role=leader.heading.role, is_sure=leader.heading.is_sure)


def _twins(columns: list[Column]) -> list[list[Column]]:
    """Columns that share a title and have no role of their own."""
    by_title = defaultdict(list)
    for column in columns:
        if not column.heading.role:
            by_title[key_of(column.title)].append(column)
    return [twins for twins in by_title.values() if len(twins) > 1]
