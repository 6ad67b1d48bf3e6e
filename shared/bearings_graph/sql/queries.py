"""Asks sqlglot which tables one statement writes, and from which."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sqlglot import Dialect, Parser, exp
from sqlglot.errors import ParseError

from bearings.names import key_of, tidy
from bearings.wording import shortened
from bearings_graph.sql.clauses import CHANGED, plain, skeleton
from bearings_graph.sql.dialects import MYSQL_FAMILY, TRANSACT_SQL, grammar_of
from bearings_graph.sql.facts import DYNAMIC, Node, NotUnderstood
from bearings_graph.sql.tokens import Tokens, has, text_of, word

# It warns of each statement that it half understands. Those are reported with their file and line instead.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

_CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)
_READERS = (exp.Table, exp.Lateral, exp.TableFromRows, exp.Anonymous)
_DBT_REFERENCE = re.compile(r"\{\{-?\s*(ref|source)\s*\(\s*['\"](\w+)['\"]\s*(?:,\s*['\"](\w+)['\"]\s*)?\)\s*-?\}\}")
# Oracle's dummy table, a dbt model itself, and functions that need no brackets.
_NO_SOURCE = re.compile(r"(?:sys\.)?dual|\{\{ ?this ?\}\}|current_(?:date|time|timestamp)|localtime(?:stamp)?")
_STAND_IN = re.compile(r"__template(\d+)__")


class Query(NamedTuple):
    reads: list[Node]  # What the rows that it returns come from.
    writes: list[tuple[str, list[Node]]]  # Each table that it changes, and from what.


class _Cte(NamedTuple):
    body: exp.Expr
    sources: list[Node]


_Scope = dict[str, _Cte]


def analyse(tokens: Tokens, dialect: str) -> Query:
    templates: list[str] = []
    tokens = plain(tokens)
    try:
        tree = parse(tokens, dialect, templates)
    except NotUnderstood as error:
        if dialect in MYSQL_FAMILY and word(tokens, 0) == "UPDATE" and has(tokens, "JOIN"):
            raise  # Only the columns that it sets tell which table it changes.
        try:
            tree = parse(skeleton(tokens), dialect, templates)
        except NotUnderstood:
            raise error from None
    analysis = Analysis(dialect, templates)
    try:
        return Query(analysis.sources(tree, {}), analysis.writes)
    except (AttributeError, TypeError) as error:  # sqlglot accepts some broken SQL, and its tree is then broken too.
        raise NotUnderstood(f"not understood as {dialect}") from error


def parse(tokens: Tokens, dialect: str, templates: list[str]) -> exp.Expr:
    """Each template or #name is parsed as a plain name that gives its place in `templates`."""
    named = list(tokens)
    for index, token in enumerate(tokens):
        if token.kind == "template" or ("#" in token.text[:2] and token.is_name):
            if token.value not in templates:
                templates.append(token.value)
            named[index] = token._replace(text=f"__template{templates.index(token.value)}__")
    try:
        sql, grammar = text_of(named), grammar_of(dialect)
        (tree,) = _bounded_parser(grammar, len(tokens)).parse(grammar.tokenize(sql), sql)
    except NotUnderstood:
        raise
    except ParseError as error:
        near = shortened(str(error.errors[0].get("highlight") or ""), 30) if error.errors else ""
        raise NotUnderstood(f"not understood as {dialect}" + (f", near '{near}'" if near else "")) from error
    except Exception as error:  # On odd input sqlglot raises built-in errors too.
        raise NotUnderstood(f"not understood as {dialect}") from error
    if not isinstance(tree, (*_CHANGES, exp.Query, exp.Values, exp.MultitableInserts)):
        raise NotUnderstood(f"not understood as {dialect}")
    if isinstance(tree, exp.Insert) and not tree.expression and not has(tokens, "VALUES", "SET"):
        raise NotUnderstood("it is not clear what it inserts")
    return tree


def _bounded_parser(grammar: Dialect, size: int) -> Parser:
    """sqlglot backtracks without end on some SQL, such as 30 JOINs with no ON, so count the tokens that it reads again.

    A bound on work, unlike one on the clock, needs no signal or process, and gives one result on every machine.
    """
    left = 100_000 + 50 * size
    parser = grammar.parser(max_nodes=left)  # Its own bound misses what backtracks before it has made a node.

    def retreat(index: int) -> None:
        nonlocal left
        if (left := left - 1 - abs(parser._index - index)) < 0:
            raise NotUnderstood("it takes too long to parse")
        Parser._retreat(parser, index)

    with suppress(AttributeError):  # Its compiled build takes no hook.
        parser._retreat = retreat  # type: ignore[method-assign]
    return parser


