"""What a record file says."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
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
# What people write for no owner.
NOBODY = {"-", "--", "–", "—", "?", "n/a", "none", "nobody", "tbd", "unassigned"}
NOBODY |= {"нет", "никто", "не назначен", "не назначено"}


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
        written = self.values.get("owner", "")
        return "" if written.lower() in NOBODY else written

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
    return Record(
        tidy(name), values, _notes(nodes.get("notes"), text) if notes else (), aliases_in(given.get("aliases"))
    )


def probable_names(content: bytes, otherwise: str) -> Record:
    """The names in a file that does not parse, so that its table does not look free under any of them."""
    text = decode(content[:RECORD_BYTES]).text

    def written(key: str) -> str:
        found = re.search(rf"^[ \t]*{key}[ \t]*:(.*(?:\n[ \t]*- .*)*)", text, re.IGNORECASE | re.MULTILINE)
        return re.sub(r"""[ \t]#.*|["']""", "", found[1]).strip() if found else ""

    aliases = re.sub(r"^\[|\]$|^[ \t]*- ", ",", written("aliases"), flags=re.MULTILINE)
    name, pg_object = tidy(written("object")), tidy(written("pg_object"))
    return Record(name or otherwise, {"pg_object": pg_object}, aliases=aliases_in(aliases))


def aliases_in(value: Any) -> tuple[str, ...]:
    if isinstance(value, str) and value.startswith('["'):  # `fields` takes only text, so an agent sends JSON.
        with suppress(ValueError):
            value = json.loads(value, parse_int=str, parse_float=str)
    names = value.split(",") if isinstance(value, str) else value or ()
    return tuple(filter(None, (tidy(_shown(name)) for name in names)))


def _shown(value: Any) -> str:
    if not value or isinstance(value, str):
        return (value or "").strip()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)


def _notes(node: yaml.Node | None, text: str) -> tuple[str, ...]:
    if isinstance(node, yaml.MappingNode):  # Kept by date, or by author.
        return tuple(_keyed_note(key, item, text) for key, item in node.value)
    items = node.value if isinstance(node, yaml.SequenceNode) else [node] if node else []
    return tuple(filter(None, (_note(item, text) for item in items)))


def _note(node: yaml.Node, text: str) -> str:
    """The note as it was meant: to YAML, `- fix: later` is a mapping and `- see #12` ends in a comment."""
    value = yaml_text.value_of(node)
    if isinstance(node, yaml.MappingNode) and node.value:
        return "; ".join(_keyed_note(key, item, text) for key, item in node.value)
    number = (
        _NUMBER_SIGN.match(text, node.end_mark.index) if isinstance(node, yaml.ScalarNode) and not node.style else None
    )
    return (_shown(value) + (number[0] if number else "")).strip()


def _keyed_note(key: yaml.Node, node: yaml.Node, text: str) -> str:
    return f"{key.value}: {_note(node, text)}".strip()
