"""Turns one statement into facts: what it writes, from what, and whom it calls. It knows nothing of any other."""

import re
from collections.abc import Callable, Generator, Iterator
from itertools import pairwise

from bearings_graph.sql.boundaries import NO_FLOW, QUERY
from bearings_graph.sql.clauses import (
    CHANGE_WORDS,
    Into,
    assigned_variables,
    is_temporary_name,
    without_column_list,
    without_into,
)
from bearings_graph.sql.dialects import TRANSACT_SQL, grammar_of
from bearings_graph.sql.facts import (
    DYNAMIC,
    EXECUTE,
    Argument,
    Call,
    Effect,
    Node,
    Note,
    NotUnderstood,
    Place,
    Sources,
    Statement,
    Write,
)
from bearings_graph.sql.queries import analyse
from bearings_graph.sql.splitter import defined_kind
from bearings_graph.sql.tokens import (
    COMMAND,
    Tokens,
    after_brackets,
    find,
    has,
    inside_brackets,
    keywords,
    name_at,
    outside_brackets,
    phrase,
    says,
    separated,
    text_of,
    word,
)

Effects = Iterator[Effect]
_Rows = Generator[Effect, None, Sources]  # The effects of a query, and then what its rows come from.

_ASSIGNS = {":=", "=", "DEFAULT"}
_MOVES_A_TABLE = re.compile(
    r"^RENAME (?!COLUMN|INDEX)|^ALTER (?:TABLE|VIEW|MATERIALIZED) .*\b(?:RENAME (?:TO|AS)|SET SCHEMA|SWITCH|SWAP WITH"
    r"|EXCHANGE \w*PARTITION|APPEND FROM|PARTITION .*\b(?:FROM [^(]\S*|TO TABLE)|SELECT) "
)
_INCLUDE = re.compile(r"(?:\\(?:ir?|include\w*)\s|:r\s|@@?|START\s|SOURCE\s)\s*['\"]?([^'\";\s]+)", re.IGNORECASE)
_READS_ITS_ARGUMENT = r"(?:CE_COLUMN_TABLE|CE_(?:JOIN|OLAP|CALC)_VIEW|APPLY_FILTER) \("  # In HANA.
_HOUSEKEEPING = r"(?:PG_CATALOG \. \?|SETVAL|DBMS_\w+ \. \?) \("
_BUILT_IN = re.compile(
    r"(?:sys\.)?(?:dbms_|utl_|raise_|pg_|to_reg|object_id$|(?:set|next|curr)val$)"
    r"|(?:\w*\.)*(?:sp|xp)_(?:help|spaceused|refresh|recompile|\w+property)",
    re.IGNORECASE,
)


def with_facts(statement: Statement) -> Statement:
    """One bad statement costs only itself, and one of no known kind is never passed over."""
    if statement.effects:
        return statement
    effects: list[Effect] = []
    try:
        effects += _effects(statement.place, statement.tokens)
    except (NotUnderstood, RecursionError) as error:
        effects.append(Note("unread", str(error) if isinstance(error, NotUnderstood) else "nested too deeply"))
    return statement._replace(effects=effects)


def is_built_in(routine: str) -> bool:
    return bool(_BUILT_IN.match(routine))


def _effects(at: Place, tokens: Tokens) -> Effects:
    first = tokens[0].word
    if any(token.kind == "unclosed" for token in tokens):
        raise NotUnderstood("a quote or a comment is not closed")
    if at.is_procedural and says(tokens, 1, ":=|="):  # A variable may be called `start` or `comment`.
        return _assignment(at, tokens)
    is_call = at.dialect == "oracle" and says(tokens, 1, r"\(|\.")  # Of a procedure called `load`, say.
    if (first in NO_FLOW and not is_call) or says(tokens, 0, "UPDATE STATISTICS|MERGE (?:HISTORY )?DELTA OF"):
        return iter(())
    if first != "ALTER" and defined_kind(tokens, 0) is not None:
        return _create(at, tokens)
    if (first in ("SET", "DECLARE", "LET") or first not in _HANDLERS) and find(tokens, {"CURSOR"}) < len(tokens):
        return _cursor(at, tokens[first in ("CURSOR", "SET", "DECLARE", "LET") :])
    if first in _HANDLERS:
        return _HANDLERS[first](at, tokens)
    if at.is_procedural and find(tokens, _ASSIGNS) < find(tokens, {"SELECT", "SET", "INTO"}):
        return _assignment(at, tokens)
    if (at.is_procedural or first.startswith("SP_")) and not has(tokens, "SELECT", "INTO", "SET", "JOIN"):
        is_call = word(tokens, name_at(tokens, 0)[1]) in ("(", "") or at.dialect in TRANSACT_SQL
        return _call(at, tokens) if is_call else _assignment(at, tokens)
    raise NotUnderstood(f"not understood as {at.dialect}")


