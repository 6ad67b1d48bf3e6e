"""A server, described once for `serve`, `install`, `doctor` and the reference."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bearings.tools.toolset import Toolset
from bearings.workspace import Workspace

if TYPE_CHECKING:
    from bearings.settings.project import Project


@dataclass(frozen=True)
class Server:
    name: str
    instructions: str  # One line under 250 characters: some hosts show the model nothing else at first.
    topic: str  # A few words that stand for the instructions when servers share a process.
    tools: Callable[[Workspace], Toolset]
    trial: tuple[str, Mapping[str, str]]  # For `doctor`: a read that fails if the settings, files or store do.
    is_on: Callable[["Project"], bool] = lambda project: True  # Whether `install` adds it unasked.
    reads_project: bool = False
    not_over_http: str = ""  # Why a team cannot share it.

    def toolset(self, workspace: Workspace) -> Toolset:
        offered = self.tools(workspace).narrowed(workspace.settings)
        return replace(offered, name=f"bearings-{self.name}", instructions=self.instructions, topic=self.topic)
