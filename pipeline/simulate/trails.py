"""A small footprint survey: marked prints to learn from, known animals' prints, and trails to identify."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from wildprint.connectors.outlines import write_outlines
from wildprint.connectors.rgbd import write_capture
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print

PRINTS_EACH = 3
TRAILS = 2
_FIRST_TRAIL = datetime(2025, 2, 12, 7)


class Trails(NamedTuple):
    outlines: Path  # for train-prints
    known: Path  # a listing, to enrol
    found: Path  # a listing of the first animals' trails


def simulate_trails(folder: Path, names: Sequence[str]) -> Trails:
    trails = Trails(folder / "outlines.csv", folder / "known.csv", folder / "trails.csv")
    marks, known, found = {}, [], []
    for animal, name in enumerate(names):
        foot = simulate_foot(animal)
        for step in range(PRINTS_EACH * (2 if animal < TRAILS else 1)):
            pressed = simulate_print(foot, 100 * animal + step)
            when = _FIRST_TRAIL + timedelta(days=animal, minutes=step)
            path = write_capture(folder / "captures", f"{animal}-{step}", replace(pressed.capture, foot="left-hind"))
            if step < PRINTS_EACH:
                marks[path] = pressed.outlines
                known.append((path.relative_to(folder), name))
            else:
                found.append((path.relative_to(folder), f"trail-{animal + 1}", "Sandbank", when))
    write_outlines(trails.outlines, marks)
    _write(trails.known, ("path", "individual"), known)
    _write(trails.found, ("path", "trail", "station", "captured_at"), found)
    return trails


def _write(path: Path, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
