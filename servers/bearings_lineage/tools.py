"""The lineage server's tools."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from bearings.errors import UserError
from bearings.tools.call import Call
from bearings.tools.server import Server
from bearings.tools.tool import Tool
from bearings.tools.toolset import Resource, Toolset
from bearings.workspace import Workspace
from bearings_graph.loading import Lineage, current_lineage
from bearings_lineage import chains, checkup, paths, search, waves


def _toolset(workspace: Workspace) -> Toolset:
    def current(call: Call) -> Lineage:
        workspace.project().required_lineage()
        return current_lineage(workspace, call)

    @contextmanager
    def asked(call: Call) -> Iterator[Lineage]:
        """A table may be unknown because its row was not read, so an error has the notices too."""
        lineage = current(call)
        try:
            yield lineage
        except UserError as error:
            raise UserError("\n".join([str(error), *lineage.notices])) from error

    def get_lineage(
        call: Call,
        table: str,
        direction: chains.Direction = "upstream",
        depth: Annotated[int | None, "Links to follow; all by default"] = None,
        format: Literal["text", "mermaid"] = "text",
        offset: int = 0,
    ) -> str:
        """A table's whole chain in load order: what it depends on (upstream, the default) or what depends on it.
        `B <- A` means B is loaded from A. For statuses use list_objects."""
        with asked(call) as lineage:
            chain = chains.Chain(lineage, table, direction, depth)
        return chain.as_mermaid() if format == "mermaid" else chain.as_text(offset)

    def find_path(call: Call, source: str, target: str, offset: int = 0) -> str:
        """Every table and link by which data flows from source to target, with the process and the row or line that
        states each link."""
        with asked(call) as lineage:
            return paths.between(lineage, source, target, offset)

    def get_load_order(
        call: Call,
        select: Annotated[str, "Names or globs, by commas; +T adds upstream, T+ downstream, 2+T limits depth"] = "",
        offset: int = 0,
    ) -> str:
        """Waves of tables that can load in parallel; all tables by default."""
        with asked(call) as lineage:
            return waves.load_order(lineage, select, offset)

    def search_tables(call: Call, query: str, offset: int = 0) -> str:
        """Find tables by part of a name or description, or by glob (* ?)."""
        return search.matching_tables(current(call), query, offset)

    def check_lineage(call: Call, offset: int = 0) -> str:
        """What was read from the lineage files and what is doubtful: cycles, look-alike names, rows not read, sheet
        against code."""
        return checkup.report(current(call), offset)

    return Toolset(
        tools=[Tool(tool) for tool in (get_lineage, find_path, get_load_order, search_tables, check_lineage)],
        resources=[
            Resource(
                kind="lineage",
                description="All that a table is loaded from.",
                tool="get_lineage",
                argument="table",
                names=lambda call: current(call).graph.names.values(),
            )
        ],
    )


SERVER = Server(
    name="lineage",
    instructions="Table dependencies of this data migration: what a table is loaded from, what it feeds, "
    "paths between tables, load order and table search.",
    topic="table lineage, paths and load order",
    tools=_toolset,
    trial=("get_load_order", {}),
    reads_project=True,
)
