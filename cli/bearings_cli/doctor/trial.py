"""Starts each server as its host would, and asks it something."""

import json
import logging
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO, cast

import anyio

from bearings.serving.client import connected
from bearings.wording import counted, shortened
from bearings_cli.doctor.entries import Configured
from bearings_cli.doctor.report import Report
from bearings_cli.hosts.tool_names import unknown_tools
from bearings_cli.servers import server

_BYTES_A_TOKEN = 4.3  # Measured on these definitions with the o200k tokenizer.
_AT_ONCE = 4


@dataclass
class _Outcome:
    tools: list[dict[str, Any]] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    failure: str = ""  # Why it did not start, or stopped.

    @property
    def tokens(self) -> int:
        size = sum(len(json.dumps(tool, ensure_ascii=False, separators=(",", ":")).encode()) for tool in self.tools)
        return int(round(size / _BYTES_A_TOKEN, -1))


def check_servers(groups: Mapping[str, Sequence[Configured]], report: Report) -> None:
    """Each group is one host's servers. What two hosts start alike is started once."""
    distinct: list[Configured] = []
    for servers in groups.values():
        distinct += [each for each in servers if each not in distinct]
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # It would print a traceback for what is reported below.
    outcomes = anyio.run(_try_all, distinct)
    for title, servers in groups.items():
        report.section(f"Servers, started {title}")
        mine = [outcomes[distinct.index(each)] for each in servers]
        for configured, outcome in zip(servers, mine, strict=True):
            _describe(configured, outcome, report)
        if len(mine) > 1 and not any(outcome.failure for outcome in mine):
            report.ok(f"In all, about {sum(outcome.tokens for outcome in mine):,} tokens on each prompt")


async def _try_all(servers: Sequence[Configured]) -> list[_Outcome]:
    outcomes, turns = [_Outcome() for _ in servers], anyio.Semaphore(_AT_ONCE)

    async def try_in_turn(configured: Configured, outcome: _Outcome) -> None:
        async with turns:
            await _try(configured, outcome)

    async with anyio.create_task_group() as tasks:
        for configured, outcome in zip(servers, outcomes, strict=True):
            tasks.start_soon(try_in_turn, configured, outcome)
    return outcomes


async def _try(configured: Configured, outcome: _Outcome) -> None:
    root = Path(Path.home().anchor)  # Some hosts start their servers there.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            # On Windows the file comes in a wrapper.
            async with connected(configured.command, configured.env, cwd=root, log=cast(TextIO, log)) as client:
                outcome.tools = await client.definitions()
                offered = {tool["name"] for tool in outcome.tools}
                for tool, arguments in (server(name).trial for name in configured.servers if configured.must_answer):
                    if tool in offered and (reply := await client.call(tool, arguments)).is_error:
                        outcome.refusals.append(reply.text)
        except Exception as error:  # The command may be anything, and fail in any way.
            log.seek(0)
            outcome.failure = shortened(log.read().strip().rpartition("\n")[2] or _innermost(error), 300)


def _innermost(error: BaseException) -> str:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error) or repr(error)


def _describe(configured: Configured, outcome: _Outcome, report: Report) -> None:
    name, tools = " + ".join(configured.servers), [tool["name"] for tool in outcome.tools]
    if outcome.failure:
        fix = "Run `bearings install` again. If that fails too, install Bearings itself anew."
        report.problem(f"{name} does not answer: {outcome.failure}", fix)
    elif tools:
        report.ok(f"{name}: {counted(len(tools), 'tool')}, about {outcome.tokens:,} tokens\n{', '.join(tools)}")
    else:
        report.warning(f"{name} offers no tools.", "Leave it out with `install --only`, or name its tools in --tools.")
    for refusal in filter(None, [*outcome.refusals, unknown_tools(configured.settings)]):
        if refusal not in report.problems:
            report.problem(refusal)
