"""Two Dask workers against one

`wildprint run` on `DaskRunner`, against a real scheduler and workers on loopback, each worker held to a core of its
own. The scheduler and the command share those cores. Simulated 1024 x 640 frames from two cameras, a third of them
with a tiger. The time is the whole command's, on workers that have loaded nothing yet.
"""

import os
import shutil
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.data import Unavailable
from benchmarks.operations.fieldwork import new_project, results, write_cards
from benchmarks.operations.processes import Command, dask_cluster
from benchmarks.report import table

FRAMES = {"accurate": 2400, "fast": 8000}


def figures() -> str:
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        raise Unavailable("it needs two cores")
    return table(row for profile, frames in FRAMES.items() for row in _compare(profile, frames, cores))


def _compare(profile: str, frames: int, cores: list[int]) -> list[dict[str, object]]:
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows, rates, found = Path(temporary), [], [], []
        enrolled = new_project(folder, profile).path
        write_cards(folder / "cards", frames)
        for workers in (1, 2):
            project = Path(shutil.copytree(enrolled, folder / f"on-{workers}"))
            with dask_cluster(folder / "dask", cores[:workers], "--no-nanny") as cluster:
                started, before = time.monotonic(), sum(os.times()[2:4])
                with Command("run", project, folder / "cards", "--", *cluster.options) as run:
                    if run.process.wait():
                        raise RuntimeError(run.lines)
                rates.append(frames / (time.monotonic() - started))
                own = sum(os.times()[2:4]) - before
                spent = [sum(psutil.Process(worker.pid).cpu_times()[:2]) for worker in cluster.workers]
            found.append(results(project))
            rows.append(
                {
                    "Profile": profile,
                    "Frames": frames,
                    "Workers": workers,
                    "Frames/s": f"{rates[-1]:.1f}",
                    "Times one worker (target 1.7)": f"{rates[-1] / rates[0]:.2f}",
                    "CPU seconds of each worker": ", ".join(f"{seconds:.0f}" for seconds in spent),
                    "Of the command": f"{own:.0f}",
                    "Same rows": "yes" if found[-1] == found[0] else "NO",
                }
            )
    return rows
