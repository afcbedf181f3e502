"""A small simulated tiger survey on disk, with the truth about it."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from wildprint.pipeline.simulate.animals import SIDES
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg
from wildprint.schemas.records import Box

KNOWN = ("Asha", "Bheem", "Chandni", "Durga", "Eka")
STRANGER = "stranger"
TIMEZONE = "Asia/Kolkata"
_FIRST_DAY = datetime(2025, 2, 10)
_DAYS = 6
_REFERENCES_A_FLANK = 2


class _Station(NamedTuple):
    name: str
    latitude: float
    longitude: float
    cameras: tuple[int, ...]  # two face each other across the path
    hour: int
    visits: tuple[tuple[int, str, str], ...]  # day, animal, and the flank that the first camera sees


_STATIONS = (
    _Station("River", 22.281, 80.612, (1, 2), 8, ((1, "Asha", "left"), (3, "Bheem", "right"), (5, STRANGER, "left"))),
    _Station("Ridge", 22.302, 80.634, (3,), 16, ((1, "Chandni", "right"), (2, "Asha", "left"), (4, STRANGER, "left"))),
    _Station(
        "Saltlick", 22.268, 80.647, (4,), 22, ((2, "Durga", "left"), (3, "Chandni", "left"), (5, "Bheem", "right"))
    ),
)


class TrueSighting(NamedTuple):
    path: Path
    individual: str  # one of KNOWN, or STRANGER
    side: str
    box: Box
    station: str
    camera_time: datetime


@dataclass(frozen=True)
class Survey:
    known: Path  # NAME/SIDE/N.jpg: crops of both flanks of the known animals
    cards: Path  # SERIAL/100MEDIA/IMG_NNNN.JPG: whole frames
    deployments: Path
    frames: list[Path]  # with an animal or without
    sightings: list[TrueSighting]


def simulate_survey(folder: Path) -> Survey:
    """Writes five known tigers, and six days from four cameras at three stations, where a stranger also passes."""
    survey = Survey(folder / "known", folder / "cards", folder / "deployments.csv", [], [])
    for animal, name in enumerate(KNOWN):
        for side in SIDES:
            for shot in range(1, _REFERENCES_A_FLANK + 1):
                write_jpeg(survey.known / name / side / f"{shot}.jpg", photograph(animal, shot, side, size=480))
    with survey.deployments.open("w", newline="") as file:
        deployments = csv.writer(file)
        deployments.writerow(["camera", "station", "latitude", "longitude", "start", "end", "timezone"])
        for station in _STATIONS:
            for camera in station.cameras:
                serial, end = f"WP{camera:04}", _FIRST_DAY + timedelta(_DAYS)
                deployments.writerow(
                    [serial, station.name, station.latitude, station.longitude, _FIRST_DAY, end, TIMEZONE]
                )
                _write_card(survey, station, camera, serial)
    return survey


def _write_card(survey: Survey, station: _Station, camera: int, serial: str) -> None:
    for shot, (time, visitors) in enumerate(_triggers(station, camera), 1):
        path = survey.cards / serial / "100MEDIA" / f"IMG_{shot:04}.JPG"
        picture, boxes = trap_frame(camera, shot, visitors, infrared=station.hour > 19, caption=str(time))
        write_jpeg(path, picture, time, serial)
        survey.frames.append(path)
        for visitor, box in zip(visitors, boxes, strict=True):
            name = (*KNOWN, STRANGER)[visitor.animal]
            survey.sightings.append(TrueSighting(path, name, visitor.side, box, station.name, time))


def _triggers(station: _Station, camera: int) -> Iterator[tuple[datetime, list[Visitor]]]:
    """Bursts of three frames. On quiet days the wind sets one off. An animal has left by the last frame of its own."""
    visits = {day: (name, side) for day, name, side in station.visits}
    for day in range(_DAYS):
        start = _FIRST_DAY + timedelta(days=day, hours=station.hour, minutes=7 * day, seconds=11 * day)
        if day not in visits:
            yield from ((start + timedelta(seconds=frame), []) for frame in range(3))
            continue
        name, first_side = visits[day]
        side = SIDES[(SIDES.index(first_side) + station.cameras.index(camera)) % 2]
        for frame, x in enumerate((0.68, 0.34) if side == "left" else (0.32, 0.66)):
            animal = (*KNOWN, STRANGER).index(name)
            yield start + timedelta(seconds=frame), [Visitor(animal, side, x, 0.8 + 0.02 * day, 0.46 + 0.01 * day)]
        yield start + timedelta(seconds=2), []
