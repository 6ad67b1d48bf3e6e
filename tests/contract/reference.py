"""What the model is sent, as files: a snapshot for review, and the manual's tool reference.

After changing a tool, rewrite them with `python -m tests.contract.reference`.
"""

import json
from pathlib import Path

from bearings.settings.flags import Settings
from bearings_cli.servers import SERVERS, toolset_of

ROOT = Path(__file__).parents[2]
_INTRODUCTION = """\
# Tools

Each description is the one that the model reads; `python -m tests.contract.reference` writes this page. `verify_object`
and the database server need `database`, and `show_board` a host with MCP Apps. See also [replies](replies.md).
"""


def toolsets(database="target.duckdb"):
    """With the default statuses, lineage and a database, so that every tool is offered."""
    settings = Settings(lineage=["dependencies.xlsx"], database=database)
    return {name: toolset_of([name], settings) for name in SERVERS}


def expected_files():
    files = {ROOT / "docs/tools.md": _INTRODUCTION + "".join(_section(*server) for server in toolsets().items())}
    for name, toolset in toolsets().items():
        sent = {"instructions": toolset.instructions, "tools": [tool.definition() for tool in toolset.all_tools]}
        files[ROOT / f"tests/contract/snapshots/{name}.json"] = json.dumps(sent, indent=2, ensure_ascii=False) + "\n"
    return files


def _section(name, toolset):
    lines = ["", f"## {name}", "", toolset.instructions]
    for tool in toolset.all_tools:
        schema = tool.definition()["inputSchema"]
        signature = ", ".join(name + "?" * (name not in schema.get("required", ())) for name in schema["properties"])
        lines += ["", f"**`{tool.name}({signature})`**{' (writes)' * tool.writes}: {_as_markdown(tool.description)}"]
        notes = [note for each in schema["properties"].items() if (note := _argument(*each))]
        lines += ["", *notes] if notes else []
    if toolset.prompts or toolset.resources:
        lines += ["", "Also offered:", ""]
        lines += [f"- Prompt `{prompt.name}`: {prompt.description}" for prompt in toolset.prompts]
        lines += [f"- Resource `bearings://{each.kind}/{{name}}`: {each.description}" for each in toolset.resources]
    return "\n".join(lines) + "\n"


def _argument(name, schema):
    """Nothing for one whose name says it all."""
    shape = {"array": "a list", "object": "a mapping"}.get(schema["type"], "")
    choices = ", ".join(f"`{choice}`" for choice in schema.get("enum", ()))
    said = "; ".join(filter(None, [shape, choices, _as_markdown(schema.get("description", ""))]))
    return f"- `{name}`: {said}" if said else ""


def _as_markdown(text):
    return text.replace("*", r"\*")


if __name__ == "__main__":
    for path, text in expected_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
