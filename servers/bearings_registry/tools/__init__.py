"""The registry server's tools. Each imports its rules on first use, since a host waits for the server to start."""

from dataclasses import replace

from bearings.errors import UserError as UserError
from bearings.tools.server import Server
from bearings.tools.tool import Tool as Tool
from bearings.tools.toolset import Toolset, joined
from bearings.workspace import Workspace
from bearings_registry.prompts import PROMPTS
from bearings_registry.statuses import Statuses as Statuses
from bearings_registry.tools.reading import ReadingTools
from bearings_registry.tools.writing import WritingTools


def _toolset(workspace: Workspace) -> Toolset:
    offered = joined([ReadingTools(workspace).toolset(), WritingTools(workspace).toolset()])
    return replace(offered, prompts=PROMPTS).without(offered.withheld)


SERVER = Server(
    name="registry",
    instructions="The team's shared record of this data migration: each table's status, owner, notes and history; "
    "what is ready to take next; claim, release and finish work.",
    topic="statuses, owners, notes, what to take next",
    tools=_toolset,
    trial=("list_objects", {}),
    reads_project=True,
)
