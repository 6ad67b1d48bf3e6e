"""The tools that write."""

from collections.abc import Callable
from typing import Annotated

from bearings.tools.call import Call
from bearings.tools.tool import Tool
from bearings.tools.toolset import Toolset
from bearings_registry.statuses import Statuses
from bearings_registry.tools.base import RegistryTools, within_limit


class WritingTools(RegistryTools):
    def toolset(self) -> Toolset:
        project = self.project_at_start()
        choices = {"status": Statuses(project.registry.statuses).names if project else []}
        tools: list[Callable[..., str]] = [self.claim_object, self.release_object, self.update_objects, self.add_note]
        return Toolset([Tool(tool, writes=True, choices=choices) for tool in tools])

    def claim_object(self, call: Call, object: str, take_over: bool = False) -> str:
        """Take an object: makes the user its owner and starts it. take_over overrides another owner; only if the user
        asks."""
        from bearings_registry.writes import actions

        return self.registry.write(call, lambda plan: actions.claim(plan, call.user, object, take_over))

    def release_object(self, call: Call, object: str, note: str = "", take_over: bool = False) -> str:
        """Give up a claim, unfinished. To finish use update_objects."""
        from bearings_registry.writes import actions

        return self.registry.write(call, lambda plan: actions.release(plan, call.user, object, note, take_over))

    def update_objects(
        self,
        call: Call,
        objects: list[str],
        status: str = "",
        owner: Annotated[str, "Hands the work to this person"] = "",
        note: str = "",
        fields: Annotated[dict[str, str] | None, "Free fields; an empty value clears one"] = None,
        take_over: bool = False,
        create: Annotated[bool, "Allow names not in the lineage"] = False,
    ) -> str:
        """Finish, block, reopen or reassign up to 500 objects by exact name, in one commit for the team. take_over as
        in claim_object."""
        from bearings_registry.writes import actions

        names, wanted = within_limit(objects), actions.Update(status, owner, note, fields or {}, take_over, create)
        return self.registry.write(call, lambda plan: actions.update(plan, call.user, names, wanted))

    def add_note(self, call: Call, object: str, note: str) -> str:
        """Add a note to anyone's object; the status stays. All notes are shared and permanent: use neutral words."""
        from bearings_registry.writes import actions

        return self.registry.write(
            call, lambda plan: actions.add_note(plan, call.user, object, note), self_contained=True
        )
