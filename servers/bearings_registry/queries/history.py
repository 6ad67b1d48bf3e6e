"""Who changed what, and when."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from bearings.errors import UserError
from bearings.names import key_of
from bearings.paging import page
from bearings.tools.call import Call
from bearings.wording import counted, listed, shortened
from bearings_registry.queries.events import Event, events
from bearings_registry.records.file_names import file_name
from bearings_registry.registry import Registry

_SPAN = re.compile(r"(\d{1,5}) ?(m|min|minute|h|hour|d|day|w|week)s?")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def history(registry: Registry, call: Call, name: str, since: str, offset: int) -> str:
    start = _moment(since) if since else None
    files, subject = None, ""
    if name:
        with registry.reading(call) as plan:
            item = plan.find(name, broken_too=True)
        files = {file_name(key_of(each)) for each in (item.record.name, *item.record.aliases)}
        files |= {item.entry.file} if item.entry else set()
        subject = f" of {item.name}"
    found, notice = _past(registry, files, start, call)
    objects = len({key_of(event.name) for event in found})
    totals = counted(len(found), "change") + (subject or f" to {counted(objects, 'object')}")
    totals += f" since {_clock(start)}" if start else ""
    lines = (
        " | ".join(filter(None, [_clock(revision.time), revision.author, revision.label, f"{name}: {text}"]))
        for revision, _, _, name, text, _ in found
    )
    return page([totals, *_net(found), notice], lines, offset)


def _past(registry: Registry, files: set[str] | None, start: datetime | None, call: Call) -> tuple[list[Event], str]:
    """The events of these files, and of those that they were moved from."""
    past = registry.store().history(files, start, call)
    found = [event for event in events(past.revisions, registry.statuses()) if files is None or event.file in files]
    if files is not None and (earlier := {event.earlier_file for event in found} - files):
        return _past(registry, files | earlier, start, call)
    return found, past.notice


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


def _net(newest_first: list[Event]) -> Iterator[str]:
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
