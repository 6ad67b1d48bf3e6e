"""Traces the columns that one statement fills back through sqlglot's scopes, to the columns of tables.

`sqlglot.lineage` wants every schema beforehand, and gives a name that may be a variable's, or belong to an outer query,
to the nearest table. Here a name that could have two origins is not traced.
"""

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from bearings.names import key_of
from bearings_graph.reading import ColumnLink
from bearings_graph.sql.clauses import CHANGE_WORDS, plain, without_into
from bearings_graph.sql.definitions import query_start
from bearings_graph.sql.dialects import grammar_of
from bearings_graph.sql.facts import NotUnderstood
from bearings_graph.sql.queries import Analysis, parse
from bearings_graph.sql.tokens import Tokens, find, inside_brackets, says, separated, word

ALL = "*"  # It stands for columns whose names are unknown.
Outputs = list[tuple[str, list[ColumnLink]]]  # Columns in their order, each with what it comes from.

_UNTRACED = ColumnLink("", is_traced=False)
_PSEUDO_COLUMN = re.compile(r"sys(?:date|timestamp|uuid)|rownum|(?:next|curr)val|(?:current|session)_(?:user|utc\w+)")
_SEES_NO_ALIASES = ("postgres", "tsql", "oracle", "mysql", "hana", "bigquery")  # Of the same select list.


class Context(NamedTuple):
    """What a statement does not say itself."""

    dialect: str
    target: str
    variables: Container[str]
    is_lasting: Callable[[str], bool]
    target_columns: Callable[[], list[str]]
    columns_of: Callable[[str], Outputs]


def trace(tokens: Tokens, context: Context) -> Outputs:
    """What the statement puts into the target. Empty if that cannot be told."""
    names = None
    if word(tokens, 0) not in ("SELECT", "WITH", "(", "TABLE", *CHANGE_WORDS):
        if (start := query_start(tokens)) is None:
            return []
        if (bracket := find(tokens, {"("})) < start and says(tokens, bracket - 2, r"\.|TABLE|VIEW|EXISTS"):
            names = [each[0].value for each in separated(inside_brackets(tokens, bracket))]
        tokens = tokens[start:]
    tokens, into = without_into(tokens)
    templates: list[str] = []
    try:
        tree = parse(plain(tokens), context.dialect, templates)
        analysis = Analysis(context.dialect, templates)
        analysis.sources(tree, {})
        changed = [] if isinstance(tree, exp.Query) else [context.target]
        if [name for name, _ in analysis.writes] != changed or (
            into and into.is_output and context.target in into.names
        ):
            return []
        tracer = _Tracer(analysis, context)
        outputs: Outputs = []
        for listed, query in _queries(tree, context.target_columns) if changed else [(names, tree)]:
            found = tracer.outputs(query)
            outputs += found if listed is None or tree.args.get("by_name") else _named(found, listed)
        return outputs
    # sqlglot's trees come in more shapes than are traced here, and its scopes raise built-in errors on some.
    except (NotUnderstood, SqlglotError, RecursionError, AssertionError, AttributeError, TypeError, LookupError):
        return []


def look_up(outputs: Outputs, name: str) -> list[ColumnLink] | None:
    """What the named column comes from. None if there is surely no such column."""
    if named := [links for each, links in outputs if key_of(each) == key_of(name)]:
        return [link for links in named for link in links]
    unknown = [link for each, links in outputs if each == ALL for link in links]
    if len(unknown) == 1 and unknown[0].is_traced:
        return [unknown[0]._replace(source_column=name)]
    return [_UNTRACED] if unknown else None


def _named(outputs: Outputs, names: list[str]) -> Outputs:
    """The outputs under other names, by position. A position that is not certain is not traced."""
    if ALL not in names and len(names) == len(outputs) and all(name != ALL for name, _ in outputs):
        return [(name, links) for name, (_, links) in zip(names, outputs, strict=True)]
    sources = dict.fromkeys(link.source for _, links in outputs for link in links if link.source or not link.is_traced)
    untraced = [ColumnLink(ALL, source, ALL * bool(source), is_traced=False) for source in sources]
    return [(name, untraced if name == ALL else [_UNTRACED]) for name in names]


def _queries(change: exp.Expr, target_columns: Callable[[], list[str]]) -> Iterator[tuple[list[str] | None, exp.Expr]]:
    """For each part of a change, the columns that it fills, and a query that gives their values."""
    for names, query in _parts(change, target_columns):
        if ctes := change.args.get("with_"):
            query = exp.select(ALL).from_(exp.Subquery(this=query).as_("query"), copy=False)
            query.set("with_", ctes.copy())
        yield names, query


