"""Who changed what, worked out from each file before and after."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from bearings.errors import UserError
from bearings.names import key_of
from bearings.paging import page
from bearings.tools.call import Call
from bearings.wording import counted, listed, shortened
from bearings.yaml_text import YamlError
from bearings_registry.records.file_names import file_name
from bearings_registry.records.record import Record, parse
from bearings_registry.registry import Registry
from bearings_registry.statuses import Statuses
from bearings_registry.stores.interface import FileChange, Revision
from bearings_registry.writes.change import differences

_SPAN = re.compile(r"(\d{1,5}) ?(m|min|minute|h|hour|d|day|w|week)s?")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class _Event(NamedTuple):
    revision: Revision
    name: str
    text: str
    statuses: tuple[str, str] | None  # Before and after, if both can be told.


def history(registry: Registry, call: Call, name: str, since: str, offset: int) -> str:
    start = _moment(since) if since else None
    files, subject = None, ""
    if name:
        with registry.reading(call) as plan:
            item = plan.find(name, broken_too=True)
        files = {file_name(key_of(each)) for each in (item.record.name, *item.record.aliases)}
        files |= {item.entry.file} if item.entry else set()
        subject = f" of {item.name}"
    past = registry.store().history(files, start, call)
    statuses = registry.statuses()
    events = [_event(revision, change, statuses) for revision in past.revisions for change in revision.files]
    objects = len({key_of(event.name) for event in events})
    totals = counted(len(events), "change") + (subject or f" to {counted(objects, 'object')}")
    totals += f" since {_clock(start)}" if start else ""
    lines = (
        " | ".join(filter(None, [_clock(revision.time), revision.author, revision.label, f"{name}: {text}"]))
        for revision, name, text, _ in events
    )
    return page([totals, *_net(events), past.notice], lines, offset)


def _moment(since: str) -> datetime:
    text, now = since.strip().lower(), datetime.now().astimezone()
    try:
        if span := _SPAN.fullmatch(text):
            return now - timedelta(**{_UNITS[span[2][0]]: int(span[1])})
        if text in ("today", "yesterday"):
            text = (now.date() - timedelta(days=text == "yesterday")).isoformat()
        return datetime.fromisoformat(text.upper()).astimezone()
    except (ValueError, OverflowError, OSError):
        raise UserError(
            f"since='{shortened(since)}' is not understood. Give an ISO date or time (2026-06-25, 2026-06-25T09:00), "
            "or a span such as 7d or 12h."
        ) from None


def _clock(moment: datetime) -> str:
    return moment.astimezone().isoformat(sep=" ", timespec="minutes")


def _event(revision: Revision, change: FileChange, statuses: Statuses) -> _Event:
    before, after = _record(change.before), _record(change.after)
    name = record.name if (record := after or before) else change.file
    if change.after is None:
        return _Event(revision, name, "record deleted", None)
    if after is None:
        return _Event(revision, name, f"{change.file} saved broken", None)
    parts = ["new record"] if change.before is None else [] if before else [f"{change.file} repaired"]
    if change.before is not None and before is None:
        return _Event(revision, name, parts[0], None)
    before = before or Record(name)
    old, new = statuses.of(before.status).name, statuses.of(after.status).name
    parts += [f"object {before.name} -> {after.name}"] if before.name != after.name else []
    parts += [f"status {old} -> {new}"] if old != new else []
    parts += [*differences(before, after, width=500), *_note_changes(before, after)]
    return _Event(revision, name, "; ".join(parts) or "no change of status, owner, fields or notes", (old, new))


def _record(content: bytes | None) -> Record | None:
    try:
        return None if content is None else parse(content)
    except YamlError:
        return None


def _note_changes(before: Record, after: Record) -> Iterator[str]:
    old, new = Counter(before.notes), Counter(after.notes)
    yield from (f"note: {shortened(note, 300)}" for note in new - old)
    yield from (f"note removed: {shortened(note, 300)}" for note in old - new)


def _net(newest_first: list[_Event]) -> Iterator[str]:
    """Where each object's status began and ended, so that finishing and reopening cancel out."""
    journeys: dict[str, tuple[str, str]] = {}
    for event in newest_first:
        if event.statuses:
            key, (old, new) = key_of(event.name), event.statuses
            journeys[key] = (old, journeys[key][1] if key in journeys else new)
    moves = Counter(journey for journey in journeys.values() if journey[0] != journey[1])
    if newest_first:
        yield "Net: " + (
            listed([f"{n} {old} -> {new}" for (old, new), n in moves.most_common()]) or "no status changed"
        )
