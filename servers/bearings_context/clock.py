"""Tells the time, and converts it between zones."""

from datetime import UTC, datetime

from bearings.errors import UserError
from bearings.names import key_of
from bearings.wording import counted
from bearings_context.user_zone import user_zone
from bearings_context.written_time import WEEKDAYS, WrittenTime
from bearings_context.zones import Zone, zone_named


def tell_time(now: datetime, zone_name: str, own_zone_name: str) -> str:
    zone = _chosen(zone_name, own_zone_name)
    return _lines(_shown(now, zone), zone.remark(now))


def convert(now: datetime, time: str, source_name: str, target_name: str, own_zone_name: str) -> str:
    target = _chosen(target_name, own_zone_name)
    if key_of(time) in ("now", "сейчас"):
        return _conversion(now, [now], _chosen(source_name, own_zone_name), target)
    written = WrittenTime.read(time)
    source = written.zone or _chosen(source_name, own_zone_name)
    remark = ""
    try:
        moments = _moments(written.on_the_clock(today=now.astimezone(source.rules).date()), source)
        if written.zone and source_name:
            named = zone_named(source_name)
            if all(_offset(moment, named) == _offset(moment, source) for moment in moments):
                source = named
            else:
                remark = f"The time gives its own zone, {source.name}, so source_timezone ({named.name}) was not used."
        return _lines(_conversion(now, moments, source, target), remark)
    except OverflowError:
        raise UserError("That time falls outside the years 1 to 9999. Give a date inside them.") from None


def _chosen(name: str, own_zone_name: str) -> Zone:
    return zone_named(name) if name else user_zone(own_zone_name)


def _moments(wall: datetime, zone: Zone) -> list[datetime]:
    """Each moment, in UTC, at which the zone's clocks show this: two in the hour after they go back."""
    first, second = (wall.replace(tzinfo=zone.rules, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first > second:
        raise UserError(
            f"{wall} does not exist in {zone.name}: the clocks skip it, going forward from "
            f"{_offset(second, zone)} to {_offset(first, zone)} for daylight saving or a change of zone. "
            "Choose an earlier or later time, or give its UTC offset."
        )
    return sorted({first, second})


def _conversion(now: datetime, moments: list[datetime], source: Zone, target: Zone) -> str:
    blocks = [_lines(_shown(moment, source), _shown(moment, target), _distance(now, moment)) for moment in moments]
    if len(blocks) == 2:
        first, second = blocks
        blocks = [
            f"That time happens twice in {source.name}, as the clocks go back.",
            "First:",
            first,
            "Second:",
            second,
        ]
    return _lines(*blocks, *dict.fromkeys(zone.remark(moments[0]) for zone in (source, target)))


def _shown(moment: datetime, zone: Zone) -> str:
    local = moment.astimezone(zone.rules)
    return f"{WEEKDAYS[local.weekday()]}, {local.date()} {local:%H:%M:%S} {_offset(moment, zone)} ({zone.name})"


def _offset(moment: datetime, zone: Zone) -> str:
    return moment.astimezone(zone.rules).isoformat(timespec="seconds")[len("2026-12-25T09:00:00") :]


def _distance(now: datetime, moment: datetime) -> str:
    hours, minutes = divmod(round(abs(moment - now).total_seconds() / 60), 60)
    days, hours = divmod(hours, 24)
    parts = ((days, counted(days, "day")), (hours, f"{hours} h"), (minutes, f"{minutes} min"))
    length = " ".join(text for amount, text in parts if amount)
    if not length:
        return "That is now."
    return f"That is in {length}." if moment > now else f"That was {length} ago."


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
