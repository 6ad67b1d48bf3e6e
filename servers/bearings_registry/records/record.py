"""What a record file says."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import yaml

from bearings import yaml_text
from bearings.names import key_of, tidy
from bearings.text import decode
from bearings.yaml_text import YamlError, line_of
from bearings_registry.limits import RECORD_BYTES

CORE_KEYS = ("object", "status", "owner", "claimed_at", "notes")
PROGRESS_KEYS = ("started_at", "blocked_reason", "finished_sources")  # Written along with a change of status.
VERIFICATION = "verification"
_NOT_FIELDS = {*CORE_KEYS, *PROGRESS_KEYS}
_ONE_VALUE = ("object", "status", "owner", "claimed_at", "pg_object")
_KNOWN_KEYS = {*CORE_KEYS, "pg_object", "aliases"}
_NUMBER_SIGN = re.compile(r"[ \t]+#\d[^\r\n]*")
TOOK_OVER = "took over from"  # Starts the note that an override leaves.
_TAKE_OVER_NOTE = re.compile(rf"\d{{4}}-\d\d-\d\d [^:]+: {TOOK_OVER} ")
# What people write for no owner.
NOBODY = {"-", "--", "–", "—", "?", "n/a", "none", "nobody", "tbd", "unassigned"}
NOBODY |= {"нет", "никто", "не назначен", "не назначено"}


Value = str | int | Sequence["Value"] | Mapping[str, "Value"]


@dataclass(frozen=True, slots=True)
class Record:
    name: str
    values: Mapping[str, str] = field(default_factory=dict)  # Every other key that has a value, as text.
    notes: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    finished_sources: tuple[str, ...] | None = None  # None if they were not recorded.
    verification: Mapping[str, Any] | None = None  # The verdict. As everywhere in a record, its numbers are text.
    verification_key: str = ""  # As this file spells it, whether it holds a verdict or the team's own text.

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
    def started_at(self) -> str:
        return self.values.get("started_at", "")

    @property
    def blocked_reason(self) -> str:
        """Means something only while the status is a blocked one."""
        written = (note for note in reversed(self.notes) if not _TAKE_OVER_NOTE.match(note))
        return self.values.get("blocked_reason") or next(written, "")

    @property
    def fields(self) -> dict[str, str]:
        """The team's own keys."""
        verdict = self.verification_key if self.verification else None
        return {key: value for key, value in self.values.items() if key not in _NOT_FIELDS and key != verdict}

    def claim_time(self) -> datetime | None:
        return _time(self.claimed_at)

    def start_time(self) -> datetime | None:
        """When work first began; in a record that does not say, when it was claimed."""
        return _time(self.started_at) or self.claim_time()

    def changed(self, values: Mapping[str, Value], notes: Sequence[str] = ()) -> "Record":
        """As it will read once these values are set and these notes added."""
        given: dict[str, Any] = dict(self.values)
        given["finished_sources"] = None if self.finished_sources is None else list(self.finished_sources)
        if self.verification:
            given[self.verification_key] = self.verification
        record = _record(self.name, given | as_read(values), (*self.notes, *notes))
        return record if "aliases" in values else replace(record, aliases=self.aliases)


def as_read(value: Any) -> Any:
    """What a value is once it has been written and read again."""
    if isinstance(value, Mapping):
        return {key: as_read(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_read(item) for item in value]
    return None if value is None else str(value)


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
    nodes: dict[str, yaml.Node] = {}
    for written, node in yaml_text.entries_of(root).items():
        key = canonical_key(written)
        if key in nodes:
            raise YamlError(line_of(node), f"the key '{key}' is there twice.")
        if key in _ONE_VALUE and isinstance(node, yaml.CollectionNode) and node.value:
            raise YamlError(line_of(node), f"{key} must be one value, not a list or a mapping.")
        nodes[key] = node
    given = dict(zip(nodes, yaml_text.value_of(root).values(), strict=True))
    name, notes = _shown(given.pop("object", None)), given.pop("notes", None)
    if not name:
        raise YamlError(1, 'a record needs a line such as object: "NAME".')
    return _record(tidy(name), given, _notes(nodes["notes"], text) if notes else ())


def data_of(content: bytes) -> dict[str, Value]:
    """The values of a record that parses, with their lists and mappings as they are."""
    data = yaml_text.load(decode(content).text)
    return {canonical_key(key): value for key, value in data.items() if value is not None}


def _record(name: str, given: Mapping[str, Any], notes: tuple[str, ...]) -> Record:
    values = {key: tidy(shown) if key in _ONE_VALUE else shown for key in given if (shown := _shown(given[key]))}
    sources = given.get("finished_sources")
    spellings = [key for key in values if key_of(key) == VERIFICATION]
    verdicts = [key for key in spellings if isinstance(given[key], dict)]
    return Record(
        name,
        values,
        notes,
        aliases=names_in(given.get("aliases")),
        finished_sources=None if sources in (None, "") else names_in(sources),
        verification=given[verdicts[0]] if verdicts else None,
        verification_key=(*verdicts, *spellings, "")[0],
    )


def _time(text: str) -> datetime | None:
    """None unless it is an ISO date or time. One without an offset is local."""
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def probable_names(content: bytes, otherwise: str) -> Record:
    """The names in a file that does not parse, so that its table does not look free under any of them."""
    text = decode(content[:RECORD_BYTES]).text

    def written(key: str) -> str:
        found = re.search(rf"^[ \t]*{key}[ \t]*:(.*(?:\n[ \t]*- .*)*)", text, re.IGNORECASE | re.MULTILINE)
        return re.sub(r"""[ \t]#.*|["']""", "", found[1]).strip() if found else ""

    aliases = re.sub(r"^\[|\]$|^[ \t]*- ", ",", written("aliases"), flags=re.MULTILINE)
    name, pg_object = tidy(written("object")), tidy(written("pg_object"))
    return Record(name or otherwise, {"pg_object": pg_object}, aliases=names_in(aliases))


def names_in(value: Any) -> tuple[str, ...]:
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


def _notes(node: yaml.Node, text: str) -> tuple[str, ...]:
    if isinstance(node, yaml.MappingNode):  # Kept by date, or by author.
        return tuple(_keyed_note(key, item, text) for key, item in node.value)
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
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
