"""Statements that run other code: procedures, SQL in strings, and other scripts."""

import re

from bearings_graph.sql.boundaries import QUERY
from bearings_graph.sql.bridging import Bridges, has_rows
from bearings_graph.sql.clauses import CHANGE_WORDS
from bearings_graph.sql.dialects import TRANSACT_SQL
from bearings_graph.sql.dynamic import text_built
from bearings_graph.sql.lexing import tokenize
from bearings_graph.sql.script import DYNAMIC, GAP, NotUnderstood, Source
from bearings_graph.sql.tokens import Tokens, find, has, name_at, says, text_of, word

_RUNS_TEXT = re.compile(r"sp_executesql|sp_msforeach|sp_sqlexec|dbms_sql\.parse|exec_ddl_statement|dblink_exec")
_BUILT_IN = re.compile(
    r"dbms_|utl_|raise_|pg_catalog\.|setval$|(?:\w*\.)*(?:sp|xp)_(?:help|spaceused|refresh|\w+property)"
)
_HARMLESS_TEXT = re.compile(
    r"\s*(?:TRUNCATE|DROP|ANALY[SZ]E|VACUUM|GRANT|REVOKE|COMMENT|REFRESH|REINDEX|SET|ALTER\s+(?:INDEX|SESSION|SEQUENCE)"
    r"|COPY|BULK\s+INSERT|NOTIFY|ALTER\s+TABLE\s+\S+\s+(?:ADD|DROP|TRUNCATE|ENABLE|DISABLE|OWNER)"
    r"|CREATE\s+(?:UNIQUE\s+)?(?:INDEX|SCHEMA|SEQUENCE))\b[^;]*;?\s*",
    re.IGNORECASE,
)
# A gap before a statement may define names that would pass for tables in it.
_MAY_HIDE_CTES = re.compile(rf"{re.escape(GAP)}[\s(]*(?:SELECT|INSERT|UPDATE|DELETE|MERGE)\b", re.IGNORECASE)
_LOADS = ("insert select from", "create select from", "set select from", "select into from", "merge matched")
_INCLUDE = re.compile(r"(?:\\(?:ir?|include\w*)\s|:r\s|@@?|START\s|SOURCE\s)\s*['\"]?([^'\";\s]+)", re.IGNORECASE)


def is_built_in(procedure: str) -> bool:
    return bool(_BUILT_IN.match(procedure.lower()))


def call(bridges: Bridges, tokens: Tokens) -> None:
    """A call moves no data itself, unless it is handed SQL or the rows of a loop."""
    start = int(word(tokens, 0) in ("CALL", "EXEC", "EXECUTE", "PERFORM", "SELECT"))
    name, end = name_at(tokens, start + 2 * (word(tokens, start + 1) == "="))
    if _RUNS_TEXT.search(name.lower()) or (_holds_sql_text(tokens) and not is_built_in(name)):
        raise NotUnderstood(DYNAMIC)
    if name.lower().endswith("sp_rename") and tokens[-1].value.lower() not in ("column", "index"):
        raise NotUnderstood("it renames a table, and links do not follow that")
    is_call = word(tokens, end) == "(" or word(tokens, 0).startswith("EXEC")
    if is_call and not is_built_in(name) and has_rows(bridges.carried(tokens[end:])):
        raise NotUnderstood(f"rows are handed to {name}, and are not followed into it")


def _holds_sql_text(tokens: Tokens) -> bool:
    """Whether its strings, taken together, read like a statement that moves data."""
    words = re.findall(r"\w+", " ".join(token.value for token in tokens if token.kind == "string").lower())
    return any(_come_in_order(load.split(), words) for load in _LOADS)


def _come_in_order(wanted: list[str], words: list[str]) -> bool:
    rest = iter(words)
    return all(each in rest for each in wanted)


def result_of(execute: Tokens) -> Source:
    """What `INSERT ... EXEC` stores."""
    procedure, _ = name_at(execute, 1)
    if not procedure or procedure.startswith("@") or _RUNS_TEXT.search(procedure.lower()):
        raise NotUnderstood(DYNAMIC)
    return Source(procedure, "result")


def execute(bridges: Bridges, tokens: Tokens) -> Tokens | None:
    """EXEC or EXECUTE. The result is the SQL that it runs, if that is a constant."""
    name, end = name_at(tokens, 1)
    takes_text = name.upper() == "IMMEDIATE" or name.lower().endswith("sp_executesql")
    is_variable = name.startswith("@") and word(tokens, end) != "="
    names_procedures = bridges.dialect in (*TRANSACT_SQL, "oracle", "teradata")
    if (names_procedures and name and not takes_text and not is_variable) or name.upper() == "TASK":
        call(bridges, tokens)
        return None
    if name.lower() in bridges.prepared:
        return None
    argument = tokens[end + 2 * (word(tokens, end + 1) == "=") if takes_text else 1 :]
    end = find(argument, {"USING", "INTO", ","})
    return _run_text(bridges, argument[:end], argument[end:])


def _run_text(bridges: Bridges, expression: Tokens, bindings: Tokens) -> Tokens | None:
    text = text_built(bridges, expression)
    pieces = [token for token in expression if token.word not in ("(", ")", "||", "+")]
    is_constant = bool(pieces) and all(token.kind == "string" for token in pieces)
    sql = tokenize(text, bridges.dialect, pieces[0].line if pieces else bridges.line)
    # In T-SQL, a load may follow a harmless statement with no semicolon between.
    if says(pieces, 0, "(?:FORMAT )?'") and _HARMLESS_TEXT.fullmatch(text) and not _holds_sql_text(pieces):
        return None
    if (says(sql, 0, QUERY) and not has(sql, "INTO", *CHANGE_WORDS)) or _MAY_HIDE_CTES.search(text):
        sql = []
    if not is_constant:  # Even with no gap: a variable may hold another string in another branch.
        raise NotUnderstood(DYNAMIC, [token._replace(line=bridges.line) for token in sql])
    if has(bindings, "INTO") or bridges.carried(bindings):
        raise NotUnderstood("dynamic SQL, whose variables are not followed", sql)
    return sql


def prepare(bridges: Bridges, tokens: Tokens) -> Tokens | None:
    """The result is the statement that it prepares, if that changes a table."""
    bridges.prepared.add(name_at(tokens, 1)[0].lower())
    if word(tokens, 2) == "FROM":
        raise NotUnderstood(DYNAMIC)
    statement = tokens[find(tokens, {"AS"}) + 1 :]
    return statement if has(statement, *CHANGE_WORDS) else None


def client_command(bridges: Bridges, tokens: Tokens) -> None:
    text = text_of(tokens)
    if text.startswith("\\gexec"):
        raise NotUnderstood(DYNAMIC)
    bridges.script.has_other_work |= text.lower().startswith("\\copy")
    if include := _INCLUDE.match(text):
        bridges.script.includes.append((bridges.line, include[1]))
