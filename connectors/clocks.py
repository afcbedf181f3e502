"""Zones and clock offsets as people type them. Each parser raises ValueError with a phrase that follows the value."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from wildprint.connectors.spellings import parse_utc_offset, plain

MAX_CLOCK_OFFSET_S = 100 * 366 * 86_400

_UNITS = {
    **dict.fromkeys(("w", "week", "weeks"), 604_800),
    **dict.fromkeys(("d", "day", "days"), 86_400),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
}
_TERM = re.compile(r"(\d{1,10}(?:[.,]\d{1,2})?) ?([a-z]+),? ?")
_HOURS_AND_MINUTES = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?")


def parse_zone(text: str) -> tzinfo:
    """An IANA name in any letter case, or a fixed offset such as `+05:30` or `UTC-3`."""
    text = plain(text)
    if (fixed := parse_utc_offset(text)) is not None:
        return fixed
    name = _zone_names().get(text.lower().replace(" ", "_"))
    if name is None:
        raise ValueError("is not a zone; write an IANA name such as Asia/Kolkata, or an offset such as +05:30")
    return ZoneInfo(name)


def zone_name(zone: tzinfo) -> str:
    """The name that DuckDB knows the zone by. It reads GMT+05:30 rightly, but drops the minutes of UTC+05:30."""
    if isinstance(zone, ZoneInfo):
        return zone.key
    offset = f"{datetime(2000, 1, 1, tzinfo=zone):%z}"
    return "UTC" if zone.utcoffset(None) == timedelta() else f"GMT{offset[:3]}:{offset[3:5]}"


def parse_clock_offset(text: str) -> int:
    """Seconds, from `-12:00`, `+365d` or `1h 30m`. The sign applies to the whole."""
    text = plain(text).lower()
    if re.fullmatch(r"[+-]?0+([.,]0+)?", text):
        return 0
    sign = -1 if text.startswith("-") else 1
    rest = text[1:].lstrip() if text.startswith(("+", "-")) else text
    terms = []
    while (term := _TERM.match(rest)) and term[2] in _UNITS:
        terms.append(float(term[1].replace(",", ".")) * _UNITS[term[2]])
        rest = rest[term.end() :]
    if clock := _HOURS_AND_MINUTES.fullmatch(rest):
        if terms and sign < 0:  # Python and pandas print minus one hour as "-1 day, 23:00:00"
            raise ValueError("can be read in two ways; give every part a unit, like -1d 2h")
        terms.append(int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0))
    elif rest or not terms:
        raise ValueError("is not a clock offset; write it like -12:00, +365d or 1h 30m, with years and months in days")
    return checked_clock_offset(sign * sum(terms))


def checked_clock_offset(seconds: float) -> int:
    if abs(seconds) > MAX_CLOCK_OFFSET_S:
        raise ValueError("is more than a hundred years")
    return round(seconds)


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}
