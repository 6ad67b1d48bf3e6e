"""`bearings export`."""

import click

from bearings.graph.loading import current_lineage
from bearings.settings.flags import Settings
from bearings.tables.writing import write_table
from bearings_cli.options import with_settings
from bearings_cli.terminal import long_call


@click.group()
def export() -> None:
    """Write the links or the statuses to a spreadsheet."""


@export.command()
@click.argument("file")
@with_settings
def edges(settings: Settings, file: str) -> None:
    """Write each link as source,target to FILE: .xlsx, .csv, or - for CSV on stdout."""
    with long_call(settings, "Reading the lineage") as call:
        lineage = current_lineage(settings.project().required_lineage(), call)
    graph = lineage.graph
    rows = [
        (graph.names[source], graph.names[table]) for table in sorted(graph.names) for source in graph.sources[table]
    ]
    rows += [("", name) for table, name in graph.names.items() if not graph.sources[table] and not graph.targets[table]]
    write_table(file, "Links", ["source", "target"], rows)
    for notice in lineage.notices:
        click.echo(notice, err=True)