class Analysis:
    def __init__(self, dialect: str, templates: list[str]) -> None:
        self._dialect, self._templates = dialect, templates
        self.writes: list[tuple[str, list[Node]]] = []

    def sources(self, root: exp.Expr, scope: _Scope) -> list[Node]:
        """What the rows of a query come from. Changes that it meets on the way go into `writes`."""
        found: list[Node] = []
        if isinstance(clause := root.args.get("with_"), exp.With):
            scope = self._with_ctes(clause, scope)
            # A view depends even on a CTE that it does not use. Beside a CTE that writes, only use counts.
            if not clause.find(*_CHANGES):
                found += [source for cte in clause.expressions for source in scope[key_of(cte.alias)].sources]
        targets = self._targets(root, scope)
        # A loop, because a chain of a thousand UNIONs is a tree of that depth.
        waiting = [root]
        for node in waiting:
            if node is not root and (node.args.get("with_") or isinstance(node, _CHANGES)) and not _is_branch(node):
                found += self.sources(node, scope)
                continue
            if isinstance(node, exp.Command):
                raise NotUnderstood(f"not understood as {self._dialect}")
            if isinstance(node, _READERS) and not any(node is each or self._is_same(node, each) for each, _ in targets):
                found += self._read(node, scope)
            if node is root or not isinstance(node, (exp.With, exp.Lock, exp.Column)):
                waiting += node.iter_expressions()
        found = list(dict.fromkeys(found))
        self.writes += [(name, found) for _, name in targets]
        return found + [Node(name) for _, name in targets]

    def _is_same(self, node: exp.Expr, target: exp.Expr) -> bool:
        """Whether it is the `t` of T-SQL's `UPDATE dbo.t SET ... FROM t`."""
        if self._dialect not in TRANSACT_SQL or not isinstance(node, exp.Table) or not target.text("db"):
            return False
        is_listed = not node.db and not node.parent_select and not target.find_ancestor(exp.Merge, exp.Insert)
        return is_listed and self._has_same_name(node, target)

    def _has_same_name(self, listed: exp.Table | exp.Subquery, target: exp.Expr) -> bool:
        """Whether an entry of FROM is the target, of which one has a schema and the other none.

        An alias may be there to tell two tables apart, as in `UPDATE t ... FROM stg.t s`.
        """
        prefixes = {key_of(each.text(part)) for each in (listed, target) for part in ("catalog", "db")}
        return key_of(listed.name) == key_of(target.name) and (not listed.alias or prefixes <= {"", "dbo"})

    def _with_ctes(self, clause: exp.With, outer: _Scope) -> _Scope:
        scope = dict(outer)
        # Where the word RECURSIVE is needed, a CTE may have the name of the table that it reads.
        sees_itself = self._dialect in (*TRANSACT_SQL, "oracle", "sqlite")
        if clause.recursive:
            scope |= {key_of(cte.alias): _Cte(cte.this, []) for cte in clause.expressions}
        for cte in clause.expressions:
            own = {key_of(cte.alias): _Cte(cte.this, [])} if sees_itself and cte.find(exp.Union) else {}
            scope[key_of(cte.alias)] = _Cte(cte.this, self.sources(cte.this, scope | own))
        return scope

    def _read(self, node: exp.Expr, scope: _Scope) -> list[Node]:
        if isinstance(node, exp.Lateral | exp.TableFromRows) or (isinstance(node, exp.Table) and _is_call(node.this)):
            return list(self._called(node))
        if isinstance(node, exp.Anonymous):  # It may look a value up in a table.
            name = self._function_name(node)
            return [Node(name, "result", via=f"{name}()")]
        if not isinstance(node, exp.Table) or node.arg_key in ("tables", "format") or node.args.get("rows_from"):
            return []
        if isinstance(node.this, exp.Values):
            return []
        if not node.name:
            raise NotUnderstood(DYNAMIC)
        if cte := self._cte(node, scope):
            return cte.sources
        name = self.name(node)
        return [] if _NO_SOURCE.fullmatch(key_of(name)) or self._is_column(node) else [Node(name)]

    def _called(self, node: exp.Expr) -> Iterator[Node]:
        """The function in a FROM clause, unless sqlglot knows it as built in."""
        call = node.this
        if isinstance(call, exp.Anonymous) and call.name.upper() == "TABLE" and call.expressions:
            call = call.expressions[0]
        while isinstance(call, exp.Cast | exp.Paren | exp.Dot):
            call = call.expression if isinstance(call, exp.Dot) else call.this
        if isinstance(call, exp.DynamicIdentifier | exp.Literal | exp.Parameter):  # Snowflake's TABLE('name').
            raise NotUnderstood(DYNAMIC)
        if isinstance(call, exp.Column) and key_of(call.table) not in _entry_names(node):  # Oracle's TABLE(rows).
            yield Node(".".join(part.name for part in call.parts), "cursor")
        if isinstance(call, exp.Anonymous) and not node.args.get("view"):
            yield Node(self._function_name(call), "result")

    def _function_name(self, call: exp.Anonymous) -> str:
        parts, parent = [call.name], call.parent
        if isinstance(parent, exp.Dot) and call.arg_key == "expression":
            parts[:0] = [part.name for part in parent.this.find_all(exp.Identifier, bfs=False)]
        elif isinstance(parent, exp.Table):
            parts[:0] = filter(None, [parent.catalog, parent.db])
        return self.filled(".".join(parts))

    def _is_column(self, table: exp.Table) -> bool:
        """Whether it is a nested column, as `o.items` in `FROM orders o, o.items`."""
        if self._dialect not in ("bigquery", "redshift") or len(table.parts) < 2:
            return False
        first, query = key_of(table.parts[0].name), table.parent_select
        while query:
            listed = [clause.this for clause in (query.args.get("from_"), *query.args.get("joins", ())) if clause]
            # A table may also have its own schema's name for an alias.
            if any(key_of(each.alias) == first != key_of(each.text("db")) for each in listed):
                return True
            query = query.parent_select
        return False

    def _targets(self, node: exp.Expr, scope: _Scope) -> list[tuple[exp.Expr, str]]:
        """The nodes that stand for what a statement changes, each with the table's real name."""
        if isinstance(node, exp.MultitableInserts):
            written = [insert.this for insert in node.find_all(exp.Insert)]
        elif not isinstance(node, _CHANGES) or isinstance(node.this, exp.Directory):
            return []
        elif isinstance(node, exp.Update) and self._dialect in MYSQL_FAMILY:
            owners = dict.fromkeys(each.this.table for each in node.expressions if isinstance(each.this, exp.Column))
            written = [exp.table_(owner) if owner else node.this for owner in owners]
        else:
            written = node.args.get("tables") or [node.this]
        written = [each.this if isinstance(each, exp.Schema) else each for each in written]
        return [(each, self.name(self._base_table(self._aliased(each, node), scope, node))) for each in written]

    def _aliased(self, target: exp.Expr, change: exp.Expr) -> exp.Expr:
        """What the target stands for in `UPDATE o SET ... FROM dbo.Orders o`."""
        if not isinstance(change, exp.Update | exp.Delete) or target.text("db") or target.alias:
            return target
        listed = [
            node
            for node in change.walk(prune=lambda node: isinstance(node, exp.Select | exp.With))
            if isinstance(node, exp.Table | exp.Subquery) and node is not target
        ]
        matches = [node for node in listed if key_of(node.alias) == key_of(target.name)]
        if self._dialect in (*TRANSACT_SQL, *MYSQL_FAMILY):
            alike = [node for node in listed if self._has_same_name(node, target)]
            matches += sorted(alike, key=lambda node: (bool(node.alias), bool(node.text("db"))))
        return matches[0] if matches else target

    def _base_table(self, target: exp.Expr, scope: _Scope, change: exp.Expr) -> exp.Table:
        """The table that is changed through a CTE or a subquery. In a join, it owns the columns that are set."""
        if isinstance(target, exp.Table) and not _is_call(target.this):
            cte = self._cte(target, scope)
            if not cte or (self._dialect not in TRANSACT_SQL and target.name != CHANGED):
                return target
            target, scope = cte.body, {name: other for name, other in scope.items() if other is not cte}
        query = target.this if isinstance(target, exp.Subquery) else target
        if isinstance(query, exp.Select) and query.args.get("from_"):
            listed = [clause.this for clause in (query.args["from_"], *query.args.get("joins", ()))]
            if len(listed) > 1:
                changed = {key_of(each.this.name) for each in change.expressions if isinstance(each, exp.EQ)}
                columns = [each.unalias() for each in query.selects if key_of(each.alias_or_name) in changed]
                owners = {key_of(column.text("table")) for column in columns}
                listed = [each for each in listed if owners == {key_of(each.alias_or_name)}]
            if len(listed) == 1:
                return self._base_table(listed[0], scope, change)
        raise NotUnderstood("it is not clear which table it changes")

    def _cte(self, table: exp.Table, scope: _Scope) -> _Cte | None:
        return None if table.db else scope.get(key_of(table.name))

    def name(self, table: exp.Table) -> str:
        if isinstance(table.this, exp.Parameter):
            return "@" + table.name
        parts = [part.name for part in table.parts]
        if table.catalog and not table.db:
            parts.insert(1, "")
        return self.filled(".".join(parts))

    def filled(self, name: str) -> str:
        name = _STAND_IN.sub(lambda found: self._templates[int(found[1])], name)
        if reference := _DBT_REFERENCE.fullmatch(name):
            kind, first, second = reference.groups()
            return f"{first}.{second}" if kind == "source" else second or first
        return tidy(name)


def _entry_names(node: exp.Expr) -> set[str]:
    """What the entries of each FROM in its statement are called."""
    return {key_of(each.alias_or_name) for each in node.root().find_all(exp.Table, exp.Subquery)} - {""}


def _is_call(node: object) -> bool:
    return isinstance(node, exp.Func) or (isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func))


def _is_branch(node: exp.Expr) -> bool:
    """Whether it is the INSERT or UPDATE inside a MERGE or an INSERT ALL."""
    return isinstance(node.parent, exp.When | exp.ConditionalInsert | exp.MultitableInserts) and isinstance(
        node, _CHANGES
    )
