"""Postgres as the target. Each session is one read-only transaction that is never committed."""

import selectors
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg import Connection, RawCursor, errors, pq

from bearings.errors import UserError
from bearings.settings.database import DatabaseSettings
from bearings.tools.call import Call
from bearings.wording import counted
from bearings_warehouse.connection import Database
from bearings_warehouse.model import Catalog, Column, Definition, Kind, Session, Table, Warehouse
from bearings_warehouse.sql import Statement, as_text, bound, identifier, written

_LOCK_SECONDS = 5
_LONGEST_TIMEOUT_SECONDS = 2_000_000  # Postgres takes 2**31 milliseconds.
_ROWS_PER_REPORT = 50_000
_ADVICE: dict[type[psycopg.Error], str] = {
    errors.LockNotAvailable: "Another session holds a lock on the table, perhaps a load. Try again when it is done.",
    errors.QueryCanceled: "Narrow it with `where`, or name fewer columns.",
    errors.InsufficientPrivilege: "Ask for SELECT on it. Where row security hides rows, the login needs BYPASSRLS.",
    errors.ReadOnlySqlTransaction: "The view's own code tries to write, and Bearings only reads.",
    errors.UndefinedFunction: "A column of that type cannot be compared or sorted so.",
    **dict.fromkeys(
        (
            errors.InvalidTextRepresentation,
            errors.InvalidDatetimeFormat,
            errors.DatetimeFieldOverflow,
            errors.NumericValueOutOfRange,
            errors.InvalidEscapeSequence,
        ),
        "Correct that value: it is in `where`, or else in what the view reads.",
    ),
}
# The role or the database may have set any of these otherwise.
_SETTINGS = {
    "lock_timeout": f"{_LOCK_SECONDS}s",
    "row_security": "off",  # An error, in place of rows that are silently left out.
    "DateStyle": "ISO, YMD",
    "IntervalStyle": "postgres",
    "TimeZone": "UTC",
    "extra_float_digits": "3",
    "bytea_output": "hex",
}
_KINDS = {
    **dict.fromkeys(("text", "varchar", "bpchar", "name"), Kind.TEXT),
    **dict.fromkeys(("int2", "int4", "int8", "numeric", "money"), Kind.DECIMAL),
    **dict.fromkeys(("float4", "float8"), Kind.FLOAT),
    **dict.fromkeys(("timestamp", "timestamptz"), Kind.TIMESTAMP),
    "date": Kind.DATE,
    "time": Kind.TIME,
    "bool": Kind.BOOLEAN,
    "uuid": Kind.UUID,
    "bytea": Kind.BYTES,
}

_USER_RELATIONS = """
    pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    AND c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
"""
_TABLES = f"""
    SELECT n.nspname::text, c.relname::text, c.relkind IN ('v', 'm'), c.reltuples::int8 FROM {_USER_RELATIONS}
    WHERE has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
"""
# A domain stands for its base type. A type of the user's own is named without its schema, which may be hidden.
# A primary key does not hold across inherited tables.
_COLUMNS = f"""
    WITH RECURSIVE typed(relation, number, name, type, modifier) AS (
        SELECT c.oid, a.attnum, a.attname::text, a.atttypid, a.atttypmod
        FROM {_USER_RELATIONS} JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid
        WHERE n.nspname = $1 AND c.relname = $2 AND a.attnum > 0 AND NOT a.attisdropped
        UNION ALL
        SELECT relation, number, name, t.typbasetype, t.typtypmod
        FROM typed JOIN pg_catalog.pg_type t ON t.oid = type AND t.typtype = 'd'
    )
    SELECT number, name, has_column_privilege(relation, number, 'SELECT'), k.conkey,
        CASE WHEN n.nspname = 'pg_catalog' THEN format_type(type, modifier) ELSE t.typname::text END,
        CASE WHEN n.nspname = 'pg_catalog' THEN t.typname::text END
    FROM typed JOIN pg_catalog.pg_type t ON t.oid = type AND t.typtype <> 'd'
    JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace
    LEFT JOIN pg_catalog.pg_constraint k ON k.conrelid = relation AND k.contype = 'p'
        AND NOT (SELECT relkind = 'r' AND relhassubclass FROM pg_catalog.pg_class WHERE oid = relation)
    ORDER BY number
"""
# Over every role that the login may become, whether or not it inherits that role's rights.
_RIGHTS = f"""
    WITH roles AS (
        SELECT oid, rolname, rolsuper, rolcreaterole FROM pg_catalog.pg_roles
        WHERE pg_has_role(session_user, oid, 'MEMBER')
    )
    SELECT bool_or(rolsuper), bool_or(rolcreaterole),
        bool_or(rolname IN ('pg_write_server_files', 'pg_execute_server_program')),
        (
            SELECT count(*) FROM {_USER_RELATIONS} WHERE EXISTS (
                SELECT 1 FROM roles r WHERE r.oid IN (c.relowner, n.nspowner)
                OR has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE')
                OR has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE')
            )
        )
    FROM roles
"""


