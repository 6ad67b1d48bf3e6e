"""`bearings export`."""

from contextlib import suppress

import click

from bearings.errors import UserError
from bearings.paths import typed_path
from bearings.settings.flags import Settings
from bearings.settings.project import load_project
from bearings.wording import counted, listed
from bearings.workspace import Workspace
from bearings_cli.options import with_settings
from bearings_cli.status_sheets.exporting import status_table
from bearings_cli.terminal import long_call
from bearings_graph.loading import current_lineage
from bearings_registry.api import Registry, broken_files
from bearings_tables.writing import write_table


@click.group()
def export() -> None:
    """Write the links or the statuses to a spreadsheet."""


@export.command()
@click.argument("file")
@with_settings
def edges(settings: Settings, file: str) -> None:
    """Write each link as source,target to FILE: .xlsx, .csv, or - for CSV on stdout."""
    _check_is_no_source(settings, file)
    with long_call(settings, "Reading the lineage") as call:
        load_project(settings).required_lineage()
        lineage = current_lineage(Workspace(settings), call)
    graph = lineage.graph
    rows = [
        (graph.names[source], graph.names[table]) for table in sorted(graph.names) for source in graph.sources[table]
    ]
    write_table(file, "Links", ["source", "target"], rows)
    if lone := [name for table, name in graph.names.items() if not graph.sources[table] and not graph.targets[table]]:
        click.echo(f"Left out {counted(len(lone), 'table')} with no link: {listed(lone, most=5)}", err=True)
    for notice in lineage.notices:
        click.echo(notice, err=True)


@export.command()
@click.argument("file")
@with_settings
def status(settings: Settings, file: str) -> None:
    """Write each object's status, owner, fields, wave, blockers and last note to FILE: .xlsx, .csv, or -."""
    _check_is_no_source(settings, file)
    with long_call(settings, "Reading the registry") as call, Registry(Workspace(settings)).reading(call) as plan:
        table = status_table(plan)
        warnings = [broken_files(plan), *plan.notices]
    if file == "-":
        write_table(file, "Status", *table)  # Progress would be mixed into the output.
    else:
        with long_call(settings, f"Writing {file}"):
            write_table(file, "Status", *table)
        click.echo(f"Wrote {counted(len(table.rows), 'object')} to {file}.")
    for warning in filter(None, warnings):
        click.echo(warning, err=True)


def _check_is_no_source(settings: Settings, file: str) -> None:
    for source in load_project(settings).lineage:
        with suppress(OSError):
            if source.path.samefile(typed_path(file)):
                raise UserError(f"The lineage is read from {file}, and an export would replace it. Name another file.")
