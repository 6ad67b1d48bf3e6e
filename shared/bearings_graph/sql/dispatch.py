"""Hands each statement to the code that knows its kind. A statement of no known kind is never passed over."""

from collections.abc import Callable

from bearings_graph.sql import calls, cursors, definitions, statements
from bearings_graph.sql.bridging import Bridges, variable_key
from bearings_graph.sql.clauses import CHANGE_WORDS
from bearings_graph.sql.script import NotUnderstood
from bearings_graph.sql.tokens import COMMAND, Tokens, find, has, says, word

_NO_FLOW = """
    ABORT ANALYSE ANALYZE ASSERT AUDIT BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE CLUSTER COLLECT COMMIT CONTINUE COPY
    DATABASE DBCC DEALLOCATE DENY DESC DESCRIBE DISABLE DISCARD ENABLE EXIT EXPLAIN EXPORT FLUSH GET GOTO GRANT IMPORT
    INSTALL ITERATE KILL LEAVE LIST LISTEN LOAD LOCK MOVE MSCK NOTIFY NULL OPTIMIZE PRAGMA PRINT PURGE PUT QUIT RAISE
    RAISERROR REASSIGN RECONFIGURE REFRESH REINDEX RELEASE RESET RESIGNAL RESTORE REVERT REVOKE ROLLBACK SAVE SAVEPOINT
    SECURITY SHOW SIGNAL START SUBTYPE THROW TYPE UNLISTEN UNLOAD UNLOCK UNSET UNTIL USE VACUUM WAITFOR
"""
_HANDLERS: dict[str, Callable[[Bridges, Tokens], Tokens | None]] = {
    **dict.fromkeys(_NO_FLOW.split(), lambda bridges, tokens: None),
    **dict.fromkeys(["SELECT", "WITH", "FROM", "VALUES", "TABLE", "(", *CHANGE_WORDS], statements.query),
    **dict.fromkeys(["SET", "DECLARE", "LET"], statements.assignments),
    **dict.fromkeys(["RETURN", "PIPE"], statements.give_back),
    **dict.fromkeys(["ALTER", "RENAME"], definitions.alter),
    **dict.fromkeys(["DROP", "TRUNCATE"], definitions.drop),
    **dict.fromkeys(["CALL", "PERFORM"], calls.call),
    **dict.fromkeys(["EXEC", "EXECUTE"], calls.execute),
    **dict.fromkeys([COMMAND, "SOURCE"], calls.client_command),
    **dict.fromkeys(["FOR", "FOREACH"], cursors.loop),
    "COMMENT": definitions.comment,
    "CREATE": definitions.create,
    "FETCH": cursors.fetch,
    "OPEN": cursors.open_for,
    "PREPARE": calls.prepare,
}


def dispatch(bridges: Bridges, tokens: Tokens) -> Tokens | None:
    """Record what a statement does. The result is any SQL inside it that is still to be walked."""
    first = word(tokens, 0)
    takes_bare_names = bridges.is_procedural or bridges.is_declaring
    if any(token.kind == "unclosed" for token in tokens):
        raise NotUnderstood("a quote or a comment is not closed")
    if bridges.is_procedural and not bridges.routine.blocks and tokens[0].is_name:
        bridges.routine.declared.add(variable_key(tokens[0].value))
    bridges.script.has_other_work |= first in ("CALL", "EXEC", "EXECUTE", "COPY", "BULK", "REFRESH")
    if says(tokens, 0, "UPDATE STATISTICS"):
        return None
    if says(tokens, 0, "REPLACE VIEW"):  # Teradata.
        definitions.create(bridges, tokens)
    elif takes_bare_names and says(tokens, 1, ":=|="):  # A variable may be called `start` or `comment`.
        statements.assignment(bridges, tokens)
    elif (first in ("SET", "DECLARE", "LET") or first not in _HANDLERS) and find(tokens, {"CURSOR"}) < len(tokens):
        cursors.declare(bridges, tokens)
    elif first in _HANDLERS:
        return _HANDLERS[first](bridges, tokens)
    elif takes_bare_names and statements.is_assignment(tokens):
        statements.assignment(bridges, tokens)
    elif (takes_bare_names or first.startswith("SP_")) and not has(tokens, "SELECT", "INTO", "SET", "JOIN"):
        calls.call(bridges, tokens)  # Or a declaration.
    else:
        raise NotUnderstood(f"not understood as {bridges.dialect}")
    return None
