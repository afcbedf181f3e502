"""What a user may ask of an export."""

from dataclasses import dataclass, fields
from datetime import date

from wildprint.schemas.errors import WildprintError

_OF_HISTORIES = ("flank", "first_day", "last_day", "crs")
_TAKEN_BY = {
    "camtrap-dp": ("crs",),
    "secr": (*_OF_HISTORIES, "occasion_days", "occasion_start"),
    "camtrapr": _OF_HISTORIES,
    "wildbook": ("crs",),
    "csv": ("crs",),
}
FORMATS = tuple(_TAKEN_BY)


@dataclass(frozen=True)
class Options:
    include_matched: bool = False
    allow_unreviewed: bool = False
    exact_coordinates: bool = False
    flank: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    occasion_days: int = 1
    occasion_start: int = 0  # the hour of the day
    crs: str | None = None  # of the deployments' eastings and northings

    def check(self, format: str) -> None:
        if format not in FORMATS:
            raise WildprintError(f"there is no format called {format}; choose from {', '.join(FORMATS)}")
        for option in fields(self):
            if option.name in set(_TAKEN_BY["secr"]) - set(_TAKEN_BY[format]) and (
                getattr(self, option.name) != option.default
            ):
                raise WildprintError(f"{format} has no use for --{option.name.replace('_', '-')}")
        if self.flank not in (None, "left", "right"):
            raise WildprintError(f"a flank is left or right, not {self.flank}")
        if not (self.occasion_days in range(1, 367) and self.occasion_start in range(24)):
            raise WildprintError("an occasion lasts 1 to 366 whole days, and starts at an hour from 0 to 23")
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise WildprintError(f"the last day, {self.last_day}, is before the first, {self.first_day}")
