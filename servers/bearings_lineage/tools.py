"""The lineage server's tools."""

from typing import Annotated, Literal

from bearings.tools.call import Call
from bearings.tools.server import Server
from bearings.tools.tool import Tool
from bearings.tools.toolset import Resource, Toolset
from bearings.workspace import Workspace
from bearings_graph.details import DetailIndex
from bearings_graph.loading import Lineage, current_lineage
from bearings_lineage import check, describe, load_order, paths, search, sides
from bearings_lineage.column_lineage import column_chain
from bearings_lineage.table_lineage import Chain, Direction


def _toolset(workspace: Workspace) -> Toolset:
    indexes: dict[str, DetailIndex] = {}

    def current(call: Call) -> Lineage:
        workspace.project().required_lineage()
        return current_lineage(workspace, call)

    def details(lineage: Lineage) -> DetailIndex:
        """One for each side, kept for as long as its graph is."""
        side = lineage.sources[0].side
        index = indexes.get(side)
        if index is None or index.graph is not lineage.graph:
            index = indexes[side] = DetailIndex(lineage)
        return index

    def get_lineage(
        call: Call,
        table: str,
        column: Annotated[str, "Trace only this column"] = "",
        direction: Direction = "upstream",
        depth: Annotated[int | None, "Links to follow; all by default"] = None,
        format: Literal["text", "mermaid"] = "text",
        offset: int = 0,
    ) -> str:
        """A table's whole chain in load order: what it depends on (upstream, the default) or what depends on it.
        `B <- A` means B is loaded from A. For statuses use list_objects."""
        lineage, (key,) = sides.with_tables(current(call), table)
        if column:
            chain, remarks = column_chain(details(lineage), key, column, direction, depth, lineage.notices, call)
        else:
            chain, remarks = Chain(lineage.graph, key, direction, depth, lineage.notices), []
        return chain.as_mermaid() if format == "mermaid" else chain.as_text(offset, remarks)

    def describe_table(call: Call, table: str, offset: int = 0) -> str:
        """What a table's load does: its direct sources and look-ups, columns with their sources, rules and code.
        Read it before rewriting the load."""
        lineage, (key,) = sides.with_tables(current(call), table)
        return describe.description(details(lineage), key, lineage.notices, offset)

    def find_path(call: Call, source: str, target: str, offset: int = 0) -> str:
        """Every table and link by which data flows from source to target, with the process and the row or line that
        states each link."""
        lineage, (first, last) = sides.with_tables(current(call), source, target)
        return paths.between(lineage, first, last, offset)

    def get_load_order(
        call: Call,
        select: Annotated[
            str,
            "Names, globs, is:root or kind:query, by commas; +T adds upstream, T+ downstream, 2+T limits depth, "
            "!T leaves out",
        ] = "",
        offset: int = 0,
    ) -> str:
        """Waves of tables that can load in parallel; all tables by default."""
        return load_order.waves_of(*sides.with_selection(current(call), select), offset)

    def search_tables(call: Call, query: str, offset: int = 0) -> str:
        """Find tables by part of a name or description, their own or a column's, or by glob (* ?)."""
        return search.matching_tables(current(call), details, query, offset)

    def check_lineage(call: Call, offset: int = 0) -> str:
        """What was read from the lineage files and what is doubtful: cycles, look-alike names, rows not read, sheet
        against code or SAP."""
        return check.report(current(call), offset)

    tools = (get_lineage, describe_table, find_path, get_load_order, search_tables, check_lineage)
    return Toolset(
        tools=[Tool(tool) for tool in tools],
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
    "its columns, rules and routine code, paths between tables, load order and search.",
    topic="table lineage, paths and load order",
    tools=_toolset,
    trial=("get_load_order", {}),
    reads_project=True,
)
