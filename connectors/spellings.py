"""Numbers and times as people type them. Each function raises ValueError with a phrase that follows the value."""

import math
import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"})

_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_FRACTION = re.compile(r"[+-]?\d+([.,])\d+")
_TYPOGRAPHY = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{NO-BREAK SPACE}": " ", "\N{NARROW NO-BREAK SPACE}": " "}
)

_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff]")

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+\-Z]*|\d{8}T\d{6}[\d+\-Z]*")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.:]?)(\d{1,2})\2(\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_CLOCK = re.compile(
    r"(?:,? (?:at )?|T)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.? ?m\.?)? ?(.*)", re.IGNORECASE
)
_UTC_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d{1,2})(?::?([0-5]\d))?", re.IGNORECASE)
_LONGEST_TIME = 80
_DEGREES = re.compile(r"([NSEW+-]?) ?((?:[\d.,]+[^\w.,+-]{1,3}){0,2}[\d.,]+)[^\w.,+-]{0,3}([NSEW]?)")


def plain(text: str) -> str:
    """The text with a word processor's dashes and spaces made ordinary."""
    return " ".join((text if text.isascii() else text.translate(_TYPOGRAPHY)).split())


def tidy_name(text: str) -> str:
    """A name that equals any other that looks the same: one spelling of accents and spaces, no control characters."""
    if text.isascii() and text.isalnum():
        return text
    return unicodedata.normalize("NFC", " ".join(_UNSEEN.sub(" ", text).split()))


def proven_decimal_mark(text: str) -> str | None:
    """The decimal mark of a number that can be read in only one way."""
    match = _FRACTION.fullmatch(text)
    return match[1] if match and not _MAYBE_THOUSANDS.fullmatch(text) else None


def parse_number(text: str, is_decimal: Callable[[str], bool | None]) -> float:
    """`is_decimal` is asked only about the mark in a number such as 1,234 or 1.234."""
    if text[-4:-3] == "." or not _NUMBER.fullmatch(text):
        text = plain(text)
        if _MAYBE_THOUSANDS.fullmatch(text):
            decimal = is_decimal(text[-4])
            if decimal is None:
                raise ValueError("may have a decimal comma or a thousands comma; write it with a decimal point")
            text = text if decimal else text[:-4] + text[-3:]
        elif grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        raise ValueError("is not a number")
    return number


def parse_degrees(hemispheres: str, limit: int, text: str) -> float:
    """A latitude ("NS", 90) or longitude ("EW", 180) written as `-1.5`, `1,5 S` or `1°30'00"S`."""
    if _NUMBER.fullmatch(text) and abs(float(text)) <= limit:
        return float(text)
    match = _DEGREES.fullmatch(plain(text).upper().replace("\N{MASCULINE ORDINAL INDICATOR}", " "))
    sides = match[1] + match[3] if match else ""
    if match is None or sides not in ("", "+", "-", *hemispheres):
        raise ValueError(f"is not in degrees; write it like -1.2921 or 1.2921 {hemispheres[1]}")
    parts = [parse_number(part, lambda _: True) for part in re.findall(r"[\d.,]+", match[2])]
    degrees = sum(part / 60.0**place for place, part in enumerate(parts))
    if degrees > limit or any(part >= 60 for part in parts[1:]) or any(part % 1 for part in parts[:-1]):
        raise ValueError(f"is not between -{limit} and {limit} degrees; metres go under easting and northing")
    return -degrees if sides in ("-", "S", "W") else degrees


def proven_day_first(text: str) -> bool | None:
    """Whether a date such as 13/01/2024 has its day first; None if it could be either, or is no such date."""
    match = _YEAR_LAST.match(text)
    if match is None or (int(match[1]) > 12) == (int(match[3]) > 12):
        return None
    return int(match[1]) > 12


def parse_utc_offset(text: str) -> timezone | None:
    """The zone that `Z`, `UTC`, `+05:30` or `GMT-3` states; None for any other text."""
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    match = _UTC_OFFSET.fullmatch(text)
    if match is None or int(match[2]) > 14:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


def parse_time(text: str, day_first: Callable[[], bool | None]) -> datetime | date:
    """A date and time, or a bare date. `day_first` is asked only about a date such as 01/02/2024."""
    if len(text) > _LONGEST_TIME:
        raise _not_a_time()
    if _ISO_TIME.fullmatch(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            raise _not_a_time() from None
    text = plain(text)
    clock = _CLOCK.search(text)
    if clock is None:
        return _parse_day(text, day_first)
    return datetime.combine(_parse_day(text[: clock.start()], day_first), _parse_clock(clock))


def _not_a_time() -> ValueError:
    return ValueError("is not a date or time; write it like 2024-02-01 18:30:00")


def _parse_clock(clock: re.Match[str]) -> time:
    hours, minutes, seconds, fraction, half, zone_text = clock.groups()
    zone = parse_utc_offset(zone_text)
    if zone_text and zone is None:
        raise ValueError(f"ends in '{zone_text}'; write a zone as an offset, like +05:30")
    hour = int(hours)
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in "pP" else 0)
    try:
        return time(hour, int(minutes), int(seconds or 0), int((fraction or "").ljust(6, "0")[:6]), zone)
    except ValueError:
        raise _not_a_time() from None


def _parse_day(text: str, day_first: Callable[[], bool | None]) -> date:
    if (match := _YEAR_FIRST.fullmatch(text)) and (match[2] or len(text) == 8):
        year, month, day = int(match[1]), int(match[3]), int(match[4])
    elif match := _YEAR_LAST.fullmatch(text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        if len(match[4]) == 2:
            year += 2000 if year < 70 else 1900
        # Nobody writes 01.02.2024 with the month first.
        order = True if day == month or (match[2] == "." and month <= 12) else day_first()
        if order is None:
            raise ValueError("may have its day or its month first; write dates year first, like 2024-02-01")
        if not order:
            day, month = month, day
    else:
        return _parse_named_month(text)
    try:
        return date(year, month, day)
    except ValueError:
        raise _not_a_time() from None


@lru_cache(maxsize=4096)
def _parse_named_month(text: str) -> date:
    from dateutil import parser

    if ":" in text or not any(map(str.isalpha, text)):
        raise _not_a_time()
    try:
        # The parser fills in what is missing from its default, so two defaults agree only on a whole date.
        first, second = (parser.parse(text, default=datetime(2000 + n, n, n), ignoretz=True) for n in (1, 3))
    except (ValueError, ArithmeticError):
        raise _not_a_time() from None
    if first != second or first.time() != time.min:
        raise _not_a_time()
    return first.date()
