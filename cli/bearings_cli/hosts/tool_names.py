"""Checks --tools against all the servers. One server cannot: a name that it lacks may be another's."""

from bearings.names import suggestion
from bearings.settings.flags import Settings
from bearings_cli.servers import SERVERS, toolset_of


def unknown_tools(settings: Settings) -> str:
    """What to correct, or nothing."""
    if not settings.tools:
        return ""
    toolset = toolset_of(SERVERS, settings)
    known = [*(tool.name for tool in toolset.all_tools), *toolset.withheld]
    mistakes = [f"No server has '{name}'.{suggestion(name, known)}" for name in settings.tools if name not in known]
    return " ".join(["Correct --tools.", *mistakes]) if mistakes else ""
