"""Small simulated projects for tests, on the `fast` profile."""

import csv
import subprocess
import sys
from datetime import datetime, timedelta

from wildprint import Project
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import write_jpeg

NOON = datetime(2026, 3, 1, 12)


def photo(path, animal, shot, side="left", seconds=None, serial=None):
    """Writes a crop of a simulated tiger, taken `seconds` after NOON or with no time."""
    time = None if seconds is None else NOON + timedelta(seconds=seconds)
    write_jpeg(path, photograph(animal, shot, side), time, serial)
    return path


def listing(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def enrolled_project(folder, names=("Asha", "Bheem", "Chandni"), **settings):
    """Knows the left flanks of animals 0, 1 and so on, from their shots 0 and 1."""
    rows = [
        {"path": photo(folder / "known" / f"{animal}-{shot}.jpg", animal, shot), "individual": name, "side": "left"}
        for animal, name in enumerate(names)
        for shot in (0, 1)
    ]
    project = Project.init(folder / "project", **{"profile": "fast", **settings})
    project.enroll(listing(folder / "known.csv", rows), cropped=True)
    return project


def rows(project, query, *parameters):
    return [tuple(row.values()) for row in project.sql(query, parameters).to_pylist()]


def command(*arguments, **options):
    """Runs the real command line."""
    line = [sys.executable, "-m", "wildprint", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)
