"""Finds where a statement ends, with or without its semicolon."""

import re
from collections.abc import Container

from bearings_graph.sql.dialects import MYSQL_FAMILY, TRANSACT_SQL
from bearings_graph.sql.tokens import BATCH_END, COMMAND, Tokens, phrase, says, word

QUERY = r"(?:\( )*(?:SELECT|WITH|VALUES|TABLE)"
_CTE = r"WITH (?!HINT |PARAMETERS )(?:RECURSIVE \S+|XMLNAMESPACES|\S+ (?:AS (?:NOT )?(?:MATERIALIZED )?)?\()"

_NO_FLOW = """
    ABORT ANALYSE ANALYZE ASSERT AUDIT BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE CLUSTER COLLECT COMMIT CONTINUE COPY
    DATABASE DBCC DEALLOCATE DENY DESC DESCRIBE DISABLE DISCARD ENABLE EXIT EXPLAIN EXPORT FLUSH GET GOTO GRANT IMPORT
    INSTALL ITERATE KILL LEAVE LIST LISTEN LOAD LOCK MOVE MSCK NOTIFY NULL OPTIMIZE PRAGMA PRINT PURGE PUT QUIT RAISE
    RAISERROR REASSIGN RECONFIGURE REFRESH REINDEX RELEASE RESET RESIGNAL RESTORE REVERT REVOKE ROLLBACK SAVE SAVEPOINT
    SECURITY SHOW SIGNAL START SUBTYPE THROW TYPE UNLISTEN UNLOAD UNLOCK UNSET UNTIL USE VACUUM WAITFOR
"""
NO_FLOW = frozenset(_NO_FLOW.split())  # The verbs that move nothing between tables.
CONDITIONS = ("IF", "ELSIF", "ELSEIF", "WHILE", "WHEN", "CASE")

