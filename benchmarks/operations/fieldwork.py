"""Simulated cameras and projects, and the rows that must not depend on how they were processed."""

import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import numpy as np
from numpy.typing import NDArray

from wildprint import Project
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg

Value = TypeVar("Value")

NAMES = ("Asha", "Bheem", "Chandni")
SCENES = 12  # of each camera; later frames repeat them with other times
TIMEOUT_S = 240

_RESULTS = (
    "SELECT * EXCLUDE (run_id) FROM media",
    "SELECT sighting_id, media_id, path, x, y, w, h, side, encounter_id, status, individual FROM sightings",
    "SELECT * EXCLUDE (run_id) FROM identifications",
    "SELECT sighting_id, md5(image) FROM stored.crops",
    "SELECT path, reason FROM rejects",
)


def new_project(folder: Path, profile: str = "fast") -> Project:
    """Knows both flanks of three tigers."""
    for animal, name in enumerate(NAMES):
        for side in ("left", "right"):
            write_jpeg(folder / "known" / name / side / "1.jpg", photograph(animal, 1, side))
    project = Project.init(folder / "project", profile=profile, timezone="UTC")
    project.enroll(folder / "known", cropped=True)
    return project


@cache
def _scene(camera: int, shot: int) -> NDArray[np.uint8]:
    visitors = [Visitor((camera + shot // 3) % 4, x=0.3 + 0.035 * shot)] if shot % 3 == 1 else []
    return trap_frame(camera, shot, visitors)[0]


def camera_frames(folder: Path, cameras: int = 2) -> Iterator[Path]:
    """Writes one more frame each time it is asked, camera by camera in turn. Every third shows a tiger."""
    for shot in count():
        for camera in range(1, cameras + 1):
            path = folder / f"camera{camera}" / f"IMG_{shot:05}.JPG"
            taken = datetime(2025, 3, 1, 9) + timedelta(minutes=5 * shot)
            write_jpeg(path, _scene(camera, shot % SCENES), taken, f"WP{camera}")
            yield path


def write_cards(folder: Path, frames: int) -> list[Path]:
    return list(islice(camera_frames(folder), frames))


def plain_query(project: Path, query: str, *parameters: object) -> list[tuple[Any, ...]]:
    """As any DuckDB client would ask."""
    with duckdb.connect(project / "wildprint.duckdb", read_only=True) as connection:
        return connection.execute(query, parameters).fetchall()


def results(project: Path) -> list[list[dict[str, Any]]]:
    return [Project(project).sql(f"{query} ORDER BY ALL").to_pylist() for query in _RESULTS]


def until(condition: Callable[[], Value], pause_s: float = 0.1) -> Value:
    """The condition's first true value."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {TIMEOUT_S} s: {condition}")
        time.sleep(pause_s)
    return value
