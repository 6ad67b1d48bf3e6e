"""Lineage from SQL scripts.

`lexing` cuts a script into tokens, and `walking` goes through its blocks and routines. `boundaries` says where each
statement ends, and `dispatch` hands it to the module for its kind. `queries` asks sqlglot what a query reads and
writes, and `bridging` follows that through temp tables and variables. The result is a `Script`, which `cache` keeps
and `joining` turns into links. `folder` runs it all.

This module only finds the files. That happens on every call, so it imports none of the above.
"""

import os
from pathlib import Path

_SUFFIXES = (
    *(".sql", ".ddl", ".dml", ".psql", ".pgsql", ".tsql", ".hql", ".bteq"),
    *(".pls", ".plsql", ".pks", ".pkb", ".pck", ".prc", ".fnc", ".trg", ".vw"),
)


def is_sql(file_name: str) -> bool:
    return file_name.lower().endswith(_SUFFIXES)


def sql_files(folder: Path) -> list[Path]:
    """The SQL files at any depth, outside hidden folders. A folder that cannot be listed stands in for its files."""
    found: list[str] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [parent + os.sep + name for name in files if is_sql(name) and not name.startswith(".")]
    return [Path(file) for file in sorted(found + [error.filename for error in errors])]