_NOT_A_KEY_ACTION = r"(?! (?:CASCADE|RESTRICT|NO|SET|ON) )"
# How a statement opens. Most of these words have other uses as well.
_OPENINGS = {
    "SELECT": "SELECT",
    "WITH": r"WITH (?!SCHEMABINDING |ENCRYPTION |VIEW_METADATA |ROWID )"
    r"(?:RECURSIVE|XMLNAMESPACES|\S+ (?:\( [^()]+ \) )?AS \()",
    "INSERT": "INSERT (?:INTO|OVERWRITE|IGNORE|ALL)",
    "UPDATE": r"UPDATE (?!SET )\S+ (?:\. \S+ )*(?:AS )?(?:\S+ )?SET",
    "DELETE": "DELETE FROM",
    "MERGE": "MERGE INTO",
    "UPSERT": r"UPSERT (?:INTO )?\S+ (?:\. \S+ )*(?:SELECT|VALUES|\()",
    "CREATE": "CREATE",
    "ALTER": "ALTER (?:TABLE|VIEW|PROCEDURE)",
    "DROP": "DROP (?:TABLE|VIEW|FUNCTION|PROCEDURE)",
    "TRUNCATE": "TRUNCATE TABLE",
    "CALL": r"CALL (?!FROM |JOIN |WHERE |ON |USING |AS |IN )\w+ (?:\. \S+ )?\(",
    "COMMENT": "COMMENT ON (?:TABLE|VIEW|COLUMN)",
    "GRANT": "GRANT (?:SELECT|ALL)",
    "BEGIN": "BEGIN(?! (?:,|FROM|=) )",
    "DECLARE": "DECLARE",
    "END": "END",
}
# T-SQL needs no semicolons, and reserves the words that open its statements.
_TRANSACT_WORDS = (
    "ALTER BACKUP BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE DBCC DEALLOCATE DENY DROP ELSE EXEC EXECUTE FETCH GOTO "
    "GRANT INSERT OPEN PRINT RAISERROR RESTORE RETURN REVERT REVOKE ROLLBACK SAVE SET THROW USE WAITFOR WHILE"
)
_TRANSACT_OPENINGS = {
    **_OPENINGS,
    **{each: each for each in _TRANSACT_WORDS.split()},
    "IF": r"IF(?! (?:NOT )?EXISTS [^(])",
    "UPDATE": rf"UPDATE(?! \( ){_NOT_A_KEY_ACTION}",
    "DELETE": f"DELETE{_NOT_A_KEY_ACTION}",
    "MERGE": "MERGE(?! (?:JOIN|UNION|RANGE) )",
}
# After these, no statement can be over.
_UNFINISHED = re.compile(
    r"(?:^| )(?:,|:?=|AS|IS|FOR|THEN|DO|OR|AND|BY|WHERE|SELECT|GRANT|REVOKE|DENY|WITH|QUERY|BULK|BY NAME"
    r"|(?:UNION|EXCEPT|INTERSECT|MINUS)(?: ALL| DISTINCT)?) $"
)
_RULE = "CREATE (?:OR REPLACE )?RULE"  # It may hold several statements, in brackets.
# These have other statements inside them, and so end only at a semicolon.
_HOLDS_STATEMENTS = f"FROM|INSERT (?:ALL|FIRST|WHEN)|EXPLAIN|{_RULE}"
_QUERY_WORDS = {"SELECT", "WITH", "VALUES"}
_AWAITED_AFTER = {
    "WITH": {"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "UPSERT"},
    "INSERT": {*_QUERY_WORDS, "EXEC", "EXECUTE"},
    "UPSERT": _QUERY_WORDS,
    "UPDATE": {"SET"},
    "OFFSET": {"FETCH"},
}


def statement_end(tokens: Tokens, start: int, dialect: str, stops: Container[str] = ()) -> int:
    """The index past the statement at `start`, which is never empty. `stops` are further words that end it."""
    openings = _TRANSACT_OPENINGS if dialect in TRANSACT_SQL else _OPENINGS
    first = word(tokens, start)
    # The query after an unknown verb is its own. Taken alone, it would pass for the one that its file is named after.
    is_unknown = tokens[start].kind == "word" and first not in _TRANSACT_OPENINGS and first not in NO_FLOW
    awaits_query = (is_unknown and dialect not in TRANSACT_SQL) or (first == "CREATE" and dialect in MYSQL_FAMILY)
    awaited: Container[str] = _QUERY_WORDS if awaits_query else ()
    holds_statements = says(tokens, start, _HOLDS_STATEMENTS)
    depth = cases = 0
    for index in range(start, len(tokens)):
        current = tokens[index].word
        if index == start:
            depth = int(current == "(")
            awaited = _AWAITED_AFTER.get(current, awaited)
        elif current == ";" and depth and says(tokens, start, _RULE):
            continue
        elif current in (";", BATCH_END, COMMAND):
            return index
        elif depth and current == "CREATE" and says(tokens, index, "CREATE (?:OR|TABLE|VIEW)"):
            return index  # A bracket was left open.
        elif current in ("(", ")"):
            if not depth and "VALUES" in awaited and says(tokens, index - 1, rf"(?!INTO )\S+ {QUERY}"):
                awaited = ()
            depth = max(0, depth + (1 if current == "(" else -1))
        elif depth:
            continue
        elif current == "CASE" or (cases and current in ("END", "ELSE", "THEN", "WHEN")):
            cases += (current == "CASE") - (current == "END")
        elif current in stops:
            return index
        elif current == "WITH" and not says(tokens, index, _CTE):
            continue
        elif current in awaited or current == "OFFSET":
            awaited = _AWAITED_AFTER.get(current, ())
        elif current in openings and not holds_statements:
            if _UNFINISHED.search(phrase(tokens, index - 2, 2)):
                awaited = () if current == "INSERT" else _AWAITED_AFTER.get(current, ())
            elif re.match(f"(?:{openings[current]}) ", phrase(tokens, index, 200 if current == "WITH" else 12)):
                return index
        elif dialect in TRANSACT_SQL and word(tokens, index + 1) == ":":
            return index  # A label.
    return len(tokens)
