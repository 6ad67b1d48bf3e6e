"""What a user might ask, and the real calls that an agent would make to answer."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Any

from rich.console import Console
from rich.text import Text

from bearings.errors import UserError
from bearings.serving.client import Connection, connected
from bearings.wording import counted
from bearings_cli.servers import SERVERS

_LINES_SHOWN = 7
_REPORT = "ZSD_Q01"


async def play(console: Console, flags: Sequence[str]) -> None:
    """Start each server in a process of its own, as a host does, and talk to them."""
    async with AsyncExitStack() as stack:
        servers = {}
        for name in SERVERS:
            with console.status(f"Starting the {name} server"):
                command = [sys.executable, "-m", "bearings_cli", "serve", name, *flags]
                servers[name] = await stack.enter_async_context(connected(command))
        try:
            await _script(_Chat(console, servers))
            return
        except UserError as error:
            failure = error  # Raised inside the connections, it would come out wrapped in their task groups.
    raise failure


async def _script(chat: "_Chat") -> None:
    chat.user("What day is it?")
    await chat.call("context", "get_current_date_time")
    chat.user(f"What does the sales report {_REPORT} depend on?")
    await chat.call("lineage", "get_lineage", table=_REPORT)
    chat.user("How much of that is done, and who is stuck?")
    progress = await chat.call("registry", "list_objects", lines=2, select=f"+{_REPORT}")
    await chat.call("registry", "list_objects", select=f"+{_REPORT}", status="blocked")
    if counts := re.match(r"(\d+) objects: .*?(\d+) finished", progress):
        await chat.call("calculator", "calculate", expression=f"round(100 * {counts[2]} / {counts[1]}, 1)")
    chat.user("What can I take next?")
    ready = await chat.call("registry", "list_ready", lines=12)
    if best := re.search(r"^(\S+) \| \d+ downstream", ready, re.MULTILINE):
        chat.user("I'll take the first one.")
        await chat.call("registry", "claim_object", object=best[1])
        chat.user("It is loaded, and the row counts match. What does that unblock?")
        await chat.call(
            "registry", "update_objects", objects=[best[1]], status="finished", note="Row counts match SAP."
        )


class _Chat:
    def __init__(self, console: Console, servers: dict[str, Connection]) -> None:
        self._console = console
        self._servers = servers

    def user(self, words: str) -> None:
        self._console.print(Text(f"\n> {words}", style="bold"))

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
