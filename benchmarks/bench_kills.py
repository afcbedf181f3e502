"""Every file exactly once, through 200 kills

Simulated frames arrive a few at a time. A `run` or a `watch` takes them up, and gets SIGKILL at a random moment of
its work, over and over. Two plain DuckDB clients in other processes query throughout, and check that each commit is
whole. After a last run, the rows of `media`, `sightings`, `identifications` and `rejects`, and the stored crops, are
compared with those of one undisturbed run, run ids aside. The `fast` profile.
"""

import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.operations.fieldwork import camera_frames, new_project, results
from benchmarks.operations.mishaps import killed_at_random, readers
from benchmarks.report import table
from wildprint import Project
from wildprint.connectors.store.store import Store

KILLS = 200


def figures() -> str:
    with tempfile.TemporaryDirectory() as temporary:
        folder, chance, kills = Path(temporary), random.Random(1), 0
        project, frames = new_project(folder), camera_frames(folder / "inbox")
        undisturbed = Project(shutil.copytree(project.path, folder / "undisturbed"))
        log, with_commit = Store(project.path).log, 0
        with readers(project.path, 0.25) as checks:
            while kills < KILLS:
                next(frames), next(frames)
                before = log.head().last_change("files")
                if killed_at_random(project, folder / "inbox", chance):
                    kills += 1
                    with_commit += log.head().last_change("files") > before
            project.run(folder / "inbox")
        undisturbed.run(folder / "inbox")
        found, expected = (
            Counter(repr(row) for rows in results(one.path) for row in rows) for one in (project, undisturbed)
        )
        figures = {
            "Kills": kills,
            "Kills after that process had committed files": with_commit,
            "Frames": len(list((folder / "inbox").rglob("*.JPG"))),
            "Rows compared": expected.total(),
            "Rows lost or changed": (expected - found).total(),
            "Rows doubled or added": (found - expected).total(),
            "Faults that `verify` finds": len(project.verify()),
            "Queries of the reconnecting client, with no error or half commit": checks["reconnecting"],
            "Queries of the client that stayed connected, likewise": checks["staying"],
        }
    return table({"": name, "Count": f"{count:,}"} for name, count in figures.items())
