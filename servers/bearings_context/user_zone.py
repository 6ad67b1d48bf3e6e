"""The user's own time zone: the setting, else the system's."""

import os
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import tzlocal

from bearings.errors import UserError
from bearings_context.zones import Zone, offset_zone, zone_named

_UNNAMED = (
    "The system's time zone is missing or not recognised, so its current UTC offset is used, "
    "without daylight saving rules. Start the server with --timezone to name it."
)


def user_zone(setting: str) -> Zone:
    if not setting:
        return _system_zone()
    try:
        return zone_named(setting)
    except UserError as error:
        raise UserError(f"Fix this server's --timezone (or BEARINGS_TIMEZONE) and restart it. {error}") from None


def _system_zone() -> Zone:
    """Read on each call, because a laptop changes zones while its servers run."""
    if sys.platform != "win32":
        time.tzset()
    now = datetime.now(UTC)
    offset = now.astimezone().utcoffset() or timedelta()
    named = _named_system_zone()
    if named and (_is_authoritative(named.name) or now.astimezone(named.rules).utcoffset() == offset):
        return named
    return replace(offset_zone(offset), caveat=_UNNAMED)


def _named_system_zone() -> Zone | None:
    try:
        tzlocal.reload_localzone()
        name = tzlocal.get_localzone_name()
        return Zone(ZoneInfo(name), name) if name else None
    except (LookupError, OSError, ValueError):
        return None


def _is_authoritative(name: str) -> bool:
    """Windows' registry and TZ say what the user chose. A name under /etc can be stale, as in many containers."""
    return sys.platform == "win32" or name == os.environ.get("TZ", "").removeprefix(":")
