"""The flags that every command shares."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from bearings.settings.flags import Settings

# Plain text, all of them: a bad value must not stop a server from starting and saying what is wrong.
_OPTIONS = [
    click.option("--config", metavar="FILE", help="The team's bearings.yaml. Default: the nearest from here upward."),
    click.option("--registry", metavar="PATH_OR_URL", help="Where the records are."),
    click.option("--store", metavar="KIND", help="folder, svn, git or postgres."),
    click.option("--lineage", metavar="PATH", multiple=True, help="A sheet, SQL, dbt or OpenLineage file. Repeatable."),
    click.option("--user", metavar="NAME", help="Who claims and writes. Default: the login name."),
    click.option("--location", metavar="TEXT", help="Where the user is."),
    click.option("--timezone", metavar="ZONE", help="The user's time zone. Default: the system's."),
    click.option("--read-only", is_flag=True, help="Hide the tools that write."),
    click.option("--tools", metavar="A,B", help="Offer only these tools."),
]


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared flags to a command, which receives them as its `settings` argument."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        flags = {field.name: given.pop(field.name) for field in fields(Settings)}
        command(settings=Settings.from_flags(flags), **given)

    decorated: Callable[..., None] = run
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
