"""Where the user is, as far as the settings and the machine say."""

import os
import sys

from bearings_context.programs import output_of
from bearings_context.user_zone import user_zone


def describe_location(location: str, zone_name: str) -> str:
    zone = user_zone(zone_name)
    lines = [
        f"Location: {location or 'not set (start the server with --location to set it)'}",
        f"Time zone: {zone.name}",
        f"Locale: {_locale() or 'not set'}",
        zone.caveat,
    ]
    return "\n".join(filter(None, lines))


def _locale() -> str:
    if sys.platform == "win32":
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultLCID(), "")
    chosen = next(filter(None, map(os.environ.get, ("LC_ALL", "LANG"))), "")
    if not chosen and sys.platform == "darwin":  # An app started from the Dock has no LANG.
        return output_of("/usr/bin/defaults", "read", "-g", "AppleLocale")
    return chosen.partition(".")[0]
