"""The facts of statements that query, change or empty tables."""

from bearings_graph.sql.boundaries import QUERY
from bearings_graph.sql.calls import calls_in, executed, run
from bearings_graph.sql.clauses import CHANGE_WORDS, Into, assigned_variables, without_column_list, without_into
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.facts import EXECUTE, Effects, Node, Note, NotUnderstood, Place, Rows, Write
from bearings_graph.sql.queries import analyse
from bearings_graph.sql.routine_names import is_built_in, writes_messages
from bearings_graph.sql.tokens import Tokens, after_brackets, find, has, name_at, says, separated, word


def query(at: Place, tokens: Tokens) -> Effects:
    """A query or a change, and where its rows go."""
    tokens, into = without_into(tokens)
    if not into and (tokens[0].word == "PERFORM" or (not at.routine.name and _selects_only_a_call(at, tokens))):
        for call in calls_in(at, tokens[: find(tokens, {"FROM"})]) if has(tokens, "FROM") else ():
            if call.is_outermost and not (is_built_in(call.routine) or writes_messages(call.routine)):
                yield Note("unread", f"rows are handed to {call.routine}, and are not followed into it")
        return
    is_change = word(tokens, find(tokens, {*CHANGE_WORDS, "SELECT"})) in CHANGE_WORDS
    names_tables = is_change or into or has(tokens, "FROM", "TABLE", "INSERT", "UPDATE")
    rows = (yield from rows_of(at, tokens)) if names_tables else at.routine.variables_in(tokens)
    if into and _names_a_table(at, into):
        yield Write(Node(into.names[0]), rows, "declare" if into.is_temporary and not into.is_output else "add")
    elif variables := assigned_variables(tokens, into):
        is_single = not (into and into.is_bulk) and not gathers_rows(tokens)
        yield from (at.routine.assign(name, rows, is_single, value) for name, value in variables.items())
    elif not is_change or (at.routine.name and has(tokens, "RETURNING")):
        yield Write(at.routine.result, rows)


def _selects_only_a_call(at: Place, tokens: Tokens) -> bool:
    """As `SELECT refresh(name) FROM jobs` does, which is run for what the routine does."""
    end = after_brackets(tokens, name_at(tokens, 1)[1])
    is_one_item = tokens[0].word == "SELECT" and word(tokens, end) in ("FROM", "")
    return is_one_item and any(call.is_outermost for call in calls_in(at, tokens[:end]))


def _names_a_table(at: Place, into: Into) -> bool:
    """As against variables."""
    has_select_into = at.dialect in ("postgres", "redshift", "duckdb", "materialize", "hana")
    return at.dialect in TRANSACT_SQL or into.is_temporary or (has_select_into and not (at.in_block or into.is_output))


def gathers_rows(query: Tokens) -> bool:
    """Whether one value stands for many rows."""
    aggregates = ("ARRAY", "ARRAY_AGG", "JSON_AGG", "JSONB_AGG")
    return any(token.word in aggregates and word(query, index + 1) == "(" for index, token in enumerate(query))


def execute(at: Place, tokens: Tokens) -> Effects:
    tokens, into = without_into(tokens)
    rows = yield from executed(at, tokens)
    if into:
        yield from (at.routine.assign(name, rows, is_single=not into.is_bulk) for name in into.names)
    if at.dialect in TRANSACT_SQL and at.routine.name and Node(EXECUTE, "result") in rows:
        yield Write(at.routine.result, rows)


def rows_of(at: Place, tokens: Tokens) -> Rows:
    """A query, a change that may return rows, or a string that holds either."""
    if not says(tokens, 0, f"{QUERY}|FROM|{'|'.join(CHANGE_WORDS)}|\\("):
        return (yield from run(at, tokens[word(tokens, 0) in ("EXEC", "EXECUTE") :]))
    target, rest = target_of(tokens)
    if tokens[0].word in CHANGE_WORDS and target and _needs_no_parser(tokens[0].word, rest):
        if command := rest[find(rest, {"EXEC", "EXECUTE"}) :]:
            sources = yield from executed(at, command)
        else:
            sources = at.routine.variables_in(rest[find(rest, {"VALUES", "SET", "WHERE"}) :])
        yield Write(Node(target), sources, "add" if rest else "replace")
        return {*sources, Node(target)}
    try:
        reads, writes = analyse(tokens, at.dialect)
    except NotUnderstood as error:  # Its target still counts: a temp table must not pass for a lasting one.
        yield Note("unread", str(error))
        return set()
    nodes = {*reads, *(node for target, sources in writes for node in (Node(target), *sources))}
    tables = {at.routine.variable(node.name, of_rows=each) for node in nodes for each in (True, False) if not node.via}
    variables = at.routine.variables_in(without_column_list(tokens)) - tables
    yield from (Write(Node(target), {*sources, *variables}) for target, sources in writes)
    return {*reads, *variables}


def _needs_no_parser(verb: str, rest: Tokens) -> bool:
    """Whether what follows the target of a change is plain, and names no second table."""
    if verb == "MERGE" or has(rest, "SELECT", "FROM", "USING", "JOIN", "TABLE", "INTO"):
        return False
    if verb in ("UPDATE", "DELETE"):
        return not rest or says(rest, 0, r"(?:AS )?(?:\w+ )?(?:SET|WHERE)")
    return has(rest, "EXEC", "EXECUTE") or (has(rest, "VALUES") and says(rest, 0, r"\(|VALUES|DEFAULT|OVERRIDING"))


def target_of(tokens: Tokens) -> tuple[str, Tokens]:
    """The name that a statement's verb acts on, and what follows it."""
    start = 1
    while word(tokens, start) in ("INTO", "FROM", "ONLY", "IGNORE", "TEMPORARY", "TABLE", "VIEW", "IF", "EXISTS"):
        start += 1
    name, end = name_at(tokens, start)
    return name, tokens[end:]


def drop(at: Place, tokens: Tokens) -> Effects:
    """DROP or TRUNCATE."""
    first, rest = target_of(tokens)
    for name in (first, *(name_at(each, 0)[0] for each in separated(rest[find(rest, {","}) :]))):
        yield Write(Node(name), mode="drop" if tokens[0].word == "DROP" else "empty")
