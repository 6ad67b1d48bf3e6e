"""A dbt manifest.json, schema v1 to v12."""

import re
from collections import Counter
from typing import Any

from pydantic import BaseModel, ValidationError

from bearings.errors import UserError
from bearings.names import key_of, tidy
from bearings.wording import counted
from bearings_graph.reading import Column, Details, Link, Reading

_TABLE_KINDS = ("model", "seed", "snapshot", "source")
_NEWEST_SCHEMA = 12
_ONLY_DOCUMENTED = "A dbt manifest lists only the columns that the project documents."


class _DependsOn(BaseModel):
    nodes: list[str] | None = None


class _Node(BaseModel):
    name: str
    resource_type: str
    package_name: str = ""
    source_name: str = ""
    version: str | int | float | None = None
    latest_version: str | int | float | None = None
    description: str | None = None
    original_file_path: str | None = None
    depends_on: _DependsOn | None = None
    columns: Any = None  # A fault in these must not cost the node its links.

    def names(self) -> list[str]:
        """What to call it, from the name that dbt users type to the fullest."""
        name = f"{self.source_name}.{self.name}" if self.source_name else self.name
        versioned = name if self.version is None else f"{name}.v{self.version}"
        names = [name] if str(self.version) == str(self.latest_version) else []
        return [tidy(each) for each in (*names, versioned, f"{self.package_name}.{versioned}")]


def is_from_dbt(content: Any) -> bool:
    return isinstance(content, dict) and (bool(_schema(content)) or {"nodes", "parent_map"} <= content.keys())


def read_manifest(label: str, manifest: dict[str, Any]) -> Reading:
    schema = _schema(manifest)
    if schema and schema[1] != "manifest":
        raise UserError(f"{label} is dbt's {schema[1]} file, which holds no lineage. Name manifest.json beside it.")
    if not isinstance(manifest.get("nodes"), dict):
        raise UserError(f"{label} has no `nodes`, so it is not a whole manifest. Run `dbt parse` to write it again.")
    reading = Reading(label, "dbt", unit="node")
    entries = _section(manifest, "nodes") | _section(manifest, "sources") | _section(manifest, "functions")
    nodes = _valid_nodes(entries, reading)
    tables = {node_id: node for node_id, node in nodes.items() if node.resource_type in _TABLE_KINDS}
    names = _distinct_names(tables)
    for node_id, node in tables.items():
        reading.tables[names[node_id]] = tidy(node.description or "")
        if columns := _columns(node):
            reading.details[names[node_id]] = Details(columns, caveats=[_ONLY_DOCUMENTED])
        place = f"{label}, " + (node.original_file_path or node_id).replace("\\", "/")
        for parent in _parents(node, nodes):
            if parent in names:
                reading.links.append(Link(names[parent], names[node_id], place))
            elif parent.startswith(_TABLE_KINDS):
                reading.unread.append(f"{place}: {names[node_id]} depends on {parent}, which the manifest lacks")
    kinds = Counter(node.resource_type for node in tables.values())
    counts = ", ".join(counted(kinds[kind], kind) for kind in _TABLE_KINDS)
    reading.summary.append(f"dbt manifest{f' v{schema[2]}' if schema else ''}: {counts}")
    if schema and int(schema[2]) > _NEWEST_SCHEMA:
        reading.summary.append(f"Its schema is newer than v{_NEWEST_SCHEMA}, and was read as that")
    return reading


def _schema(manifest: dict[str, Any]) -> re.Match[str] | None:
    """The kind of dbt file, and its version."""
    return re.search(r"/dbt/([\w-]+)/v(\d{1,4})", str(_section(manifest, "metadata").get("dbt_schema_version")))


def _section(manifest: dict[str, Any], key: str) -> dict[str, Any]:
    section = manifest.get(key)
    return section if isinstance(section, dict) else {}


def _valid_nodes(entries: dict[str, Any], reading: Reading) -> dict[str, _Node]:
    nodes = {}
    for node_id, entry in entries.items():
        try:
            nodes[node_id] = _Node.model_validate(entry)
        except ValidationError as error:
            if node_id.startswith(_TABLE_KINDS):
                field = ".".join(map(str, error.errors()[0]["loc"])) or "entry"
                reading.unread.append(f"{reading.label}, {node_id}: its {field} is missing or not as dbt writes it")
    return nodes


def _columns(node: _Node) -> list[Column]:
    entries = node.columns.items() if isinstance(node.columns, dict) else ()
    return [
        Column(tidy(name), str(each.get("data_type") or ""), description=tidy(str(each.get("description") or "")))
        for name, each in entries
        if isinstance(each, dict)
    ]


def _parents(node: _Node, nodes: dict[str, _Node]) -> list[str]:
    """What it depends on, directly or through functions."""
    parents: dict[str, None] = {}
    waiting = [node]
    for child in waiting:
        for parent in (child.depends_on and child.depends_on.nodes) or ():
            if parent not in parents and parent in nodes and nodes[parent].resource_type == "function":
                waiting.append(nodes[parent])
            parents[parent] = None
    return list(parents)


def _distinct_names(nodes: dict[str, _Node]) -> dict[str, str]:
    """Each node's shortest name that no other has. Ids that differ only in case are numbered."""
    choices = {
        node_id: list(dict.fromkeys([*node.names(), tidy(node_id), f"{tidy(node_id)} ({number})"]))
        for number, (node_id, node) in enumerate(sorted(nodes.items()), 1)
    }
    while True:
        uses = Counter(key_of(names[0]) for names in choices.values())
        colliding = [names for names in choices.values() if uses[key_of(names[0])] > 1 and len(names) > 1]
        if not colliding:
            return {node_id: names[0] for node_id, names in choices.items()}
        for names in colliding:
            del names[0]
