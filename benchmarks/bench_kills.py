"""Every file exactly once, through 200 kills

Simulated frames arrive a few at a time. A `run` or a `watch` takes them up, and gets SIGKILL over and over: a
quarter of the time at a random moment, and otherwise after a random number of the writes of a commit.

Two plain DuckDB clients in other processes query throughout, and check that each commit is whole. After a last run,
the rows of `media`, `sightings`, `identifications` and `rejects`, and the stored crops, are compared with
those of one undisturbed run, run ids aside. The `fast` profile.
"""

import random
import shutil
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.operations.fieldwork import camera_frames, new_project, plain_query, results
from benchmarks.operations.mishaps import killed_at_random, readers
from benchmarks.report import table
from wildprint import Project
from wildprint.connectors.store.store import Store

KILLS, FRAMES_AT_A_TIME = 200, 4


def _files(store: Store) -> int:
    return sum(part.rows for part in store.log.head().of("files"))


def _drafts(store: Store) -> set[Path]:
    return set(store.folder.glob(f"*/{store.log.head().number + 1:08}-*.parquet"))


def _views_lag(store: Store) -> bool:
    return bool(plain_query(store.root, "SELECT stored.stamp()")[0][0][-1] < store.log.head().number)


def figures() -> str:
    with tempfile.TemporaryDirectory() as temporary:
        folder, chance, kills = Path(temporary), random.Random(1), 0
        project, frames = new_project(folder), camera_frames(folder / "inbox")
        undisturbed = Project(shutil.copytree(project.path, folder / "undisturbed"))
        store, written, moments = Store(project.path), 0, Counter[str]()
        enrolled, lives = _files(store), 0
        with readers(project.path, 0.5) as checks:
            while kills < KILLS:
                if _files(store) == enrolled + written:
                    written, lives = written + len(list(islice(frames, FRAMES_AT_A_TIME))), 0
                lives += 1
                before, drafts = _files(store), _drafts(store)
                if killed_at_random(project, folder / "inbox", chance, patience=lives):
                    kills += 1
                    moments["half"] += bool(_drafts(store) - drafts)
                    moments["views"] += _views_lag(store)
                    moments["after"] += _files(store) > before
            project.run(folder / "inbox")
        undisturbed.run(folder / "inbox")
        found, expected = (
            Counter(repr(row) for rows in results(one.path) for row in rows) for one in (project, undisturbed)
        )
        figures = {
            "Kills": kills,
            "Kills that left a commit half written": moments["half"],
            "Kills between a commit and its views": moments["views"],
            "Kills after that process had committed files": moments["after"],
            "Frames": written,
            "Rows compared": expected.total(),
            "Rows lost or changed": (expected - found).total(),
            "Rows doubled or added": (found - expected).total(),
            "Faults that `verify` finds": len(project.verify()),
            "Queries of the reconnecting client, with no error or half commit": checks["reconnecting"],
            "Queries of the client that stayed connected, likewise": checks["staying"],
        }
    return table({"": name, "Count": f"{count:,}"} for name, count in figures.items())