def _after_modifiers(tokens: Tokens) -> int:
    """The index of the name that a statement's verb acts on."""
    start = 1
    while word(tokens, start) in ("INTO", "FROM", "ONLY", "IGNORE", "TEMPORARY", "TABLE", "VIEW", "IF", "EXISTS"):
        start += 1
    return start


# Queries and changes


def _query(at: Place, tokens: Tokens) -> Effects:
    tokens, into = without_into(tokens)
    verb = find(tokens, {*CHANGE_WORDS, "SELECT"})
    is_change = word(tokens, verb) in CHANGE_WORDS
    if is_change or into or has(tokens, "FROM", "TABLE", "INSERT", "UPDATE"):
        rows = yield from _rows(at, tokens)
    else:
        rows = _mentioned(at, tokens)
        for item in separated(tokens[1:]):
            yield from _calls_in(at, item, is_statement=True)
    if into and names_a_table(at, into):
        yield Write(Node(into.names[0]), rows, "declare" if into.is_temporary and not into.is_output else "add")
    elif variables := dict.fromkeys(into.names) if into else assigned_variables(tokens):
        is_single = not (into and into.is_bulk) and not _gathers(tokens)
        yield from (_assigned(at, name, rows, is_single, value) for name, value in variables.items())
    elif (at.routine.name and has(tokens, "RETURNING")) if is_change else not says(tokens, verb + 1, _HOUSEKEEPING):
        yield Write(at.routine.result, rows)


def names_a_table(at: Place, into: Into) -> bool:
    """As against variables."""
    has_select_into = at.dialect in ("postgres", "redshift", "duckdb", "materialize", "hana")
    return at.dialect in TRANSACT_SQL or into.is_temporary or (has_select_into and not (at.in_block or into.is_output))


def _rows(at: Place, query: Tokens) -> _Rows:
    """A query, a change that may return rows, or a string that holds either."""
    if not says(query, 0, f"{QUERY}|FROM|{'|'.join(CHANGE_WORDS)}|\\("):
        return (yield from _run(at, query[word(query, 0) in ("EXEC", "EXECUTE") :]))
    if (rows := (yield from _plain_change(at, query))) is not None:
        return rows
    try:
        reads, writes = analyse(query, at.dialect)
    except NotUnderstood as error:  # Its target still counts: a temp table must not pass for a lasting one.
        yield Note("unread", str(error))
        return set()
    nodes = {*reads, *(node for target, sources in writes for node in (Node(target), *sources))}
    tables = {at.routine.variable(node.name, of_rows=each) for node in nodes for each in (True, False) if not node.via}
    mentioned = _mentioned(at, without_column_list(query)) - tables
    if functions := {node.name.rpartition(".")[2].lower(): node.name for node in nodes if node.kind == "result"}:
        for index, token in enumerate(query[:-1]):
            if query[index + 1].word == "(" and (name := functions.get(token.value.lower())):
                yield Call(name, list(_arguments(at, inside_brackets(query, index + 1))))
    yield from (Write(Node(target), {*sources, *mentioned}) for target, sources in writes)
    return {*reads, *mentioned}


def _plain_change(at: Place, tokens: Tokens) -> Generator[Effect, None, Sources | None]:
    """A change that needs no parser, as it names no second table."""
    verb = word(tokens, 0)
    target, end = name_at(tokens, _after_modifiers(tokens))
    rest = tokens[end:]
    if verb not in CHANGE_WORDS or not target or has(rest, "SELECT", "FROM", "USING", "JOIN", "TABLE", "INTO"):
        return None
    if verb == "INSERT" and (run := find(rest, {"EXEC", "EXECUTE"})) < len(rest):
        sources = yield from _executed(at, rest[run:])
    elif verb != "MERGE" and has(rest, "VALUES") and says(rest, 0, r"\(|VALUES|DEFAULT|OVERRIDING"):
        sources = _mentioned(at, rest[find(rest, {"VALUES"}) :])
    elif verb in ("UPDATE", "DELETE") and (says(rest, 0, r"(?:AS )?(?:\w+ )?(?:SET|WHERE)") or not rest):
        sources = _mentioned(at, rest)
    else:
        return None
    yield Write(Node(target), sources, "add" if rest else "replace")
    return {*sources, Node(target)}


