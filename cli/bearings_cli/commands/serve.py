"""`bearings serve`."""

import gc
import logging

import click

from bearings.settings.flags import Settings
from bearings_cli.options import with_settings
from bearings_cli.servers import SERVERS, toolset_of


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True, type=click.Choice(SERVERS))
@with_settings
def serve(settings: Settings, names: tuple[str, ...]) -> None:
    """Run servers for a host: registry, lineage, context, calculator.

    Several names share one process.
    """
    # Imports make many objects and no garbage; frozen, they cost nothing in later collections or at exit.
    gc.disable()
    from bearings.serving.stdio import serve_stdio

    toolset = toolset_of(names, settings)
    gc.freeze()
    gc.enable()
    if unknown := set(settings.tools) - {tool.name for tool in toolset.tools} - toolset.withheld.keys():
        logging.warning("--tools names what %s does not have: %s", toolset.name, ", ".join(sorted(unknown)))
    serve_stdio(toolset, settings.user_name())