def _parts(change: exp.Expr, target_columns: Callable[[], list[str]]) -> Iterator[tuple[list[str], exp.Expr]]:
    if isinstance(change, exp.Insert):
        names = [each.name for each in change.this.expressions] if isinstance(change.this, exp.Schema) else []
        names = names or change.this.alias_column_names or target_columns()
        if isinstance(change.expression, exp.Values):
            yield from ((names, _select(row.expressions)) for row in change.expression.expressions)
        else:
            yield names, change.expression.copy()
        conflict = change.args.get("conflict")
        for each in conflict.expressions if conflict else ():  # Unless it takes what would have been inserted.
            if not isinstance(each.expression, exp.Column) or key_of(each.expression.name) != key_of(each.this.name):
                yield _assigned(each)
    elif isinstance(change, exp.Update):
        sources = [change.args["from_"].this] if change.args.get("from_") else []
        listed = {key_of(name) for each in sources for t in each.find_all(exp.Table) for name in (t.alias, t.name)}
        is_listed = not change.this.alias and key_of(change.this.name) in listed
        yield from (_assigned(each, *[change.this] * (not is_listed), *sources) for each in change.expressions)
    elif isinstance(change, exp.Merge):
        for action in (when.args["then"] for when in change.args["whens"].expressions):
            if isinstance(action, exp.Update):
                yield from (_assigned(each, change.this, change.args["using"]) for each in action.expressions)
            elif isinstance(action, exp.Insert):
                names = [each.name for each in action.this.expressions] if action.this else target_columns()
                yield names, _select(action.expression.expressions, change.args["using"])


def _assigned(assignment: exp.Expr, *tables: exp.Expr) -> tuple[list[str], exp.Expr]:
    left, right = assignment.this, assignment.expression
    if not isinstance(left, exp.Tuple):
        return [left.unnest().name], _select([right], *tables)
    values = right.expressions
    if isinstance(query := right.unnest(), exp.Select):
        values = [exp.Subquery(this=query.select(each.copy(), append=False)) for each in query.selects]
    return [each.name for each in left.expressions], _select(values, *tables)


def _select(values: list[exp.Expr], *tables: exp.Expr) -> exp.Select:
    select = exp.Select(expressions=[each.copy() for each in values])
    for table in (each.copy() for each in tables):
        joins = table.args.pop("joins", None) or []
        if select.args.get("from_"):
            joins.insert(0, exp.Join(this=table))
        else:
            select.set("from_", exp.From(this=table))
        select.set("joins", [*select.args.get("joins", ()), *joins])
    return select


