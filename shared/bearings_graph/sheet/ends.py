"""Picks the source and the target among a header's columns, or says why it cannot."""

import re
from collections.abc import Sequence
from itertools import groupby

from bearings.names import key_of
from bearings_graph.sheet.cells import is_code
from bearings_graph.sheet.header import Column, Header, Label, best
from bearings_graph.sheet.titles import SOURCE, TARGET, layer_of, title_of
from bearings_tables import cell_at

Stage = Sequence[Column | Label]  # The sources, one layer between, or the targets.
_SERIES_MARKS = {"number", "one_of", "lookup"}
_SERIES_WORDS = _SERIES_MARKS | {"filler", "product"}  # All that the titles of one series may differ in.
_TICKS = re.compile(r"(?:(?:[ynxдх+✓✔v-]|\d\d?)(?:[,;] ?|$))+")
_BACKWARD = re.compile(r"depends?(?:[ _]?on)?|reads?[ _]?from|derived[ _]?from|uses|requires|зависит(?: от)?")
_OPPOSITES = ({"upstream", "downstream"}, {"reads", "writes"}, {"read", "write"}, {"input", "output"})


class Ambiguous(Exception):
    """A header can be read in more than one way."""

    def __init__(self, header: Header, reason: str) -> None:
        super().__init__(reason)
        self.header = header


def choose_stages(header: Header) -> list[Stage]:
    """From the sources to the targets; nothing, if this is no header of links."""
    sources, targets = likeliest(header.columns, SOURCE), likeliest(header.columns, TARGET)
    stages = _layers(header, sources, targets)
    if not stages:
        stages = _from_both_ends(header) if sources and targets else _from_one_end(header) or _from_no_end(header)
    if stages:
        _check(header, stages)
    return stages


def likeliest(columns: Sequence[Column], role: str) -> list[Column]:
    """The best column for one end, or those that tie, or a series; and any tables that are joined or looked up."""
    found = [column for column in columns if column.title.role == role and column.may_name_tables]
    lookups = [column for column in found if column.title.has("lookup") and column.title.says_table]
    others = [column for column in found if column not in lookups]
    others = [column for column in others if column.title.is_sure] or others
    top = best(others)
    series = [column for column in others if column.title.meanings ^ top[0].title.meanings <= _SERIES_WORDS]
    return (series if _is_series(series) and set(top) <= set(series) else top) + lookups


def columns_of(stages: Sequence[Stage]) -> list[Column]:
    return [end for stage in stages for end in stage if isinstance(end, Column)]


def direction_in_doubt(header: Header, ends: Sequence[Column]) -> str:
    """Why another column puts the direction in doubt, as in a graph tool's `source, relation, target`."""
    has_from = any(end.text.lower().startswith("from") for end in ends)
    is_relative = any(end.title.is_relative for end in ends)
    for column in header.columns:
        if has_from and re.search("fk|foreign|constraint|cardinality", column.text.lower()):
            return f"{column} speaks of foreign keys, which point against the flow of data"
        if column in ends or column.title.role:
            continue
        if pair := next((pair for pair in _OPPOSITES if pair <= column.names), None):
            return f"{column} has both {' and '.join(sorted(pair))}, so some rows may run the other way"
        if not is_relative and (verb := next(filter(_BACKWARD.fullmatch, column.values), "")):
            return f'{column} says "{verb}", so data may flow either way'
    return ""


def _is_series(columns: Sequence[Column]) -> bool:
    """`Source 1, Source 2`, or `T-src-main, T-src-join`: all of them hold sources."""
    return len(columns) > 1 and sum(not column.title.has(*_SERIES_MARKS) for column in columns) < 2


