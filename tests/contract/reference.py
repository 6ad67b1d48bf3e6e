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

Each description here is the one that the model reads. `python -m tests.contract.reference` writes this page from the
code. [Replies](replies.md) covers what all tools share: names, selectors, paging and errors.
"""


def toolsets():
    """With the default statuses, and lineage, so that every tool is offered."""
    settings = Settings(lineage=["dependencies.xlsx"])
    return {name: toolset_of([name], settings) for name in SERVERS}


def expected_files():
    files = {ROOT / "docs/tools.md": _INTRODUCTION + "".join(_section(*server) for server in toolsets().items())}
    for name, toolset in toolsets().items():
        sent = {"instructions": toolset.instructions, "tools": [tool.definition() for tool in toolset.tools]}
        files[ROOT / f"tests/contract/snapshots/{name}.json"] = json.dumps(sent, indent=2, ensure_ascii=False) + "\n"
    return files


def _section(name, toolset):
    lines = ["", f"## {name}", "", toolset.instructions]
    for tool in toolset.tools:
        lines += ["", f"### `{tool.name}`" + (" (writes)" if tool.writes else ""), "", _as_markdown(tool.description)]
        schema = tool.definition()["inputSchema"]
        lines += [""] if schema["properties"] else []
        lines += [_argument(*each, schema.get("required", ())) for each in schema["properties"].items()]
    if toolset.prompts or toolset.resources:
        lines += ["", "### Prompts and resources", ""]
        lines += [f"- Prompt `{prompt.name}`: {prompt.description}" for prompt in toolset.prompts]
        lines += [f"- Resource `bearings://{each.kind}/{{name}}`: {each.description}" for each in toolset.resources]
    return "\n".join(lines) + "\n"


def _argument(name, schema, required):
    kind = " or ".join(f"`{choice}`" for choice in schema.get("enum", ())) or schema["type"]
    description = f": {_as_markdown(schema['description'])}" if "description" in schema else ""
    return f"- `{name}` ({kind}{', required' if name in required else ''}){description}"


def _as_markdown(text):
    return text.replace("*", r"\*")


if __name__ == "__main__":
    for path, text in expected_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
