"""Captures and traps for `read.capthist` in the R package secr (Efford)."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta

import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.exports.codes import recode
from wildprint.connectors.exports.draft import Draft
from wildprint.connectors.exports.histories import Spell, keep_captures, period, station_spells
from wildprint.connectors.exports.places import stations_in_metres
from wildprint.schemas.errors import WildprintError

MOST_OCCASIONS = 10_000
SESSION = "survey"
NO_ANIMAL = "NONE"

_READING = """
In R:

library(secr)
captures <- read.capthist("captures.txt", "traps.txt", detector = "proximity", binary.usage = FALSE, noccasions = {})
"""


def write(draft: Draft) -> None:
    spells, places = station_spells(draft), stations_in_metres(draft)
    draft.left_out(len(spells.keys() - places.keys()), "stations with no coordinates")
    stations = sorted(spells.keys() & places.keys())
    if not stations:
        raise draft.refuse("secr needs stations with coordinates and dates; set them with `wildprint deployments`")
    draft.drop("encounters at stations with no coordinates or dates", "station NOT IN (SELECT unnest(?))", stations)
    draft.drop(
        "encounters at times when their station had no effort",
        "NOT EXISTS (FROM spells s WHERE s.station = kept.station AND opens <= local_start AND local_start < closes)",
    )
    keep_captures(draft)
    start, length, occasions = _occasions(draft, [spell for station in stations for spell in spells[station]])
    codes = recode(draft, individual=_is_field, station=lambda name: _is_field(name) and "_" not in name)

    # A proximity detector records an animal at most once an occasion.
    captures = {
        (codes["individual"][individual], (when - start) // length + 1, codes["station"][station])
        for individual, when, station in draft.rows("SELECT individual, local_start, station FROM kept")
    }
    lines = [(SESSION, *capture) for capture in sorted(captures) or [(NO_ANIMAL, occasions, "0")]]
    _write(draft, "captures.txt", "Session ID Occasion Detector", lines)
    traps = [
        (
            codes["station"][station],
            *places[station],
            *map("{:g}".format, _usage(spells[station], start, length, occasions)),
        )
        for station in stations
    ]
    _write(draft, "traps.txt", "Detector x y, then the share of each occasion that it had a camera out", traps)
    draft.wrote(len(captures), "captures")
    draft.wrote(len(stations), "detectors")
    draft.wrote(occasions, f"occasions of {length.days * 24} hours, from {start:%Y-%m-%d %H:%M} local time")
    draft.reading = _READING.format(occasions)


def _is_field(name: str) -> bool:
    return re.fullmatch("[A-Za-z0-9][A-Za-z0-9_.-]*", name) is not None and name not in ("NA", NO_ANIMAL)


def _occasions(draft: Draft, spells: list[Spell]) -> tuple[datetime, timedelta, int]:
    """When the first starts, how long each is, and how many it takes to cover all effort."""
    hour, length = draft.options.occasion_start, timedelta(days=draft.options.occasion_days)
    first, last = min(opens for opens, _ in spells), max(closes for _, closes in spells)
    start = period(draft.options)[0] or datetime.combine(first - timedelta(hours=hour), time(hour))
    occasions = math.ceil((last - start) / length)
    if occasions > MOST_OCCASIONS:
        raise WildprintError(
            f"{start:%Y-%m-%d} to {last:%Y-%m-%d} makes over {MOST_OCCASIONS:,} occasions; "
            "check the deployments' dates, or give --first-day and --last-day"
        )
    return start, length, occasions


def _usage(spells: list[Spell], start: datetime, length: timedelta, occasions: int) -> NDArray[np.float64]:
    edges = np.arange(occasions + 1.0)
    shares = np.sum(
        [np.diff(edges.clip((opens - start) / length, (closes - start) / length)) for opens, closes in spells], 0
    )
    return np.where(shares > 0, shares.round(4).clip(0.0001), 0)  # secr refuses a capture where usage is 0


def _write(draft: Draft, name: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    lines = [f"# {header}", *(" ".join(map(str, row)) for row in rows)]
    (draft.folder / name).write_text("\n".join(lines) + "\n", encoding="ascii")
