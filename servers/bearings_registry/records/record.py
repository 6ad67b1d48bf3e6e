"""What a record file says."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import yaml

from bearings import yaml_text
from bearings.names import key_of, tidy
from bearings.text import decode
from bearings.yaml_text import YamlError, line_of
from bearings_registry.limits import RECORD_BYTES

CORE_KEYS = ("object", "status", "owner", "claimed_at", "notes")
_ONE_VALUE = ("object", "status", "owner", "claimed_at", "pg_object")
_KNOWN_KEYS = {*CORE_KEYS, "pg_object", "aliases"}
_NUMBER_SIGN = re.compile(r"[ \t]+#\d[^\r\n]*")
_OBJECT_LINE = re.compile(r"""^\s*object\s*:\s*["']?([^"'#\r\n]+)""", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Record:
    name: str
    values: Mapping[str, str] = field(default_factory=dict)  # Every other key but the notes, if it has a value.
    notes: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        return self.values.get("status", "")

    @property
    def owner(self) -> str:
        return self.values.get("owner", "")

    @property
    def claimed_at(self) -> str:
        return self.values.get("claimed_at", "")

    @property
    def pg_object(self) -> str:
        return self.values.get("pg_object", "")

    @property
    def fields(self) -> dict[str, str]:
        return {key: value for key, value in self.values.items() if key not in CORE_KEYS}

    def claim_time(self) -> datetime | None:
        """None unless `claimed_at` is an ISO date or time. One without an offset is local."""
        try:
            return datetime.fromisoformat(self.claimed_at).astimezone()
        except (ValueError, OverflowError, OSError):
            return None


def canonical_key(key: str) -> str:
    """`Status` typed by hand is `status`; a free field keeps its spelling."""
    folded = key_of(key)
    return folded if folded in _KNOWN_KEYS else key


def parse(content: bytes) -> Record:
    """Raises YamlError, which names the line."""
    if len(content) > RECORD_BYTES:
        raise YamlError(1, f"the file is over the limit of {RECORD_BYTES // 2**20} MB for a record.")
    text = decode(content).text
    root = yaml_text.compose(text)
    if not isinstance(root, yaml.MappingNode):
        raise YamlError(1, 'a record needs a line such as object: "NAME".')
    nodes = {canonical_key(str(key.value)): value for key, value in root.value}
    given: dict[str, Any] = {}
    for written, value in yaml_text.value_of(root).items():
        key = canonical_key(written)
        line = line_of(nodes.get(key, root))
        if key in given:
            raise YamlError(line, f"the key '{key}' is there twice.")
        if key in _ONE_VALUE and isinstance(value, list | dict) and value:
            raise YamlError(line, f"{key} must be one value, not a list or a mapping.")
        given[key] = value
    name, notes = _shown(given.pop("object", None)), given.pop("notes", None)
    if not name:
        raise YamlError(1, 'a record needs a line such as object: "NAME".')
    values = {key: tidy(shown) if key in _ONE_VALUE else shown for key in given if (shown := _shown(given[key]))}
    return Record(tidy(name), values, _notes(nodes.get("notes"), text) if notes else (), _aliases(given.get("aliases")))


def probable_name(content: bytes) -> str:
    """The object that a file which does not parse seems to be about, or nothing."""
    line = _OBJECT_LINE.search(decode(content[:RECORD_BYTES]).text)
    return tidy(line[1]) if line else ""


def _shown(value: Any) -> str:
    if not value or isinstance(value, str):
        return (value or "").strip()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)


def _aliases(value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value or ()
    return tuple(filter(None, (tidy(_shown(name)) for name in names)))


def _notes(node: yaml.Node | None, text: str) -> tuple[str, ...]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node] if node else []
    return tuple(filter(None, (_note(item, text) for item in items)))


def _note(node: yaml.Node, text: str) -> str:
    """The note as it was meant: to YAML, `- fix: later` is a mapping and `- see #12` ends in a comment."""
    value = yaml_text.value_of(node)
    if isinstance(node, yaml.MappingNode) and node.value:
        return "; ".join(f"{key.value}: {_note(item, text)}".strip() for key, item in node.value)
    number = (
        _NUMBER_SIGN.match(text, node.end_mark.index) if isinstance(node, yaml.ScalarNode) and not node.style else None
    )
    return (_shown(value) + (number[0] if number else "")).strip()