class _Tracer:
    def __init__(self, analysis: Analysis, context: Context) -> None:
        self._analysis, self._context = analysis, context
        self._scopes: dict[int, Scope] = {}
        self._outputs: dict[Scope, Outputs] = {}

    def outputs(self, query: exp.Expr) -> Outputs:
        for table in query.find_all(exp.Table):
            table.meta["name"] = (
                self._analysis.name(table) if isinstance(table.this, exp.Identifier | exp.Parameter) else ""
            )
        for named in query.find_all(exp.Table, exp.TableAlias):  # Scopes tell names apart by their case.
            if isinstance(named.this, exp.Identifier):
                named.this.set("this", key_of(named.name))
        self._scopes = {id(scope.expression): scope for scope in traverse_scope(query)}
        return self._of_query(query)

    def _of_query(self, query: exp.Expr) -> Outputs:
        scope = self._scopes.get(id(query.unnest()))
        if not scope:
            return [(ALL, [_UNTRACED])]
        if scope not in self._outputs:
            self._outputs[scope] = [(ALL, [_UNTRACED])]  # For a query that reads itself.
            self._outputs[scope] = list(self._selected(scope))
        return self._outputs[scope]

    def _selected(self, scope: Scope) -> Iterator[tuple[str, list[ColumnLink]]]:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            left = self._of_query(query.this)
            right = _named(self._of_query(query.expression), [name for name, _ in left])
            for (name, links), (_, others) in zip(left, right, strict=True):
                others = [_UNTRACED] if query.args.get("by_name") else others
                yield name, links if isinstance(query, exp.Except) else list(dict.fromkeys(links + others))
        elif not isinstance(query, exp.Select):
            yield ALL, [_UNTRACED]
        else:
            for number, each in enumerate(query.selects, 1):
                if isinstance(each, exp.Star) or (isinstance(each, exp.Column) and each.is_star):
                    yield from self._starred(each, scope)
                else:
                    is_named = isinstance(each, exp.Alias | exp.Column | exp.Cast) and each.output_name
                    yield each.output_name if is_named else f"(column {number})", self._of_value(each.unalias(), scope)

    def _starred(self, star: exp.Expr, scope: Scope) -> Outputs:
        joins, qualifier = scope.expression.args.get("joins", ()), key_of(star.text("table"))
        options = (star.this if isinstance(star, exp.Column) else star).args
        # USING puts the columns of the join first, and once.
        is_merged = not qualifier and any(join.args.get("using") or join.method for join in joins)
        outputs = [each for name in scope.selected_sources if qualifier in ("", name) for each in self._of(name, scope)]
        if is_merged or any(options.get(each) for each in ("replace", "rename", "ilike")) or not outputs:
            return _named(outputs, [ALL]) if outputs else [(ALL, [_UNTRACED])]
        left_out = {key_of(column.name) for column in options.get("except_") or ()}
        return [each for each in outputs if key_of(each[0]) not in left_out]

    def _of(self, name: str, scope: Scope) -> Outputs:
        """The columns of one entry of FROM."""
        node, source = scope.selected_sources[name]
        if scope.pivots or (not isinstance(source, Scope) and not source.meta.get("name")):
            return [(ALL, [_UNTRACED])]
        if isinstance(source, Scope):
            outputs, names = self._of_query(source.expression), source.outer_columns
        else:
            outputs, names = self._context.columns_of(source.meta["name"]), []
        names = node.alias_column_names or names
        return _named(outputs, list(names)) if names else outputs

    def _of_value(self, value: exp.Expr, scope: Scope) -> list[ColumnLink]:
        links = []
        for node in value.walk(prune=lambda node: isinstance(node, exp.Query | exp.Column | exp.Exists)):
            if isinstance(node, exp.Query):
                links += [link for _, each in self._of_query(node) for link in each]
            elif isinstance(node, exp.Column):
                links += self._of_column(node, scope)
            elif isinstance(node, exp.Parameter | exp.Placeholder | exp.Exists):
                links.append(_UNTRACED)
        if isinstance(value.unnest(), exp.Column) and links:
            return links
        rule = self._analysis.filled(value.sql(grammar_of(self._context.dialect), comments=False))
        sourced = [link for link in links if link.source or not link.is_traced]
        return list(dict.fromkeys(link._replace(rule=rule) for link in sourced or [ColumnLink("")]))

    def _of_column(self, column: exp.Column, scope: Scope) -> list[ColumnLink]:
        qualifier, name = key_of(column.table), column.name
        if _PSEUDO_COLUMN.fullmatch(key_of(name)):
            return []
        untraced = [_UNTRACED._replace(rule=self._analysis.filled(column.sql(comments=False)))]
        may_be_variable = name.lower() in self._context.variables or "__template" in name
        if not qualifier and (may_be_variable or self._is_alias(column, scope)):
            return untraced
        candidates = [(each, outer) for outer in _visible(scope) for each in outer.selected_sources]
        candidates = [each for each in candidates if each[0] == qualifier][:1] if qualifier else candidates
        if len(candidates) == 1 and (table := self._lasting_table(*candidates[0])):
            return [ColumnLink(name, table, name)]
        possible: list[tuple[Scope, list[ColumnLink]]] = []
        for each, outer in candidates:
            outputs = self._of(each, outer)
            # Had another entry of its FROM the same name, the statement would not run.
            is_listed = any(key_of(listed) == key_of(name) for listed, _ in outputs)
            if is_listed and all(other is outer for other, _ in possible):
                return look_up(outputs, name) or []
            if (links := look_up(outputs, name)) is not None:
                possible.append((outer, links))
        return possible[0][1] if len(possible) == 1 else untraced

    def _lasting_table(self, name: str, scope: Scope) -> str:
        """Its name, if it is one. Its columns need not be known then."""
        node, source = scope.selected_sources[name]
        table = "" if isinstance(source, Scope) or node.alias_column_names or scope.pivots else source.meta.get("name")
        return table if table and self._context.is_lasting(table) else ""

    def _is_alias(self, column: exp.Column, scope: Scope) -> bool:
        """Whether it may name an earlier item of its select list."""
        for each in scope.expression.expressions if self._context.dialect not in _SEES_NO_ALIASES else ():
            if any(node is column for node in each.walk()):
                break
            if key_of(each.alias) == key_of(column.name) != key_of(each.unalias().name):
                return True
        return False


def _visible(scope: Scope) -> Iterator[Scope]:
    yield scope
    if scope.parent and (scope.is_subquery or scope.can_be_correlated):
        yield from _visible(scope.parent)