class PostgresWarehouse(Warehouse):
    def __init__(self, settings: DatabaseSettings) -> None:
        self._database = Database(settings.url, "`database.url`", _ADVICE, discreet=True)
        self._schemas = {*settings.schemas, *map(str.lower, settings.schemas)}  # As typed, or as Postgres folds them.
        self.name = settings.name

    @contextmanager
    def session(self, call: Call, folder: Path | None = None) -> Iterator[Session]:
        with self._database.once(call) as connection:
            connection.execute("BEGIN READ ONLY")
            session = _Session(connection, self.name, self._schemas, call)
            # The server gives up first, so that its reason arrives before the connection is cut.
            seconds = min(max(call.seconds_left - 1, 0.5), _LONGEST_TIMEOUT_SECONDS)
            session.pin({**_SETTINGS, "statement_timeout": f"{round(seconds * 1000)}ms"})
            yield session
            connection.execute("ROLLBACK")  # Else a pooler would drop its connection to the server.


class _Session(Session):
    def __init__(self, connection: Connection, database: str, schemas: set[str], call: Call) -> None:
        self._connection, self._database, self._schemas, self._call = connection, database, schemas, call

    def pin(self, settings: dict[str, str]) -> None:
        """For this transaction alone, and only those that this server has: Greenplum 6 has no row security."""
        self._rows(
            "SELECT set_config(name, ($2::text[])[i], true) FROM generate_subscripts($1::text[], 1) i "
            "JOIN pg_catalog.pg_settings ON name = ($1::text[])[i]",
            [list(settings), list(settings.values())],
        )

    def catalog(self) -> Catalog:
        tables = (
            Table(schema, name, is_view, rows if rows > 0 else None)
            for schema, name, is_view, rows in self._rows(_TABLES)
            if not self._schemas or schema in self._schemas
        )
        return Catalog(self._database, tables)

    def define(self, table: Table) -> Definition:
        rows = self._rows(_COLUMNS, [table.schema, table.name])
        columns = {number: _column(name, *types) for number, name, may_read, _, *types in rows if may_read}
        if not columns:
            raise UserError(f"{table.qualified_name} has no columns that may be read. If it is being made, try again.")
        key = rows[0][3] or []
        return Definition(table, list(columns.values()), [columns[n] for n in key] if columns.keys() >= {*key} else [])

    def fetch(self, query: Statement) -> list[tuple[Any, ...]]:
        return self._rows(*bound(query))

    def export(self, query: Statement, file: Path) -> int:
        # COPY takes no parameters. The extended protocol still allows it only one statement.
        text = written(query, lambda value: psycopg.sql.Literal(value).as_string(self._connection))
        line = self._connection.pgconn
        line.send_query_params(f"COPY ({text}) TO STDOUT (FORMAT csv, HEADER)".encode(), None)
        with file.open("wb", buffering=2**20) as output, selectors.DefaultSelector() as selector:
            selector.register(line.socket, selectors.EVENT_READ)

            def receive() -> None:
                selector.select(0.01 if line.flush() else None)
                line.consume_input()

            def result() -> pq.abc.PGresult:
                while line.is_busy():
                    receive()
                outcome = line.get_result()
                if not outcome or outcome.status == pq.ExecStatus.FATAL_ERROR:
                    raise errors.error_from_result(outcome) if outcome else psycopg.OperationalError("no result")
                return outcome

            result()
            rows = 0
            # libpq itself: the driver's own loop over these rows takes twice the time.
            while (row := line.get_copy_data(1))[0] >= 0:
                if not row[0]:
                    receive()
                    continue
                output.write(row[1])
                rows += 1
                if not rows % _ROWS_PER_REPORT:
                    self._call.report(f"copied {rows:,} rows of the table")
            copied = result().command_tuples or 0
            line.get_result()
        return copied

    def sum_of(self, column: Column) -> str:
        # A float is summed as the decimal that it prints as; a direct cast would keep only 15 digits, or 6.
        return as_text(f"sum(CAST({as_text(column.sql) if column.kind is Kind.FLOAT else column.sql} AS numeric))")

    def ways_to_write(self) -> list[str]:
        [(is_superuser, makes_roles, reaches_server, tables)] = self._rows(_RIGHTS)
        ways = {
            "can create roles": makes_roles,
            "can write files or run programs on the server": reaches_server,
            f"can change {counted(tables, 'table')}": tables,
        }
        return ["is a superuser"] if is_superuser else [way for way, holds in ways.items() if holds]

    def _rows(self, text: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        # `binary` forces the extended protocol, in which a statement cannot be followed by a second.
        return RawCursor(self._connection).execute(text.encode(), values, binary=True).fetchall()


def _column(name: str, type: str, built_in: str | None) -> Column:
    sql = f"CAST({identifier(name)} AS numeric)" if built_in == "money" else identifier(name)
    return Column(name, type, _KINDS.get(built_in or "", Kind.OTHER), sql)
