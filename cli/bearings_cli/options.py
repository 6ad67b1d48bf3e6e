"""The flags that every command shares."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import click

from bearings.settings.flags import Settings
from bearings_cli.servers import SERVERS

# Plain text, all of them: a bad value must not stop a server from starting and saying what is wrong.
_OPTIONS = [
    click.option("--config", metavar="FILE", help="The team's bearings.yaml. Default: the nearest from here upward."),
    click.option("--registry", metavar="PATH_OR_URL", help="Where the records are."),
    click.option("--store", metavar="KIND", help="folder, svn, git or postgres."),
    click.option(
        "--lineage", metavar="PATH", multiple=True, help="A sheet, SAP exports, SQL, dbt or OpenLineage. Repeatable."
    ),
    click.option("--database", metavar="URL", help="The target database: a Postgres URL, or a DuckDB file."),
    click.option("--extracts", metavar="DIR", help="The folder of SAP extracts to verify against."),
    click.option("--user", metavar="NAME", help="Who claims and writes. Default: the login name."),
    click.option("--location", metavar="TEXT", help="Where the user is."),
    click.option("--timezone", metavar="ZONE", help="The user's time zone. Default: the system's."),
    click.option("--read-only", is_flag=True, help="Hide the tools that write."),
    click.option("--tools", metavar="A,B", help="Offer only these tools."),
]
_SERVE_ARGUMENTS = [
    click.argument("names", metavar="NAME...", nargs=-1, required=True, type=click.Choice(SERVERS)),
    click.option("--http", metavar="HOST:PORT", help="Serve Streamable HTTP at /mcp instead of stdio."),
    click.option("--tokens", metavar="FILE", help="With --http: a YAML map of user name to bearer token."),
    click.option(
        "--allow-host", metavar="NAME", multiple=True, help="With --http: a name that callers use. Repeatable."
    ),
]


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared flags to a command, which receives them as its `settings` argument."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        flags = {field.name: given.pop(field.name) for field in fields(Settings)}
        command(settings=Settings.from_flags(flags), **given)

    return _decorated(run, _OPTIONS)


def with_serve_arguments(command: Callable[..., None]) -> Callable[..., None]:
    """Those of `serve`, by which `doctor` also reads a host's entries."""
    return _decorated(with_settings(command), _SERVE_ARGUMENTS)


def _decorated(command: Callable[..., None], options: Sequence[Any]) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command
