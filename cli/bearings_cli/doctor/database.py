"""Checks the target database: that it can be read, and that its login can do no more."""

from bearings.errors import UserError
from bearings.names import key_of
from bearings.settings.database import DatabaseSettings
from bearings.settings.project import Project
from bearings.tools.call import Call
from bearings.wording import counted, listed
from bearings_cli.doctor.report import Report
from bearings_warehouse.opening import open_warehouse
from bearings_warehouse.sql import identifier

_READER = "bearings_reader"


def check_database(project: Project, report: Report) -> None:
    """Does nothing where no database is set."""
    if not (settings := project.database):
        return
    report.section("Database")
    try:
        with open_warehouse(settings).session(Call(project.flags.user_name())) as session:
            tables, ways_to_write = session.catalog().tables, session.ways_to_write()
    except UserError as error:
        report.problem(str(error))
    else:
        schemas = sorted({table.schema for table in tables})
        report.ok(f"{settings.name}: {counted(len(tables), 'table')} can be read")
        unseen = [schema for schema in settings.schemas if key_of(schema) not in map(key_of, schemas)]
        if unseen or not tables:
            report.warning(
                f"No table can be read in {listed(unseen) or settings.name}.",
                "Check `database.schemas`, and that the login has USAGE on each schema and SELECT on its tables.",
            )
        if ways_to_write:
            report.warning(
                f"The login {' and '.join(ways_to_write)}. Bearings only reads, but an agent with a shell can use "
                "the login too, and a view runs its own code.",
                f"Make a login that can only read, and name it in `database.url`:\n{_grants(schemas or ['public'])}",
            )
    _check_extracts(settings, report)


def _grants(schemas: list[str]) -> str:
    names = ", ".join(map(identifier, schemas))
    return (
        f"CREATE ROLE {_READER} LOGIN PASSWORD '...';\n"
        f"GRANT USAGE ON SCHEMA {names} TO {_READER};\n"
        f"GRANT SELECT ON ALL TABLES IN SCHEMA {names} TO {_READER};\n"
        f"ALTER DEFAULT PRIVILEGES IN SCHEMA {names} GRANT SELECT ON TABLES TO {_READER};  -- as the tables' owner"
    )


def _check_extracts(settings: DatabaseSettings, report: Report) -> None:
    if not settings.extracts:
        report.warning("No folder of extracts is set, so nothing can be verified.", "Set `database.extracts`.")
    elif not settings.extracts.is_dir():
        report.warning(f"There is no folder {settings.extracts}.", "Make it, or correct `database.extracts`.")
    else:
        report.ok(f"Extracts are in {settings.extracts}")
