"""Picks the source and target among a header's columns, or says that it cannot."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from bearings.names import key_of
from bearings_graph.sheet.checks import check
from bearings_graph.sheet.columns import Column, best
from bearings_graph.sheet.headings import SOURCE, TARGET, heading_of
from bearings_graph.sheet.layout import PROCESS_KINDS, Ambiguous, Label, Layout, Pair, layout_of
from bearings_graph.sheet.stages import stages_in

_SERIES_MARKS = {"number", "one_of", "lookup"}


def choose(columns: Sequence[Column], labels: Mapping[str, Label]) -> Layout | None:
    """`labels` has what stands above the table for an end that no column gives, by its role."""
    layout = _by_headers(columns, labels)
    if layout:
        check(layout)
    return layout


def _by_headers(columns: Sequence[Column], labels: Mapping[str, Label]) -> Layout | None:
    sources, targets = _with_role(columns, SOURCE), _with_role(columns, TARGET)
    if stages := stages_in(columns, _likeliest(sources), _likeliest(targets)):
        return replace(layout_of(columns, list(pairwise(stages)), is_firm=True), has_stages=True)
    neutral = _neutral(columns)
    if sources and targets:
        return _from_both_ends(columns, sources, targets, neutral)
    if found := sources or targets:
        return _from_one_end(columns, found, neutral, labels)
    if SOURCE in labels and TARGET in labels and sum(column.heading.kind == "field" for column in columns) > 1:
        return layout_of(columns, [(labels[SOURCE], labels[TARGET])], is_firm=True)
    return _view_usage(columns, neutral)


def best_for(columns: Sequence[Column], role: str) -> list[Column]:
    """The likeliest columns for one end, when a setting names the other."""
    neutral = [column for column in columns if not column.heading.role and column.heading.says_table]
    return _likeliest(_with_role(columns, role)) or best(neutral)


def _with_role(columns: Sequence[Column], role: str) -> list[Column]:
    return [column for column in columns if column.heading.role == role and column.may_name_tables]


def _neutral(columns: Sequence[Column]) -> list[Column]:
    """The likeliest columns of names that have no role: `Table` beats `Staging table`, but `Mart table` does not."""
    titled = [c for c in columns if not c.heading.role and c.heading.kind and c.may_name_tables]
    tables = [column for column in titled if column.heading.kind == "table" and column.heading.unknown_words < 3]
    top = best([column for column in titled if not column.heading.unknown_words or column in tables])
    is_plain = all(column.heading.meanings <= {"table", "name", "exact"} for column in top)
    return tables if not is_plain and len(tables) > 1 else top


def _likeliest(columns: Sequence[Column]) -> list[Column]:
    """The best column, or those that tie, or a series; and with them any tables that are joined or looked up."""
    lookups = [c for c in columns if "lookup" in c.heading.meanings and c.heading.says_table]
    others = [column for column in columns if column not in lookups]
    candidates = [column for column in others if column.heading.is_sure] or others
    top = best(candidates)
    series = [column for column in candidates if top and _stem(column) == _stem(top[0])]
    return (series if _is_series(series) and set(top) <= set(series) else top) + lookups


def _stem(column: Column) -> frozenset[str]:
    return column.heading.meanings - _SERIES_MARKS - {"filler"}


def _is_series(columns: Sequence[Column]) -> bool:
    """`Source 1, Source 2`, or `T-src-main, T-src-join`: all of them hold sources."""
    return len(columns) > 1 and sum(column.heading.meanings.isdisjoint(_SERIES_MARKS) for column in columns) < 2


def _from_both_ends(
    columns: Sequence[Column], all_sources: list[Column], all_targets: list[Column], neutral: list[Column]
) -> Layout:
    sources, targets = _likeliest(all_sources), _likeliest(all_targets)
    # `Parent table, Child table` may stand beside a sure word, such as a Source that is a system.
    parents, children = (best([c for c in each if not c.heading.is_sure]) for each in (all_sources, all_targets))
    if parents and children and (sources, targets) != (parents, children):
        if sources == parents or targets == children:
            sources, targets = parents, children
        elif parents[0].score >= sources[0].score and children[0].score >= targets[0].score:
            raise Ambiguous("two pairs of columns could be the links", sources + parents, targets + children)
    source, target = sources[0], targets[0]
    own = _without_neighbours(columns)
    plain = (c for c in neutral if c in own and c.heading.says_table and not c.heading.unknown_words and c.values)
    middle = next(plain, None)
    if middle and _is_between(middle, source, target):
        return layout_of(columns, [*_pairs(sources, [middle]), *_pairs([middle], targets)], is_firm=True)
    # `Object, Depends on, Target table`: the chain runs through the objects, and the target is only a new name.
    if source.names.isdisjoint(target.names) and (subjects := _referred_to(own, source)):
        if not source.heading.is_relative:
            raise Ambiguous(f"{source} names the tables of {subjects[0]}", sources, subjects + targets)
        return layout_of(columns, _pairs(sources, subjects), is_firm=True)
    if middle and middle.heading.kind != "object" and not _holds_links(source, target, middle):
        raise Ambiguous(f"the tables may be in {middle}", [*sources, middle], [*targets, middle])
    is_firm = _is_firm(source) and _is_firm(target) and not source.mostly(str.isdigit)
    return layout_of(columns, _pairs(sources, targets), is_firm=is_firm or _both_say_table(source, target))


def _without_neighbours(columns: Sequence[Column]) -> list[Column]:
    """To the right of the links, past a column with no header, stands another table."""
    indexes = {column.index for column in columns}
    gap = max(column.index for column in columns if column.heading.role)
    while gap in indexes:
        gap += 1
    return [column for column in columns if column.index < gap]


def _referred_to(columns: Sequence[Column], end: Column) -> list[Column]:
    return best([c for c in _roleless(columns) if c.heading.kind and end.refers_to(c)])


def _roleless(columns: Sequence[Column]) -> list[Column]:
    return [c for c in columns if not c.heading.role and (c.may_name_tables or c.heading.kind in PROCESS_KINDS)]


def _both_say_table(source: Column, target: Column) -> bool:
    return source.heading.says_table and target.heading.says_table


def _is_firm(column: Column) -> bool:
    heading = column.heading
    return heading.says_table or (heading.is_sure and not heading.unknown_words and heading.kind != "code")


def _is_between(middle: Column, source: Column, target: Column) -> bool:
    """`Table, Upstream, Downstream`: each row gives both neighbours of one table."""
    if middle.values in (source.values, target.values):
        return False
    is_relative = source.heading.is_relative and target.heading.is_relative
    return is_relative or bool(middle.names & source.names and middle.names & target.names)


def _holds_links(source: Column, target: Column, middle: Column) -> bool:
    """Beside a column of tables, a bare Source or Target may well be a system."""
    return (
        _both_say_table(source, target)
        or middle.values in (source.values, target.values)
        or not source.names.isdisjoint(target.names)
    )


def _pairs(sources: list[Column], targets: list[Column]) -> list[Pair]:
    if len(targets) == 1 and (len(sources) == 1 or _is_series(sources)):
        return [(source, targets[0]) for source in sources]
    if len(sources) == 1 and _is_series(targets):
        return [(sources[0], target) for target in targets]
    roles = [column in sources for column in sorted(sources + targets, key=lambda column: column.index)]
    alike = len(set(map(_stem, sources))) == len(set(map(_stem, targets))) == 1
    if alike and roles == roles[:2] * len(sources) and len(sources) == len(targets):
        return list(zip(sources, targets, strict=True))  # Stages of a load, side by side.
    raise Ambiguous(f"several columns could be the {SOURCE if len(sources) > 1 else TARGET}", sources, targets)


def _from_one_end(
    columns: Sequence[Column], candidates: list[Column], neutral: list[Column], labels: Mapping[str, Label]
) -> Layout | None:
    """`Table, Depends on`; or a Source Table column in a sheet that is about one target."""
    # Beside `Depends on`, a Source or a Source File is where the row came from.
    is_listed = any(column.heading.is_relative for column in candidates)
    known = _likeliest([c for c in candidates if not is_listed or c.heading.is_relative or c.heading.kind == "table"])
    heading = known[0].heading
    is_source = heading.role == SOURCE
    is_clear = heading.says_table or heading.is_relative
    if heading.kind == "code" and not heading.is_relative:
        return None
    label = labels.get(TARGET if is_source else SOURCE) or labels.get("")
    others = _subjects(columns, known, neutral)
    if label and not any(column.heading.says_table for column in others):
        pairs: list[Pair] = [(column, label) if is_source else (label, column) for column in known]
        if len(known) > 1 and not _is_series(known):
            raise Ambiguous(f"several columns could be the {heading.role}", known, known)
        return layout_of(columns, pairs, is_firm=is_clear)
    if not others:
        _check_opposed(candidates)
        return None
    sources, targets = (known, others) if is_source else (others, known)
    if re.search("depend[ae]nt|зависим", key_of(known[0].title)) and not heading.is_relative:
        raise Ambiguous(f"people use {known[0]} for either end of a link", sources + targets, targets + sources)
    is_firm = is_clear and heading.is_sure and others[0].heading.says_table
    return layout_of(columns, _pairs(sources, targets), is_firm=is_firm)


def _subjects(columns: Sequence[Column], known: list[Column], neutral: list[Column]) -> list[Column]:
    """The columns that could be what the rows are about, where the header gives them no role."""
    first = known[0]
    if any(heading_of(value).role not in ("", first.heading.role) and " " in value for value in first.values[:5]):
        return []  # A form or a legend, with `Target table` under `Source table`.
    spare = _roleless(columns)
    sharing = [column for column in spare if column.names & first.names and column.values != first.values]
    if tables := [column for column in neutral if column.heading.says_table]:
        return [column for column in tables if column in sharing] or _referred_to(columns, first) or tables
    if any(column.heading.kind == "field" for column in columns):
        return []
    if sharing:
        return best(sharing)
    if first.heading.is_relative or (first.heading.is_sure and "name" in first.heading.meanings):
        return neutral or (spare if len(columns) == 2 and first.heading.is_relative else [])
    return []


def _check_opposed(candidates: list[Column]) -> None:
    """`Parent table, Referenced table`: two words for one end, one of which must mean the other here."""
    tables = [column for column in candidates if column.heading.says_table and not column.heading.unknown_words]
    if len({column.heading.is_sure for column in tables}) > 1:
        raise Ambiguous(f"two columns read as the {tables[0].heading.role}", tables, tables[::-1])


def _view_usage(columns: Sequence[Column], neutral: list[Column]) -> Layout | None:
    """`view_name, table_name`, as a database's catalogue lists them: a view is made from tables."""
    plain = [column for column in neutral if not column.heading.unknown_words]
    views, tables = ([column for column in plain if column.heading.kind == kind] for kind in ("view", "table"))
    if len(views) == len(tables) == 1 and "view" in key_of(views[0].title):
        return layout_of(columns, [(tables[0], views[0])], is_firm=False)
    return None