def _mentioned(at: Place, tokens: Tokens, *, with_cursors: bool = False) -> Sources:
    """The names that stand where a variable can."""
    words = ["", *(token.word for token in tokens), ""]
    names = {
        token.value
        for token, before, after in zip(tokens, words, words[2:], strict=False)
        if token.kind == "variable"
        or (token.is_name and before not in (".", "AS") and not (before in ("SET", ",") and after == "="))
    }
    of_rows = (name for name in names if with_cursors or name.startswith(":"))
    return {*map(at.routine.variable, names), *(at.routine.variable(name, of_rows=True) for name in of_rows)}


def _gathers(query: Tokens) -> bool:
    """Whether one value stands for many rows."""
    return bool(re.search(r"\b(?:ARRAY|ARRAY_AGG|JSONB?_AGG) \( ", phrase(query, 0, len(query))))


# Variables and cursors


def _assignments(at: Place, tokens: Tokens) -> Effects:
    for each in separated(tokens[1:]):
        yield from _assignment(at, each)


def _assignment(at: Place, tokens: Tokens) -> Effects:
    """`x := ...`, `@x int = ...` and the like, or a declaration with no value."""
    name, end = name_at(tokens, 0)
    sign = find(tokens, _ASSIGNS)
    expression = tokens[sign + 1 :]
    if says(expression, 0, "SELECT|WITH") or says(tokens, 1, "(?:AS )?TABLE"):  # A table variable.
        rows = (yield from _rows(at, expression)) if expression else set()
        yield Write(at.routine.variable(name, of_rows=True), rows, "declare")
    elif not expression:
        yield Write(at.routine.variable(name), mode="declare")
    else:
        rows, is_single = yield from _value(at, expression)
        if word(tokens, sign - 1) == "+":
            expression, rows = tokens[:sign] + expression, {*rows, at.routine.variable(name)}
        is_element = word(tokens, end) in ("(", "[")
        write = _assigned(at, name + "." * is_element, rows, is_single, expression)
        is_declaration = end < sign and not is_element and word(tokens, end) != "+"
        yield write._replace(mode="declare") if is_declaration else write


def _assigned(at: Place, name: str, rows: Sources, is_single: bool = False, value: Tokens | None = None) -> Write:
    """To set one field or element keeps the others."""
    if "." in name:
        return Write(at.routine.variable(name), rows, "add", is_single)
    return Write(at.routine.variable(name), rows, "replace", is_single, value)


def _value(at: Place, expression: Tokens) -> Generator[Effect, None, tuple[Sources, bool]]:
    """What an expression comes from, and whether it is a single value."""
    if says(expression, 0, _READS_ITS_ARGUMENT):
        return {Node(name_at(expression, 2)[0])}, False
    # PL/pgSQL takes a whole query without its SELECT: `n := count(*) FROM t`.
    if has(expression, "SELECT") or find(expression, {"FROM"}) < len(expression):
        return (yield from _rows(at, keywords("SELECT") + expression)), not _gathers(expression)
    yield from _calls_in(at, expression)
    return _mentioned(at, expression, with_cursors=True), False


def _return(at: Place, tokens: Tokens) -> Effects:
    """RETURN in all its forms, and PIPE ROW."""
    result = tokens[1 + says(tokens, 1, "QUERY|NEXT|ROW") :]
    if word(tokens, 1) == "QUERY" or says(result, 0, r"(?:\( )*(?:SELECT|WITH)"):
        rows, is_single = (yield from _rows(at, result)), False
    else:
        rows, is_single = yield from _value(at, result)
    if at.routine.name:
        yield Write(at.routine.result, rows, is_single=is_single)


