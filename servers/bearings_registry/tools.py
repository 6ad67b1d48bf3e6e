"""The registry server's tools. Each imports its rules on first use, since a host waits for the server to start."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from bearings.errors import UserError
from bearings.settings.flags import Settings
from bearings.tools.call import Call
from bearings.tools.parameters import FREE_TEXT
from bearings.tools.tool import Tool
from bearings.tools.toolset import Resource, Toolset
from bearings_registry.limits import OBJECTS_A_CALL
from bearings_registry.prompts import PROMPTS
from bearings_registry.statuses import Statuses

if TYPE_CHECKING:
    from bearings_registry.registry import Registry


class _Tools:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._registry: Registry | None = None

    @property
    def registry(self) -> "Registry":
        from bearings_registry.registry import Registry

        with self._lock:
            self._registry = self._registry or Registry(self._settings)
            return self._registry

    def get_status(self, call: Call, objects: list[str], offset: int = 0) -> str:
        """Full records by exact name: status, owner, fields, notes. For many or a chain use list_objects."""
        from bearings_registry.queries import details

        with self.registry.reading(call) as plan:
            return details.records(plan, _within_limit(objects), offset)

    def list_objects(
        self,
        call: Call,
        select: Annotated[str, "Names or globs, by commas; +T adds upstream, T+ downstream, 2+T limits depth"] = "",
        status: str = "",
        owner: Annotated[str, 'A name or "me"'] = "",
        text: Annotated[str, "Searches names, fields, notes", FREE_TEXT] = "",
        format: Literal["text", "mermaid"] = "text",
        offset: int = 0,
    ) -> str:
        """Progress and who has what: counts, then each object's status and owner, in load order. All by default."""
        from bearings_registry.queries import listing

        with self.registry.reading(call) as plan:
            found = listing.Listing(plan, call.user, listing.Filters(select, status, owner, text))
            return found.as_mermaid() if format == "mermaid" else found.as_text(offset)

    def list_ready(self, call: Call, select: Annotated[str, "As in list_objects"] = "", offset: int = 0) -> str:
        """What to take next: open, unowned objects whose sources are done, best first; then what holds up most."""
        from bearings_registry.queries import ready

        self._settings.project().required_lineage()
        with self.registry.reading(call) as plan:
            return ready.ready(plan, select, offset)

    def list_allowed_statuses(self) -> str:
        """The team's statuses and their meanings."""
        from bearings_registry.queries import details

        return details.allowed_statuses(self.registry.statuses())

    def get_history(
        self, call: Call, object: str = "", since: Annotated[str, "ISO date or time, or like 7d"] = "", offset: int = 0
    ) -> str:
        """Who changed what and when, newest first. All objects by default."""
        from bearings_registry.queries import history

        return history.history(self.registry, call, object, since, offset)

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

        names, wanted = _within_limit(objects), actions.Update(status, owner, note, fields or {}, take_over, create)
        return self.registry.write(call, lambda plan: actions.update(plan, call.user, names, wanted))

    def add_note(self, call: Call, object: str, note: str) -> str:
        """Add a note to anyone's object; the status stays. All notes are shared and permanent: use neutral words."""
        from bearings_registry.writes import actions

        return self.registry.write(
            call, lambda plan: actions.add_note(plan, call.user, object, note), self_contained=True
        )

    def names(self, call: Call) -> list[str]:
        with self.registry.reading(call) as plan:
            return list(plan.names().values())


def toolset(settings: Settings) -> Toolset:
    tools = _Tools(settings)
    try:
        project = settings.project()
        statuses, has_lineage = Statuses(project.registry.statuses).names, bool(project.lineage)
    except UserError:
        statuses, has_lineage = [], True  # Offer everything: each call says what to fix, and works once it is fixed.
    reads: list[Callable[..., str]] = [
        tools.get_status,
        tools.list_objects,
        tools.list_ready,
        tools.list_allowed_statuses,
        tools.get_history,
    ]
    writes: list[Callable[..., str]] = [tools.claim_object, tools.release_object, tools.update_objects, tools.add_note]
    withheld = {} if has_lineage else {"list_ready": "it needs lineage. Set `lineage` in bearings.yaml, or --lineage."}
    return Toolset(
        name="bearings-registry",
        instructions="The team's shared record of this data migration: each table's status, owner, notes and history; "
        "what is ready to take next; claim, release and finish work.",
        topic="statuses, owners, notes, what to take next",
        tools=[
            *(Tool(read) for read in reads),
            *(Tool(write, writes=True, choices={"status": statuses}) for write in writes),
        ],
        prompts=PROMPTS,
        resources=[Resource("record", "An object's full record.", "get_status", "objects", tools.names)],
    ).without(withheld)


def _within_limit(objects: list[str]) -> list[str]:
    if not 0 < len(objects) <= OBJECTS_A_CALL:
        raise UserError(f"objects takes 1 to {OBJECTS_A_CALL} names in a call, not {len(objects)}.")
    return objects
