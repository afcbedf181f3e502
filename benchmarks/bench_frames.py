"""Whole frames, from file to ranking

`wildprint run` on all cores, against a catalog of 100 tigers. Everything is simulated: one camera's frames of
2048 x 1536 with sensor grain, every other one with an animal. The rate leaves out start-up, which a run of the first
twelve frames measures. Peak memory is for frames of 640 x 400 with `fast`. The repeat run is over 100,000 files that
the project has on record.
"""

import io
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.commands import wildprint
from benchmarks.report import table
from wildprint import Project
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg

ANIMALS = 100
FIRST, TIMED = 12, {"accurate": 240, "fast": 720}
DISTINCT = 48


def _pictures(size: tuple[int, int]) -> list[bytes]:
    random, pictures = np.random.default_rng(0), []
    for shot in range(DISTINCT):
        visitors = [Visitor(shot, "left", 0.2 + 0.3 * (shot % 3), width=0.3)] * (shot % 2)
        frame = trap_frame(0, shot, visitors, size)[0] + random.integers(-8, 9, (size[1], size[0], 1), np.int16)
        Image.fromarray(frame.clip(0, 255).astype(np.uint8)).save(buffer := io.BytesIO(), "JPEG", quality=85)
        pictures.append(buffer.getvalue())
    return pictures


def _write(folder: Path, pictures: list[bytes], numbers: range) -> Path:
    """Each file gets its own time, in its name, and its own content, by a few bytes after the picture."""
    folder.mkdir(exist_ok=True)
    for number in numbers:
        name = f"{datetime(2026, 1, 1) + timedelta(minutes=number):%Y%m%d_%H%M%S}.jpg"
        (folder / name).write_bytes(pictures[number % len(pictures)] + str(number).encode())
    return folder


def _project(folder: Path, name: str, profile: str) -> Project:
    project = Project.init(folder / name, profile=profile, name_pattern="%Y%m%d_%H%M%S")
    project.enroll(folder / "known", cropped=True)
    return project


def figures() -> str:
    with tempfile.TemporaryDirectory() as name:
        folder, large, rates = Path(name), _pictures((2048, 1536)), []
        for animal in range(ANIMALS):
            write_jpeg(folder / "known" / f"T{animal}" / "1.jpg", photograph(animal, 999))
        for profile, count in TIMED.items():
            project, cards = _project(folder, profile, profile), folder / f"{profile}-cards"
            start_up = wildprint("run", project.path, _write(cards, large, range(FIRST)))
            run = wildprint("run", project.path, _write(cards, large, range(FIRST, 2 * FIRST + count)))
            ranked = project.sql("FROM identifications WHERE rank = 1").num_rows
            rates.append(
                {
                    "Profile": f"`{profile}`",
                    "Frames a second": f"{count / (run.seconds - start_up.seconds):.0f}",
                    "CPU ms a frame": f"{1000 * (run.cpu_seconds - start_up.cpu_seconds) / count:.0f}",
                    "Sightings ranked, of the animals shown": f"{ranked} of {FIRST + count // 2}",
                    "File size, kB": sum(map(len, large)) // len(large) // 1000,
                }
            )

        small, project, sizes = _pictures((640, 400)), _project(folder, "long", "fast"), []
        for numbers in (range(1000), range(1000, 21_000)):
            run = wildprint("run", project.path, _write(folder / "long-cards", small, numbers))
            sizes.append(
                {
                    "Run": f"{len(numbers):,} new frames",
                    "Seconds": f"{run.seconds:.1f}",
                    "Peak MB": f"{run.peak_mb:.0f}",
                }
            )
        for number in range(21_000, 100_000):
            (folder / "long-cards" / f"{number}.jpg").touch()
        wildprint("run", project.path, folder / "long-cards")
        run = wildprint("run", project.path, folder / "long-cards")
        sizes.append({"Run": "100,000 known files", "Seconds": f"{run.seconds:.1f}", "Peak MB": f"{run.peak_mb:.0f}"})
    return f"{table(rates)}\n\n{table(sizes)}"
