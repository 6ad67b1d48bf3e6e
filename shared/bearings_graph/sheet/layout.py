"""A table's layout: its ends, with the columns that go with each. It is printed as the YAML that would pin it."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import yaml

from bearings.errors import UserError
from bearings.settings.lineage import End, LineageSource
from bearings.wording import listed
from bearings_graph.sheet.ends import Stage, columns_of
from bearings_graph.sheet.header import Column, Header, Label
from bearings_graph.sheet.titles import SOURCE, TABLES, TARGET
from bearings_tables import Sheet, cell_at
from bearings_tables.vocabulary import NOUNS, words_of


@dataclass
class Table:
    """Reading needs only the layout and the header that it refers to. The rest is how they were found."""

    header: Header
    layout: LineageSource
    stages: Sequence[Stage]

    def update(self, **keys: object) -> None:
        self.layout = self.layout.model_copy(update=keys)

    @property
    def sheet(self) -> Sheet:
        return self.header.sheet

    @property
    def ends(self) -> list[Column]:
        return columns_of(self.stages)

    @property
    def labels(self) -> list[Label]:
        return [end for stage in self.stages for end in stage if isinstance(end, Label)]

    @property
    def rows(self) -> range:
        """Its rows of data, from 0."""
        start = self.layout.first_row - 1 if self.layout.first_row else self.header.rows.stop
        return range(start, min(self.layout.last_row or len(self.sheet.rows), len(self.sheet.rows)))

    @property
    def heading_rows(self) -> list[int]:
        """Its header, and the labels that name its tables."""
        return [*self.header.rows, *(number for label in self.labels for number in label.rows)]

    def index(self, setting: str) -> int:
        if len(found := self.header.find(setting)) == 1:
            return found[0].index
        raise UserError(
            f"{self.sheet.place} has {'more than one' if found else 'no'} column '{setting}'. In bearings.yaml, "
            f"give the letter of one of these: {listed(list(map(str, self.header.columns)), 30)}."
        )

    def cells(self, setting: str) -> list[str]:
        """A text for each row; all blank if the layout has no such column."""
        if not setting:
            return [""] * len(self.rows)
        index, rows = self.index(setting), self.sheet.rows[self.rows.start : self.rows.stop]
        return [row[index] if index < len(row) else "" for row in rows]


def table_of(header: Header, stages: Sequence[Stage], settings: LineageSource) -> Table:
    """Complete the settings. An end that they give in full stays as it is."""
    source, *layers, target = _ends_of(header, stages)
    table = Table(header, settings, stages)
    table.update(sheet=header.sheet.name, header_row=header.rows.stop if header.rows else None)
    table.update(process=settings.process or _process_of(header, table.ends))
    for key, ends in {"source": source, "via": [end for (end,) in layers], "target": target}.items():
        pairs = zip(getattr(settings, key) or ends, ends, strict=True)
        table.update(**{key: tuple(given if isinstance(given, End) else found for given, found in pairs)})
    return table


def yaml_of(layout: LineageSource) -> list[str]:
    """The lines of its entry under `lineage`."""
    keys = layout.model_dump(exclude_defaults=True, exclude={"path"})
    return [f"  - path: {_flow(layout.path.as_posix())}", *(f"    {key}: {_flow(keys[key])}" for key in keys)]


def _flow(value: object) -> str:
    values = value if isinstance(value, tuple) else (value,)
    text = yaml.safe_dump(values, default_flow_style=True, allow_unicode=True, sort_keys=False, width=sys.maxsize)
    return text.strip() if len(values) > 1 else text.strip()[1:-1]


def _ends_of(header: Header, stages: Sequence[Stage]) -> list[list[str | End]]:
    """Each stage as settings. Schemas are joined only if every stage has its own."""
    owned = _columns_by_stage(header, stages)
    has_schemas = all(any(map(_holds_schemas, columns)) for columns in owned)
    of_tables = [column for column in header.columns if _describes_tables(column, header.maps_columns)]

    def end_of(end: Column | Label, columns: list[Column]) -> str | End:
        def pick(test: Callable[[Column], object]) -> str:
            found = max(filter(test, columns), key=lambda column: _affinity(end, column), default=None)
            return header.setting_for(found) if found else ""

        is_lookup = isinstance(end, Column) and end.title.has("lookup")
        keys = {"name": end.name} if isinstance(end, Label) else {"table": header.setting_for(end)}
        keys["table_schema"] = pick(_holds_schemas) if has_schemas and isinstance(end, Column) else ""
        keys["table_description"] = pick(lambda column: column in of_tables)
        own = keys["table"] if isinstance(end, Column) and end.is_dotted else ""
        if field := own or pick(lambda column: _holds_fields(column) and column.title.has("lookup") == is_lookup):
            keys |= {"column": field, "type": pick(_holds_types), "key": pick(_holds_keys)}
            keys["description"] = pick(lambda c: c.title.kind == "description" and c not in of_tables)
            keys["rule"] = pick(_holds_rules) if columns is not owned[0] else ""
        is_bare = [key for key in keys if keys[key]] == ["table"]
        return keys["table"] if is_bare else End.model_validate(keys)

    return [[end_of(end, columns) for end in stage] for stage, columns in zip(stages, owned, strict=True)]


def _process_of(header: Header, ends: Sequence[Column]) -> str:
    def names_processes(column: Column) -> bool:
        if column.title.kind in {"task", "mapping"}:  # With a row for each column, a Transformation is a formula.
            return (not header.maps_columns or column.title.has("name")) and not column.mostly(lambda t: len(t) > 60)
        return column.title.kind == "process" or (column.text.upper() == "ETL" and not header.maps_columns)

    found = [c for c in header.columns if names_processes(c) and c.values and c not in ends]
    found.sort(key=lambda c: (c.title.kind != "process", c.title.unknown_words, c.title.has("code")))
    return header.setting_for(found[0]) if found else ""


def _columns_by_stage(header: Header, stages: Sequence[Stage]) -> list[list[Column]]:
    """A filled column goes with the stage of its role, band or layer; one with none, with the stage to its left."""
    ends, last = columns_of(stages), len(stages) - 1
    stage_of: dict[object, int] = {SOURCE: 0, TARGET: last}
    stage_of |= {_group(end): number for number, stage in enumerate(stages) for end in columns_of([stage])}
    with_fields = {stage_of.get(_group(column)) for column in header.columns if _holds_fields(column)}
    descriptions = [c for c in header.columns if c.title.kind == "description" and _group(c) is None]
    owned: list[list[Column]] = [[] for _ in stages]
    current = last
    for column in header.columns:
        stage = stage_of.get(_group(column))
        is_targets = descriptions == [column] or (_holds_fields(column) and current in with_fields)
        if _holds_rules(column) and last == 1:
            stage = last
        elif stage is not None:
            current = stage
        elif column.title.kind == "field":
            stage = current = last if is_targets else current
        if column.values and column not in ends:
            owned[stage if stage is not None else last if is_targets else current].append(column)
    return owned


def _group(column: Column) -> str | int | None:
    return column.title.role or column.band or ("view" if column.title.has("view") else column.layer)


def _affinity(end: Column | Label, column: Column) -> tuple[float, ...]:
    """Of two columns of one kind, the plainer; then the one that shares more words with the end, and the nearer."""
    if isinstance(end, Label):
        return (column.title.score, len(column.values))
    shared = set(words_of(end.full_text).split()) & set(words_of(column.full_text).split())
    place = end.index + (-0.5 if column.title.kind == "schema" else 0.5)
    return (column.title.role == end.title.role, column.title.score, len(shared), -abs(place - column.index))


def _holds_schemas(column: Column) -> bool:
    if column.title.kind != "owner":
        return column.title.kind == "schema"
    cells = [column.text, *(cell_at(row, column.index) for row in column.sample[:50])]
    return all(cell == cell.upper() and " " not in cell for cell in cells)  # Oracle calls a schema its owner.


def _describes_tables(column: Column, maps_columns: bool) -> bool:
    title = column.title
    if title.has(*NOUNS.keys() - {*TABLES, "description", "comment"}):
        return False
    if title.kind in {"description", "comment"}:  # With a row for each column, a plain Description is the column's.
        return title.has(*TABLES) or (title.kind == "description" and not maps_columns)
    # The name in words that stands beside a code.
    return bool(title.role) and title.may_name_tables and title.has("name") and column.holds_phrases


def _is_plain(column: Column, *nouns: str) -> bool:
    """Whether its title is of the first kind, and says no more than whose it is: not `Key Column` or `Join Type`."""
    title = column.title
    others = NOUNS.keys() - {*nouns, *TABLES, "phase"}
    is_known = title.unknown_words <= (column.layer is not None)
    return title.kind == nouns[0] and is_known and not title.has("code", *others)


def _holds_fields(column: Column) -> bool:
    return _is_plain(column, "field", "system", "database")


def _holds_types(column: Column) -> bool:
    return _is_plain(column, "type", "field", "sql") and not column.title.has("lookup", *TABLES)


def _holds_keys(column: Column) -> bool:
    is_bare = column.title.kind == "code" and re.search(r"\b(?:keys?|ключ)\b", words_of(column.text))
    return (column.title.has("pk") or bool(is_bare)) and column.mostly(lambda text: len(text) < 15)


def _holds_rules(column: Column) -> bool:
    title = column.title
    is_rule = title.kind in {"rule", "sql", "mapping"} or (title.kind == "description" and title.has("rule", "mapping"))
    return is_rule and not title.has("name", "code")
