"""What a user might ask, and the real calls that an agent would make to answer."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from bearings.errors import UserError
from bearings.serving.client import Connection, connected
from bearings.wording import counted
from bearings_cli.demo import warehouse
from bearings_cli.demo.sap_exports import SHOWN
from bearings_cli.servers import SERVERS

_LINES_SHOWN = 7
_REPORT = "ZSD_Q01"


async def play(console: Console, folder: Path, flags: Sequence[str]) -> None:
    """Start each server in a process of its own, as a host does, and talk to them."""
    async with AsyncExitStack() as stack:
        servers = {}
        for name in SERVERS:
            with console.status(f"Starting the {name} server"):
                command = [sys.executable, "-m", "bearings_cli", "serve", name, *flags]
                servers[name] = await stack.enter_async_context(connected(command))
        try:
            await _script(_Chat(console, servers), folder)
            return
        except UserError as error:
            failure = error  # Raised inside the connections, it would come out wrapped in their task groups.
    raise failure


async def _script(chat: "_Chat", folder: Path) -> None:
    chat.user(f"What does the sales report {_REPORT} depend on?")
    await chat.call("lineage", "get_lineage", lines=5, table=_REPORT)
    chat.user(f"Does the ABAP of {SHOWN} read anything that our sheet does not know of?")
    await chat.call("lineage", "describe_table", lines=12, table=SHOWN)
    chat.user("Give me the next table. What does its load do?")
    claim = await chat.call("registry", "claim_next")
    if taken := re.match(r"Claimed (\S+):", claim):
        await chat.call("lineage", "describe_table", lines=2, table=taken[1])
        await _verify(chat, folder, taken[1])
        chat.user("Finish it. What does that unblock?")
        await chat.call("registry", "update_objects", objects=[taken[1]], status="finished")
    chat.user("How far are we, and when will we finish?")
    progress = await chat.call("registry", "get_progress", lines=9)
    if days := re.findall(r"\d{4}-\d\d-\d\d", progress.partition("Forecast")[2].partition("\n")[0]):
        chat.user("How many working days is that, at the latest?")
        today = re.findall(r"\d{4}-\d\d-\d\d", await chat.call("context", "get_current_date_time"))[0]
        await chat.call("calculator", "calculate", expression=f"networkdays(date('{today}'), date('{max(days)}'))")


async def _verify(chat: "_Chat", folder: Path, name: str) -> None:
    if not (warehouse.is_available() and (folder / warehouse.DATABASE).exists()):
        chat.aside("With the extra bearings-mcp[database], a new sample goes on to verify the table against SAP.")
        return
    table = warehouse.table_of(name)
    chat.aside(f"You export {name} from SAP, and the agent writes the load of {table}.")
    warehouse.write_extract(folder, name)
    warehouse.load(folder, [name], loses_signs=True)
    chat.user("Is my rewrite right?")
    await chat.call("registry", "update_objects", lines=1, objects=[name], fields={"pg_object": table})
    await chat.call("registry", "verify_object", lines=9, object=name)
    await chat.call("database", "summarize_rows", table=table, columns=["amount"])
    chat.aside("No amount is negative: the load missed the minus that SAP puts after a number. The agent fixes it.")
    warehouse.load(folder, [name])
    chat.user("And now?")
    await chat.call("registry", "verify_object", object=name)


class _Chat:
    def __init__(self, console: Console, servers: dict[str, Connection]) -> None:
        self._console = console
        self._servers = servers

    def user(self, words: str) -> None:
        self._console.print(Text(f"\n> {words}", style="bold"))

    def aside(self, words: str) -> None:
        self._console.print(Text(f"\n({words})", style="italic"))

    async def call(self, server: str, tool: str, lines: int = _LINES_SHOWN, **arguments: Any) -> str:
        shown = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
        self._console.print(Text(f"  {server}: {tool}({shown})", style="cyan"))
        reply = await self._servers[server].call(tool, arguments)
        if reply.is_error:
            raise UserError(reply.text)
        answer = reply.text.split("\n")
        for line in answer[:lines]:
            self._console.print(Text(f"    {line}"))
        if len(answer) > lines:
            self._console.print(Text(f"    ... and {counted(len(answer) - lines, 'more line')}", style="dim"))
        return reply.text
