"""All that is known of one table's load, for someone who must rewrite it."""

from collections.abc import Iterator, Sequence

from bearings.names import key_of
from bearings.paging import page
from bearings.wording import counted, listed, shortened
from bearings_graph.details import ALL_COLUMNS, DetailIndex
from bearings_graph.model import Graph
from bearings_graph.reading import Column, ColumnLink, Details
from bearings_lineage.paths import how_stated


def description(index: DetailIndex, table: str, notices: Sequence[str], offset: int) -> str:
    graph, details = index.graph, index.of(table)
    columns = details.columns or index.columns_read(table, in_sql=False)
    counts = [
        graph.kinds.get(table, ""),
        counted(len(graph.sources[table]), "source"),
        f"feeds {counted(len(graph.targets[table]), 'table')}",
        counted(len(columns), "known column"),
    ]
    head = [
        f"{graph.names[table]}: {', '.join(filter(None, counts))}",
        shortened(graph.descriptions.get(table, ""), 1_000),
        _not_given(graph, table, columns, details),
        *notices,
    ]
    unmapped = graph.named(sorted({*index.unmapped_sources(table)} - {*index.lookups(table)}))
    caveats = [f"Which columns come from {listed(unmapped)} is unknown"] if unmapped and details.column_links else []
    sections = {
        "Sources": list(_sources(graph, table)),
        "Feeds": [", ".join(graph.named(sorted(graph.targets[table])))] if graph.targets[table] else [],
        "Columns": list(_columns(graph, columns, details.column_links)),
        "Rules": list(_rules(details.column_links)),
        "Caution": [*caveats, *details.caveats],
    }

    def lines() -> Iterator[str]:
        for title, entries in sections.items():
            if entries:
                yield f"{title}:"
                yield from ("  " + entry.replace("\n", "\n    ") for entry in entries)
        for code in details.code:  # Not indented: in ABAP, a star is a comment only in the first column.
            yield f"Code, {code.title}:\n{code.text}"

    return page(head, lines(), offset)


def _not_given(graph: Graph, table: str, columns: Sequence[Column], details: Details) -> str:
    given: dict[str, object] = {
        "kind": table in graph.kinds,
        "description": table in graph.descriptions,
        "columns": columns,
    }
    if columns:
        given["keys"] = any(column.is_key for column in columns)
        given["types"] = any(column.type for column in columns)
        given["column descriptions"] = any(column.description for column in columns)
    if graph.sources[table]:
        given["column sources"] = any(link.source_column for link in details.column_links)
        given["rules"] = any(link.rule for link in details.column_links)
        given["code"] = details.code
    missing = [what for what, is_given in given.items() if not is_given]
    phrase = " or ".join(filter(None, [", ".join(missing[:-1]), *missing[-1:]]))
    return f"The lineage files give no {phrase} for it." if missing else ""


def _sources(graph: Graph, table: str) -> Iterator[str]:
    statements = graph.statements(table)
    for source in sorted(statements, key=lambda source: (all(link.is_lookup for link in statements[source]), source)):
        yield from (graph.names[source] + how for how in how_stated(statements[source]))


def _columns(graph: Graph, columns: Sequence[Column], links: Sequence[ColumnLink]) -> Iterator[str]:
    inputs: dict[str, list[str]] = {}
    for link in links:
        inputs.setdefault(key_of(link.column), []).append(_input(graph, link))
    for column in [*columns, *([Column(ALL_COLUMNS)] if ALL_COLUMNS in inputs else [])]:
        sources = ", ".join(dict.fromkeys(inputs.get(key_of(column.name), ())))
        mapping = f"{column.name} <- {sources}" if sources else column.name
        facts = ["key" if column.is_key else "", column.type, shortened(column.description, 300)]
        yield " | ".join([mapping, *filter(None, facts)])


def _input(graph: Graph, link: ColumnLink) -> str:
    source = graph.names.get(key_of(link.source), link.source)
    if link.lookup:
        return f"{link.lookup}, looked up by {source}.{link.source_column}"
    if link.source_column:
        return f"{source}.{link.source_column}" + ("" if link.is_traced else " (not traced)")
    return "no column (see its rule)" if link.is_traced else "not traced"


def _rules(links: Sequence[ColumnLink]) -> Iterator[str]:
    """Columns with one rule share a line. A column that has several rules is told apart by its source."""
    rules: dict[str, dict[str, list[str]]] = {}
    for link in links:
        rules.setdefault(link.column, {}).setdefault(link.rule.strip(), []).append(link.source)
    sharing: dict[str, list[str]] = {}
    for column, by_rule in rules.items():
        for rule, sources in by_rule.items():
            origin = ", ".join(dict.fromkeys(filter(None, sources))) if len(by_rule) > 1 else ""
            if rule:
                sharing.setdefault(rule, []).append(f"{column} from {origin}" if origin else column)
    yield from (f"{', '.join(columns)}: {rule}" for rule, columns in sharing.items())