def _layers(header: Header, sources: list[Column], targets: list[Column]) -> list[Stage]:
    """`Source, Staging, Mart`, or bands that each have a `Table`. They must stand in order, or in its reverse."""
    spare = [column for column in header.columns if _is_layer(column, may_be_last=not targets)]
    layers = [best(run) for _, run in groupby(spare, lambda column: column.band or column.layer)]
    groups = sorted(filter(None, (sources, *layers, targets)), key=lambda group: group[0].index)
    # A source and one layer are a plain pair, and `Depends on` speaks of one table, wherever that stands.
    if len(groups) < (3 if sources or targets else 2) or any(group[0].title.has("needs") for group in groups):
        return []
    has_both_ends = groups[0] in (sources, targets) and groups[-1] in (sources, targets)

    def is_in_order(order: list[list[Column]]) -> bool:
        ranks = [first.layer for first, *_ in order if first.layer is not None and not first.title.role]
        is_rising = has_both_ends or ranks == sorted(set(ranks))
        return is_rising and sources in ([], order[0]) and targets in ([], order[-1])

    orders = list(filter(is_in_order, (groups, groups[::-1])))
    if has_both_ends and any(len(layer) > 1 for layer in layers):
        raise Ambiguous(header, "several columns could be one layer between the source and the target")
    return list(orders[0]) if len(orders) == 1 and all(len(group) == 1 for group in groups) else []


def _is_layer(column: Column, *, may_be_last: bool) -> bool:
    title = column.title
    if title.role or title.unknown_words > 1 or title.kind == "code":
        return False
    if title.kind == "phase":  # A bare `Stage` is more often a wave of the project.
        return column.mostly(lambda name: is_code(name) and layer_of(name) is not None)
    has_place = column.layer is not None or (column.band and title.says_table)
    if not (has_place and column.names and column.may_name_tables):
        return False
    # Under a bare `STG` there may be how far that work has come, and under `Mart` a line of business.
    return title.kind == "table" or (title.says_table and may_be_last) or column.mostly(is_code)


def _from_both_ends(header: Header) -> list[Stage]:
    columns = header.columns
    sources, targets = likeliest(columns, SOURCE), likeliest(columns, TARGET)
    # `Parent table, Child table` may stand beside a sure word, such as a Source that is a system.
    parents, children = (likeliest([c for c in columns if not c.title.is_sure], role) for role in (SOURCE, TARGET))
    if parents and children and (sources == parents or targets == children):
        sources, targets = parents, children
    elif parents and children and parents[0].score >= sources[0].score and children[0].score >= targets[0].score:
        raise Ambiguous(header, "two pairs of columns could be the links")
    source, target = sources[0], targets[0]
    plain = (c for c in _subjects(columns) if c.title.says_table and c.values and not c.title.unknown_words)
    middle = next((column for column in plain if column.values not in (source.values, target.values)), None)
    if not middle:
        return [sources, targets]
    has_sources, has_targets = (bool(middle.names & end.names) for end in (source, target))
    if (has_sources and has_targets) or (source.title.is_relative and target.title.is_relative):
        return [sources, [middle], targets]  # `Table, Upstream, Downstream`.
    if source.title.is_relative and has_sources:
        return [sources, [middle]]  # `Object, Depends on, Target table`: the target is only a new name.
    is_clear = source.title.says_table and target.title.says_table
    if not is_clear and not source.names & target.names and (has_sources or middle.title.kind in {"table", "view"}):
        raise Ambiguous(header, f"the tables may be in {middle}")  # A bare Source beside it may be a system.
    return [sources, targets]


def _from_one_end(header: Header) -> list[Stage]:
    """`Table, Depends on`; or a Source Table column in a form that is about one target."""
    columns = header.columns
    # Beside `Depends on`, a Source or a Source File is where the row came from.
    is_listed = any(column.title.is_relative for column in columns)
    candidates = [c for c in columns if not is_listed or c.title.is_relative or c.title.kind == "table"]
    known = likeliest(candidates, SOURCE) or likeliest(candidates, TARGET)
    if not known or (known[0].title.kind == "code" and not is_listed):
        return []
    end, role = known[0], known[0].title.role
    subjects = _subjects_of(columns, end)
    label = header.labels.get(TARGET if role == SOURCE else SOURCE) or header.labels.get("")
    others: Stage = [label] if label and not any(column.title.says_table for column in subjects) else subjects
    if others is subjects and subjects and re.search("depend[ae]nt|зависим", key_of(end.text)) and not is_listed:
        raise Ambiguous(header, f"people use {end} for either end of a link")
    return [] if not others else [known, others] if role == SOURCE else [others, known]