def _cursor(at: Place, tokens: Tokens) -> Effects:
    """`c CURSOR FOR query`, `c IS query`, or what follows OPEN."""
    name, end = name_at(tokens, 0)
    cursor = at.routine.variable(name, of_rows=True)
    if query := tokens[find(tokens, {"FOR", "IS"}) + 1 :]:
        yield Write(cursor, (yield from _rows(at, query)), "replace")
    elif word(tokens, end) == "(":
        yield Write(cursor, _mentioned(at, tokens[end:]))


def _fetch(at: Place, tokens: Tokens) -> Effects:
    into = find(tokens, {"INTO"})
    if 1 < into < len(tokens):
        cursor = Node(tokens[into - 1 - 2 * (word(tokens, into - 1) == "COLLECT")].value, "cursor")
        yield from (_assigned(at, name_at(each, 0)[0], {cursor}) for each in separated(tokens[into + 1 :]))


def _loop(at: Place, tokens: Tokens) -> Effects:
    """`FOR row IN rows`, up to its LOOP."""
    split = find(tokens, {"IN", "AS"})
    over = tokens[split + 1 :]
    rows: Sources
    if word(tokens, 0) == "FOREACH":
        rows = _mentioned(at, over)
    elif any(word(over, index) == "." == word(over, index + 1) for index in outside_brackets(over)):
        rows = set()  # A range of numbers.
    elif says(over, 0, f"{QUERY}|INSERT|UPDATE|DELETE|EXECUTE"):
        rows = yield from _rows(at, over)
    else:
        name, end = name_at(over, 0)
        rows = {Node(name, "cursor"), *_mentioned(at, over[end:])}
    yield from (Write(at.routine.variable(name_at(each, 0)[0]), rows, "local") for each in separated(tokens[1:split]))


# Calls


def _call(at: Place, tokens: Tokens) -> Effects:
    """A statement that starts with the name of a routine."""
    name, end = name_at(tokens, 0)
    arguments = list(_arguments(at, inside_brackets(tokens, end) if word(tokens, end) == "(" else tokens[end:]))
    if name.lower().endswith("sp_rename") and tokens[-1].value.lower() not in ("column", "index"):
        raise NotUnderstood("it renames a table, and links do not follow that")
    if name.startswith(":") or name.lower().endswith(".insert"):  # HANA's `:rows.INSERT(...)`.
        yield Write(at.routine.variable(name, of_rows=True), _mentioned(at, tokens[end:]))
    elif re.search(r"dbms_sql\.(?:column_value|define_array)", name.lower()) and arguments[2:]:
        handle = Node(name_at(arguments[0].value, 0)[0], "cursor")
        yield _assigned(at, name_at(arguments[2].value, 0)[0], {handle})
    elif name.lower().endswith("dbms_sql.parse") and arguments[1:]:
        yield from _cursor(at, arguments[0].value + keywords("FOR") + arguments[1].value)
    else:
        yield Call(name, arguments, is_statement=True)
        yield from _mention(tokens, name)
        outputs = (token for token, mark in pairwise(tokens) if mark.word in ("OUT", "OUTPUT"))
        yield from (Write(at.routine.variable(token.text)) for token in outputs)


def _calls_in(at: Place, expression: Tokens, *, is_statement: bool = False) -> Effects:
    """The call that an expression starts with, if it does."""
    name, end = name_at(expression, 0)
    parser = grammar_of(at.dialect).parser_class
    if (
        name
        and word(expression, end) == "("
        and not (name.upper() in parser.FUNCTIONS or name.upper() in parser.FUNCTION_PARSERS)
    ):
        yield Call(name, list(_arguments(at, inside_brackets(expression, end))), is_statement)
        yield from _mention(expression[: after_brackets(expression, end)], name)


def _arguments(at: Place, tokens: Tokens) -> Iterator[Argument]:
    for each in separated(tokens):
        is_named = word(each, 1) in ("=>", ":=") or (word(each, 1) == "=" and each[0].kind == "variable")
        value = each[2 * is_named : len(each) - (each[-1].word in ("OUT", "OUTPUT"))]
        yield Argument(each[0].value if is_named else "", value, _mentioned(at, value, with_cursors=True))


def _mention(tokens: Tokens, routine: str = "", names: tuple[str, ...] = ()) -> Effects:
    """Its strings may be the names of tables, between which it moves rows unseen."""
    names += tuple(token.value for token in tokens if token.kind == "string" and len(token.text) < 200)
    if names and not is_built_in(routine):
        yield Note("mention", "it names tables, and what it does with them is not known", names, routine)


