"""Lineage from SQL scripts. `folder.read_sql` runs it all, and `script.read_script` one file:

    lexer        text to tokens
    splitter     tokens to statements, each with its routine and branches; `boundaries` says where one ends
    statements   each statement to pure `facts`; `queries` asks sqlglot, once `clauses` has taken out what it lacks
    dynamic      the SQL in `strings`, and called routines, read in place
    contraction  temp tables, cursors and variables out, within a file
    linking      routines out, across the files

`columns` takes the same facts down to columns when it is asked, with `tracing` and `schemas`.

This module only finds the files. That happens on every call, so it imports none of the above.
"""

import os
from pathlib import Path

_SUFFIXES = (
    *(".sql", ".ddl", ".dml", ".psql", ".pgsql", ".tsql", ".hql", ".bteq"),
    *(".pls", ".plsql", ".pks", ".pkb", ".pck", ".prc", ".fnc", ".trg", ".vw"),
    *(".hdbprocedure", ".hdbfunction", ".hdbtablefunction", ".hdbview", ".hdbtrigger", ".hdbcalculationview"),
)
# Models of other tools, which hold links of their own.
MODEL_SUFFIXES = (
    *(".calculationview", ".analyticview", ".attributeview", ".hdbflowgraph", ".hdbreptask", ".hdbsynonym"),
    *(".hdbcds", ".hdbdd", ".hdbvirtualtable", ".hdbprojectionview", ".asddls", ".dtsx", ".ktr", ".hpl", ".sqlx"),
)
# These may hold SQL.
_PROGRAM_SUFFIXES = (
    *(".py", ".ipynb", ".scala", ".java", ".js", ".sh", ".ksh", ".bat", ".cmd", ".ps1", ".sas", ".abap", ".amdp"),
    *(".xml", ".j2", ".txt"),
)


def is_sql(file_name: str) -> bool:
    return file_name.lower().endswith(_SUFFIXES)


def sql_files(folder: Path) -> list[Path]:
    """The SQL files at any depth, and other code beside them. A folder that cannot be listed stands for its files."""
    suffixes = (*_SUFFIXES, *MODEL_SUFFIXES, *_PROGRAM_SUFFIXES)
    found: list[str] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith((".", "node_modules", "site-packages"))]
        found += [parent + os.sep + name for name in files if name.lower().endswith(suffixes) and name[0] != "."]
    return [Path(file) for file in sorted(found + [error.filename for error in errors])]
