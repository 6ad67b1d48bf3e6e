"""From the ways people name a time zone to its rules."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from bearings.errors import UserError
from bearings.names import key_of, suggestion
from bearings.wording import shortened
from bearings_context import abbreviations

_OFFSET = re.compile(
    r"(?P<base>utc|gmt|msk|мск)? ?(?P<sign>[-+]) ?(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?", re.ASCII
)
_MOSCOW_OFFSET = timedelta(hours=3)
_LARGEST_OFFSET = timedelta(hours=14)
# Names under these are places. The rest, such as US/Central and Brazil/West, do not end in a city.
_AREAS = ("Africa", "America", "Antarctica", "Arctic", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
# These end such a name too, but are not cities, or would as likely mean a place elsewhere.
_NOT_CITIES = {"north", "south", "west", "center", "victoria", "samoa", "san juan", "san luis", "petersburg"}
_OTHER_CITIES = {
    "Europe/Moscow": ("Москва", "Москве", "Санкт-Петербург", "Saint Petersburg", "St Petersburg", "Казань", "Kazan"),
    "Europe/Kaliningrad": ("Калининград",),
    "Europe/Minsk": ("Минск",),
    "Europe/Samara": ("Самара",),
    "Asia/Almaty": ("Алматы",),
    "Asia/Yekaterinburg": ("Екатеринбург",),
    "Asia/Novosibirsk": ("Новосибирск",),
    "Asia/Vladivostok": ("Владивосток",),
    "Asia/Kolkata": ("Mumbai", "Delhi", "New Delhi", "Bangalore", "Bengaluru"),
    "Asia/Shanghai": ("Beijing",),
}


@dataclass(frozen=True)
class Zone:
    rules: tzinfo
    name: str
    caveat: str = ""
    seasonal_in: str = ""  # For an abbreviation such as EST: the zone that people often mean by it all year.

    def remark(self, moment: datetime) -> str:
        """What a reader must know to trust this zone at that moment; usually nothing."""
        if self.seasonal_in:
            offset = moment.astimezone(ZoneInfo(self.seasonal_in)).utcoffset() or timedelta()
            if offset != moment.astimezone(self.rules).utcoffset():
                return (
                    f"{self.name} is a fixed offset. {self.seasonal_in} is on {offset_zone(offset).name} "
                    "at that time: name that zone if you mean its clocks."
                )
        return self.caveat


def zone_named(text: str) -> Zone:
    """The zone for an offset, an abbreviation, an IANA or Windows name, or a zone's city."""
    key = _key(text)
    abbreviation = key.upper()
    if offset := _OFFSET.fullmatch(key):
        return _zone_at(offset)
    if abbreviation in abbreviations.AMBIGUOUS:
        raise UserError(f"{abbreviation} is ambiguous. Name one of {abbreviations.AMBIGUOUS[abbreviation]}.")
    if abbreviation in abbreviations.OF_SEASONS:
        hours, home = abbreviations.OF_SEASONS[abbreviation]
        return Zone(timezone(timedelta(hours=hours)), abbreviation, seasonal_in=home)
    if name := abbreviations.OF_ZONES.get(abbreviation) or _names().get(key) or _names().get(key.removesuffix(" time")):
        return Zone(ZoneInfo(name), name)
    raise UserError(
        f"Unknown time zone '{shortened(text)}'.{_nearest(key)} "
        "Give an IANA name (Europe/Moscow), its city (Moscow) or an offset (UTC+3)."
    )


def offset_zone(offset: timedelta) -> Zone:
    rules = timezone(offset)
    return Zone(rules, rules.tzname(None))


def _zone_at(written: re.Match[str]) -> Zone:
    offset = timedelta(hours=int(written["hours"]), minutes=int(written["minutes"] or 0))
    if written["sign"] == "-":
        offset = -offset
    if written["base"] in ("msk", "мск"):
        offset += _MOSCOW_OFFSET
    if abs(offset) > _LARGEST_OFFSET:
        raise UserError(f"The offset {written[0].upper()} is more than 14 hours from UTC, which no time zone is.")
    return offset_zone(offset)


def _key(text: str) -> str:
    """The same for `São Paulo` and `sao_paulo`."""
    letters = unicodedata.normalize("NFD", key_of(text.replace("_", " ")))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return plain.replace("−", "-").replace("–", "-").replace("st. ", "st ")


@cache
def _names() -> dict[str, str]:
    """The IANA name for each key that is accepted."""
    from tzlocal.windows_tz import win_tz

    names = files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    names.remove("Factory")  # A placeholder for machines that have no zone yet.
    # A city under two names is one zone with an alias. The table lists current names, which come last and win.
    current = set(files("tzdata.zoneinfo").joinpath("zone.tab").read_text(encoding="utf-8").split())
    places = sorted((name for name in names if name.startswith(_AREAS)), key=current.__contains__)
    cities = {_key(name.rpartition("/")[2]): name for name in places}
    return {
        **{_key(windows_name): name for windows_name, name in win_tz.items() if " " in windows_name},
        **{_key(name): name for name in names},
        **{city: name for city, name in cities.items() if city not in _NOT_CITIES},
        **{_key(city): name for name, others in _OTHER_CITIES.items() for city in others},
    }


def _nearest(key: str) -> str:
    """Like is compared with like: a shared `America/` would make every name there look near."""
    city = key.rpartition("/")[2]
    cities = {name.rpartition("/")[2] for name in _names().values() if name.startswith(_AREAS)}
    # Only for a slip of the hand: a city that merely sounds alike is hours away.
    return suggestion(city, [each for each in cities if _key(each) not in _NOT_CITIES], likeness=80)
