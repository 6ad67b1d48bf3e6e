"""Checks --tools against all four servers. One server cannot: a name that it lacks may be another's."""

from bearings.errors import UserError
from bearings.names import suggestion
from bearings.settings.flags import Settings
from bearings_cli.servers import SERVERS, toolset_of


def require_known_tools(settings: Settings) -> None:
    if not settings.tools:
        return
    toolset = toolset_of(SERVERS, settings)
    known = [*(tool.name for tool in toolset.tools), *toolset.withheld]
    unknown = [
        f"no server has a tool '{name}'.{suggestion(name, known)}" for name in settings.tools if name not in known
    ]
    if unknown:
        raise UserError(f"Correct --tools: {' '.join(unknown)}")