def _perform(at: Place, tokens: Tokens) -> Effects:
    if word(tokens, 0) == "CALL":
        return _call(at, tokens[1:])
    return (each for item in separated(tokens[1:]) for each in _calls_in(at, item, is_statement=True))


def _execute(at: Place, tokens: Tokens) -> Effects:
    into = find(tokens, {"INTO"})
    after = find(tokens, {"USING"}, into)
    is_bulk = word(tokens, into - 1) == "COLLECT"
    rows = yield from _executed(at, tokens[: into - 2 * is_bulk] + tokens[after:])
    for each in separated(tokens[into + 1 + (word(tokens, into + 1) == "STRICT") : after]):
        yield _assigned(at, name_at(each, 0)[0], rows, is_single=not is_bulk)
    if at.dialect in TRANSACT_SQL and at.routine.name and Node(EXECUTE, "result") in rows:
        yield Write(at.routine.result, rows)


def _executed(at: Place, tokens: Tokens) -> _Rows:
    """EXEC or EXECUTE, of a procedure or of a string."""
    tokens = tokens[1 + 2 * (word(tokens, 2) == "=") :]
    name, end = name_at(tokens, 0)
    if name.upper() == "IMMEDIATE" or name.lower().endswith("sp_executesql"):
        return (yield from _run(at, tokens[end:]))
    if name.startswith("@"):
        raise NotUnderstood(DYNAMIC)
    if not name or (at.dialect not in (*TRANSACT_SQL, "oracle", "teradata") and name.upper() != "TASK"):
        return (yield from _run(at, tokens))
    yield from _call(at, tokens)
    return {Node(name, "result")}


def _run(at: Place, tokens: Tokens) -> _Rows:
    """A string, and then what is bound to it."""
    end = find(tokens, {"USING", "AT"})
    yield Call(EXECUTE, [*_arguments(at, tokens[:end]), *_arguments(at, tokens[end + 1 :])])
    return {Node(EXECUTE, "result")}


def _prepare(at: Place, tokens: Tokens) -> Effects:
    """A prepared statement is a variable that holds its text, unless it is written out and can be read at once."""
    is_text = word(tokens, 2) == "FROM"
    yield _assigned(at, name_at(tokens, 1)[0], set(), value=tokens[3:] if is_text else [])
    if not is_text and has(statement := tokens[find(tokens, {"AS"}) + 1 :], *CHANGE_WORDS):
        yield from _rows(at, statement)


def _client_command(at: Place, tokens: Tokens) -> Effects:
    if (text := text_of(tokens)).startswith("\\gexec"):
        raise NotUnderstood(DYNAMIC)
    if include := _INCLUDE.match(text):
        yield Note("include", include[1])


# Definitions


def _create(at: Place, tokens: Tokens) -> Effects:
    kind = defined_kind(tokens, 0) or 0
    if word(tokens, kind) in ("TABLE", "VIEW", "SYNONYM", "STREAM"):
        yield from _create_table(at, tokens, kind)
    elif word(tokens, kind) == "RULE":
        if has(tokens[find(tokens, {"DO"}) :], "SELECT", "INSERT", "UPDATE", "DELETE"):
            raise NotUnderstood("rules are not read")
    elif (has(tokens, "SELECT") and word(tokens, kind) not in ("POLICY", "PIPE")) or has(tokens[:4], "DICTIONARY"):
        if not has(tokens[:4], "SEARCH"):
            raise NotUnderstood("this kind of object is not read")
    elif not kind:
        yield from _mention(tokens)


def _create_table(at: Place, tokens: Tokens, kind: int) -> Effects:
    """`kind` is the index of the word TABLE, or the like."""
    name, end = name_at(tokens, kind + 1 + 3 * says(tokens, kind + 1, "IF NOT EXISTS"))
    if name.upper() in ("", "AS", "SELECT", "IDENTIFIER"):
        raise NotUnderstood(DYNAMIC if name.upper() == "IDENTIFIER" else "it is not clear which table it creates")
    rows = yield from _created_from(at, tokens[end:], is_view=word(tokens, kind) == "VIEW")
    if has(tokens[:kind], "RECURSIVE"):  # It calls itself by its name without the schema.
        rows = {each for each in rows if each.name.lower() != name.lower().rpartition(".")[2]}
    is_temporary = has(tokens[:kind], "TEMP", "TEMPORARY", "VOLATILE") or is_temporary_name(name)
    yield Write(Node(name), rows, "declare" if is_temporary else "create")
    if word(tokens, end) == "TO":  # ClickHouse: a view that feeds a table.
        yield Write(Node(name_at(tokens, end + 1)[0]), {Node(name)})


