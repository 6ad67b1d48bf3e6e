"""Serves one host over standard input and output."""

import io
import signal
import sys

import anyio
from mcp.server.stdio import stdio_server

from bearings.serving.protocol import mcp_server
from bearings.tools.toolset import Toolset


def serve_stdio(toolset: Toolset, user: str) -> None:
    """Returns when the host closes the input."""
    # While serving, the SDK points stdout at stderr. Buffered, a stray print would reach the wire at exit.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    # Python's own handler would wait for the thread that is blocked reading the input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    async def serve() -> None:
        server = mcp_server(toolset, lambda: user)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