def _from_no_end(header: Header) -> list[Stage]:
    """A form whose labels name both tables; or `view_name, table_name`, as a catalogue lists what views read."""
    source, target = header.labels.get(SOURCE), header.labels.get(TARGET) or header.labels.get("")
    if source and target and sum(column.title.kind == "field" for column in header.columns) > 1:
        return [[source], [target]]
    plain = [column for column in _subjects(header.columns) if not column.title.unknown_words]
    views, tables = ([column for column in plain if column.title.kind == kind] for kind in ("view", "table"))
    return [tables, views] if len(views) == len(tables) == 1 and "view" in key_of(views[0].text) else []


def _subjects(columns: Sequence[Column]) -> list[Column]:
    """The likeliest columns of names that have no role: `Table` beats `Staging table`, but `Mart table` does not."""
    titled = [c for c in columns if not c.title.role and c.title.kind and c.may_name_tables]
    tables = [column for column in titled if column.title.kind == "table" and column.title.unknown_words < 3]
    top = best(column for column in titled if not column.title.unknown_words or column in tables)
    is_plain = all(column.title.meanings <= {"table", "name", "exact"} for column in top)
    return tables if not is_plain and len(tables) > 1 else top


def _subjects_of(columns: Sequence[Column], end: Column) -> list[Column]:
    """The columns that the rows could be about, given the one end that has a role."""
    if any(" " in value and title_of(value).role not in ("", end.title.role) for value in end.values[:5]):
        return []  # A form or a legend, with `Target table` under `Source table`.
    spare = [c for c in columns if not c.title.role and (c.may_name_tables or c.title.kind in {"process", "task"})]
    # `Depends on` names the tables, or the jobs or ids, that another column has in other rows.
    sharing = [column for column in spare if column.names & end.names and column.values != end.values]
    subjects = _subjects(columns)
    if tables := [column for column in subjects if column.title.says_table]:
        return [column for column in tables if column in sharing] or (end.title.is_relative and best(sharing)) or tables
    if any(column.title.kind == "field" for column in columns):
        return []
    if sharing or not (end.title.is_relative or (end.title.is_sure and end.title.has("name"))):
        return best(sharing)
    return subjects or (spare if len(columns) == 2 and end.title.is_relative else [])


def _check(header: Header, stages: Sequence[Stage]) -> None:
    """Hold the choice against the other columns, and against the cells."""
    ends = columns_of(stages)
    for role, stage in ((SOURCE, stages[0]), (TARGET, stages[-1])):
        if len(stage) > 1 and not _is_series(columns_of([stage])):
            raise Ambiguous(header, f"several columns could be the {role}")
    if len(ends) < 2:
        return
    under = ends[0].sample[0] if ends[0].sample else ()
    is_continued = all(not header.at(end.index + 1).text and cell_at(under, end.index + 1) for end in ends)
    if is_continued or all(len(stage) > 1 for stage in stages):
        raise Ambiguous(header, "each end has several columns")
    # Upstream may be a count, Source a tick, and `Depends on` the numbers of other rows.
    named = (c for c in header.columns if (c in ends or c.title.says_table) and c.names and not c.mostly(str.isdigit))
    for end in ends if any(min(map(len, column.names)) > 2 for column in named) else ():
        is_plain = end.title.says_table or (len(header.columns) == 2 and not end.title.is_relative)
        if not is_plain and end.names and len(end.values) > 1 and all(map(_TICKS.fullmatch, end.values)):
            raise Ambiguous(header, f"{end} holds ticks, counts or row numbers, and not names")
    # Source Table and Target Table are plain enough to be read, with a notice.
    if not all(end.title.role and end.title.says_table for end in ends) and (why := direction_in_doubt(header, ends)):
        raise Ambiguous(header, why)