def query_start(definition: Tokens) -> int | None:
    """Where the query starts in what follows CREATE TABLE or CREATE VIEW."""
    for index in outside_brackets(definition):
        is_after_as = word(definition, index - 1) == "AS" and says(definition, index, f"{QUERY}|FROM")
        if is_after_as or definition[index].word == "SELECT":
            return index
    return None


def _created_from(at: Place, definition: Tokens, *, is_view: bool) -> _Rows:
    if (start := query_start(definition)) is not None:
        return (yield from _rows(at, definition[start:]))
    outermost = [definition[index] for index in outside_brackets(definition)]
    words = phrase(outermost, 0, len(outermost))
    if original := re.search(r"^FOR |\b(?:CLONE|ON TABLE|ON VIEW|LIKE(?= .*WITH DATA)) ", words):
        return {Node(name_at(outermost, words.count(" ", 0, original.end()))[0])}
    if is_view or has(definition, "SELECT") or re.search(r"^AT |(?<!STORE )(?<!STORED )\bAS (?!NODE|EDGE|FILE)", words):
        yield Note("unread", f"not understood as {at.dialect}")
    elif (option := find(definition, {"ENGINE", "OPTIONS"})) < len(definition):  # It may stand for another.
        arguments = inside_brackets(definition, find(definition, {"("}, option))
        is_proxy = says(definition, option, "ENGINE = (?:DISTRIBUTED|BUFFER|MERGE|DICTIONARY)")
        yield from _mention(arguments, names=tuple(token.value for token in arguments if is_proxy and token.is_name))
    return set()


def _alter(at: Place, tokens: Tokens) -> Effects:
    """ALTER or RENAME."""
    if word(tokens, 1) == "TABLE":
        yield Note("columns", "", (name_at(tokens, _after_modifiers(tokens))[0],))
    if word(tokens, 1) == "VIEW" and has(tokens, "SELECT"):
        yield from _create(at, tokens)
    elif _MOVES_A_TABLE.search(phrase(tokens, 0, 30)):
        raise NotUnderstood("it renames or swaps a table, and links do not follow that")


def _drop(at: Place, tokens: Tokens) -> Effects:
    """DROP or TRUNCATE."""
    for each in separated(tokens[_after_modifiers(tokens) :]):
        yield Write(Node(name_at(each, 0)[0]), mode="drop" if word(tokens, 0) == "DROP" else "empty")


def _comment(at: Place, tokens: Tokens) -> Effects:
    if says(tokens, 1, "ON (?:MATERIALIZED |FOREIGN )?(?:TABLE|VIEW)") and tokens[-1].kind == "string":
        name, _ = name_at(tokens, find(tokens, {"TABLE", "VIEW"}) + 1)
        yield Note("description", " ".join(tokens[-1].value.split()), (name,))
    elif says(tokens, 1, "ON COLUMN"):
        yield Note("columns", "", (name_at(tokens, 3)[0].rpartition(".")[0],))


_HANDLERS: dict[str, Callable[[Place, Tokens], Effects]] = {
    **dict.fromkeys(["SELECT", "WITH", "FROM", "VALUES", "TABLE", "(", *CHANGE_WORDS], _query),
    **dict.fromkeys(["SET", "DECLARE", "LET"], _assignments),
    **dict.fromkeys(["RETURN", "PIPE"], _return),
    **dict.fromkeys(["ALTER", "RENAME"], _alter),
    **dict.fromkeys(["DROP", "TRUNCATE"], _drop),
    **dict.fromkeys(["CALL", "PERFORM"], _perform),
    **dict.fromkeys(["EXEC", "EXECUTE"], _execute),
    **dict.fromkeys([COMMAND, "SOURCE"], _client_command),
    **dict.fromkeys(["FOR", "FOREACH"], _loop),
    "COMMENT": _comment,
    "CREATE": _create,
    "FETCH": _fetch,
    "OPEN": lambda at, tokens: _cursor(at, tokens[1:]),
    "PREPARE": _prepare,
}
