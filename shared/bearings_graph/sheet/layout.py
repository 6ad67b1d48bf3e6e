"""Which columns of a table hold what."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bearings_graph.sheet.columns import Column

PROCESS_KINDS = ("process", "step")


class Ambiguous(Exception):
    """Two readings are about as likely. The candidates for each end come best first."""

    def __init__(self, reason: str, sources: Sequence[Column], targets: Sequence[Column]) -> None:
        super().__init__(reason)
        self.sources, self.targets = sources, targets


@dataclass(frozen=True)
class Label:
    """One name for every row, from a cell such as `Target table: ORDERS` or from the sheet's name."""

    name: str
    origin: str

    def __str__(self) -> str:
        return f"{self.name} ({self.origin})"


End = Column | Label
Pair = tuple[End, End]


@dataclass(frozen=True)
class Side:
    names: End
    schema: Column | None = None
    description: Column | None = None
    container: Column | None = None  # A database or schema column that is not joined to the names.

    def __str__(self) -> str:
        return f"{self.names} with schema {self.schema}" if self.schema else str(self.names)


@dataclass(frozen=True)
class Layout:
    columns: Sequence[Column]
    flows: Sequence[tuple[Side, Side]]  # Source and target; a row may state several.
    process: Column | None
    is_firm: bool  # False where the headers might mean something other than lineage.
    has_stages: bool = False  # Each flow starts where the one before ends, and a row may skip a stage.

    @property
    def sides(self) -> list[Side]:
        return [side for flow in self.flows for side in flow]

    @cached_property
    def name_columns(self) -> list[Column]:
        return list(dict.fromkeys(side.names for side in self.sides if isinstance(side.names, Column)))

    @property
    def has_labels(self) -> bool:
        return any(isinstance(side.names, Label) for side in self.sides)

    def may_end(self, flow: tuple[Side, Side]) -> bool:
        """Whether a source with no target is in order: a later stage takes it, or it has nothing under Downstream."""
        if self.has_stages:
            return flow is not self.flows[-1]
        return any(flow[0].names is target.names for _, target in self.flows)

    @cached_property
    def passed_over(self) -> list[Column]:
        """Filled columns that name tables too."""
        used = {*self.name_columns, *(side.description for side in self.sides)}
        spare = [c for c in self.columns if c not in used and (c.heading.says_table or c.heading.adds_links)]
        return [column for column in spare if column.names and column.may_name_tables]

    def __str__(self) -> str:
        parts = [f"source {source} -> target {target}" for source, target in self.flows]
        parts += dict.fromkeys(f"description {side.description}" for side in self.sides if side.description)
        return "; ".join([*parts, f"process {self.process}"] if self.process else parts)


def layout_of(columns: Sequence[Column], pairs: Sequence[Pair], *, is_firm: bool) -> Layout:
    """Add the columns that go with the names: schemas, descriptions and the process."""
    taken = {end for pair in pairs for end in pair}
    spare = [column for column in columns if column not in taken]
    has_fields = any(column.heading.kind == "field" for column in columns)
    flows = [_sides(pair, spare, has_fields) for pair in pairs]
    return Layout(columns, flows, _process(spare, has_fields), is_firm)


def _sides(pair: Pair, spare: list[Column], has_fields: bool) -> tuple[Side, Side]:
    source, target = pair
    schemas = [_companion(end, [c for c in spare if c.heading.kind == "schema"]) for end in pair]
    if not any(schemas):  # Oracle calls a schema its owner.
        schemas = [_companion(end, list(filter(_holds_oracle_owners, spare))) for end in pair]
    is_joined = all(schemas) and schemas[0] is not schemas[1]
    kinds = {"database"} if is_joined else {"database", "schema"}
    homes = [c for c in spare if c.heading.kind in kinds or "dataset" in c.title.lower()]  # BigQuery's schema.
    containers = [_companion(end, homes) for end in pair]
    descriptions = _descriptions(pair, spare, has_fields)
    return (
        Side(source, schemas[0] if is_joined else None, descriptions[0], containers[0]),
        Side(target, schemas[1] if is_joined else None, descriptions[1], containers[1]),
    )


def _companion(end: End, candidates: list[Column]) -> Column | None:
    """The filled candidate on the same side that shares most words with the names' header, and then the nearest."""
    if not isinstance(end, Column):
        return None
    own = end.heading
    return max(
        (column for column in candidates if column.heading.role == own.role and column.values),
        key=lambda c: (len(c.heading.meanings & own.meanings), -abs(end.index - 0.5 - c.index)),
        default=None,
    )


def _holds_oracle_owners(column: Column) -> bool:
    if column.heading.kind != "owner" or not column.values:
        return False
    cells = [row[column.index] for row in column.rows[column.start : column.start + 50] if column.index < len(row)]
    return column.title.isupper() and all(cell == cell.upper() and " " not in cell for cell in cells)


def _descriptions(pair: Pair, spare: list[Column], has_fields: bool) -> tuple[Column | None, Column | None]:
    candidates = [column for column in spare if _describes_tables(column, has_fields)]
    source, target = (_companion(end, [c for c in candidates if c.heading.role]) for end in pair)
    neutral = [column for column in candidates if not column.heading.role and column.values]
    ends = [end for end in pair if isinstance(end, Column)]
    if len(neutral) == len(ends) == 2:  # `Source, Description, Target, Description`.
        first, second = sorted(ends, key=lambda end: end.index)
        if first.index < neutral[0].index < second.index < neutral[1].index:
            return (neutral[0], neutral[1]) if first is pair[0] else (neutral[1], neutral[0])
    shared = neutral[0] if neutral else None
    # In `Table, Used by, Description` the row is about its source.
    if isinstance(pair[0], Column) and not pair[0].heading.role:
        return source or shared, target
    return source, target or shared


def _describes_tables(column: Column, has_fields: bool) -> bool:
    heading = column.heading
    of_a_table = not heading.meanings.isdisjoint({"table", "view", "object"})
    if not heading.meanings.isdisjoint({"field", "database", "other", *PROCESS_KINDS}):
        return False
    if heading.kind == "description":
        return of_a_table or not has_fields  # With a row per column, a plain Description is the column's.
    if heading.kind == "comment":
        return of_a_table
    # The name in words that stands beside a code.
    return heading.may_name_tables and "name" in heading.meanings and column.holds_phrases


def _process(spare: list[Column], has_fields: bool) -> Column | None:
    def names_a_process(column: Column) -> bool:
        heading = column.heading
        if heading.kind == "step":  # With a row per column, a Transformation is a formula.
            return (not has_fields or "name" in heading.meanings) and not column.mostly(lambda text: len(text) > 60)
        return heading.kind == "process" or (column.title.upper() == "ETL" and not has_fields)

    return min(
        (column for column in spare if names_a_process(column) and column.values),
        key=lambda c: (c.heading.kind == "step", c.heading.unknown_words, "code" in c.heading.meanings),
        default=None,
    )
