"""`bearings call`."""

import click

from bearings.errors import UserError
from bearings.settings.flags import Settings
from bearings.text import from_system
from bearings.tools.call import Call
from bearings_cli.options import with_settings
from bearings_cli.servers import SERVERS, toolset_of
from bearings_cli.terminal import progress_line


@click.command()
@click.argument("tool")
@click.argument("arguments", metavar="[ARG=VALUE]...", nargs=-1)
@with_settings
def call(settings: Settings, tool: str, arguments: tuple[str, ...]) -> None:
    """Run one tool and print its reply.

    Lists and objects are JSON, as in: bearings call get_status 'objects=["A","B"]'
    """
    with progress_line(tool) as report:
        patient = Call(settings.user_name(), report=report, is_patient=True)
        reply = toolset_of(SERVERS, settings).run(tool, _named(arguments), patient)
    click.echo(reply.text, err=reply.is_error)
    raise SystemExit(int(reply.is_error))


def _named(arguments: tuple[str, ...]) -> dict[str, str]:
    named: dict[str, str] = {}
    for argument in arguments:
        name, equals, value = from_system(argument).partition("=")
        if not equals:
            raise UserError(f"Write '{argument}' as ARG=VALUE, as in table=ORDERS.")
        if name in named:
            raise UserError(f'{name} is given twice. For several values write a JSON list: {name}=["A","B"].')
        named[name] = value
    return named
