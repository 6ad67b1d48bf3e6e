"""A DuckDB file as the target. It is open only during a session, so that a load can write it in between."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from bearings.errors import UserError
from bearings.settings.database import DatabaseSettings
from bearings.tools.call import Call
from bearings_warehouse.duckdb_engine import cause_of, engine, kind_of, literal
from bearings_warehouse.model import Catalog, Column, Definition, Kind, Session, Table, Warehouse
from bearings_warehouse.sql import Statement, as_text, bound, identifier

_HERE = "database_name = current_database()"
_TABLES = f"""
    SELECT schema_name, table_name, false, estimated_size FROM duckdb_tables() WHERE {_HERE}
    UNION ALL SELECT schema_name, view_name, true, NULL FROM duckdb_views() WHERE {_HERE} AND NOT internal
"""
_KEY = f"""
    SELECT unnest(constraint_column_names) FROM duckdb_constraints()
    WHERE {_HERE} AND schema_name = $1 AND table_name = $2 AND constraint_type = 'PRIMARY KEY'
"""


class DuckDBWarehouse(Warehouse):
    def __init__(self, settings: DatabaseSettings) -> None:
        self._file = Path(settings.url)
        self._schemas = set(map(str.lower, settings.schemas))
        self.name = settings.name

    @contextmanager
    def session(self, call: Call, folder: Path | None = None) -> Iterator[Session]:
        try:
            with engine(call, folder, self._file) as connection:
                connection.execute("SET lock_configuration = true")
                yield _Session(connection, self.name, self._schemas)
        except duckdb.InterruptException:
            raise UserError(f"{self.name} did not answer in time. Narrow the query with `where`.") from None
        except duckdb.Error as error:
            cause = cause_of(error)
            is_held = "lock" in cause or ("Cannot open file" in cause and self._file.is_file())  # As Windows puts it.
            advice = " If another program is writing it, try again when that is done." if is_held else ""
            raise UserError(f"Cannot read {self.name}: {cause}.{advice}") from None


class _Session(Session):
    def __init__(self, connection: DuckDBPyConnection, database: str, schemas: set[str]) -> None:
        self._connection, self._database, self._schemas = connection, database, schemas

    def catalog(self) -> Catalog:
        tables = (Table(*row) for row in self.fetch([_TABLES]))
        return Catalog(self._database, (t for t in tables if not self._schemas or t.schema.lower() in self._schemas))

    def define(self, table: Table) -> Definition:
        columns = {name: _column(name, type) for name, type, *_ in self.fetch([f"DESCRIBE FROM {table.sql}"])}
        key = self._connection.execute(_KEY, [table.schema, table.name]).fetchall()
        return Definition(table, list(columns.values()), [columns[name] for (name,) in key])

    def fetch(self, query: Statement) -> list[tuple[Any, ...]]:
        return self._connection.execute(*bound(query)).fetchall()

    def export(self, query: Statement, file: Path) -> int:
        try:
            [(rows,)] = self.fetch(["COPY (", *query, f") TO {literal(str(file))} (FORMAT csv, HEADER)"])
        except duckdb.Error as error:
            if file.parent.name in str(error).partition("\n")[0]:  # The copy is at fault, not the database.
                raise OSError(errno.ENOSPC, "the copy of the table could not be written") from None
            raise
        return int(rows)

    def sum_of(self, column: Column) -> str:
        # DuckDB has no exact type that holds every float.
        return ("'about ' || " if column.kind is Kind.FLOAT else "") + as_text(f"sum({column.sql})")

    def ways_to_write(self) -> list[str]:
        return []  # A file has no login.


def _column(name: str, type: str) -> Column:
    kind = kind_of(type)
    sql = rf"('\x' || lower(hex({identifier(name)})))" if kind is Kind.BYTES else identifier(name)
    return Column(name, type.lower(), kind, sql)
