"""Latency, throughput and idle cost of a watch

Simulated 1024 x 640 frames from two cameras, a third of them with a tiger, on the `fast` profile, where the watch's
own costs weigh most. Throughput is counted from a command's start to its last commit, over one folder of frames.

For latency, frames are moved into a watched folder at random moments, at half of the rate that `run` reached. A plain
DuckDB client in another process looks for their rows in `media` whenever wildprint.duckdb is replaced; its query is
part of the time. Idle CPU is measured afterwards, with all those files still in the folder.
"""

import random
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.operations.fieldwork import new_project, plain_query, until, write_cards
from benchmarks.operations.processes import Command
from benchmarks.report import table

FRAMES, LATENCY_S, IDLE_S = 1200, 20, 20
BACKGROUND_FRAMES = 24  # a camera's first frames are taken up again as more come, which happens only once


def figures() -> str:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        project, frames = new_project(folder).path, write_cards(folder / "cards", FRAMES)
        copies = [Path(shutil.copytree(project, folder / name)) for name in ("watched", "timed")]

        started = time.monotonic()
        with Command("run", project, folder / "cards") as run:
            if run.wait():
                raise RuntimeError(run.lines)
        run_rate = FRAMES / (time.monotonic() - started)

        started = time.monotonic()
        with Command("watch", copies[0], folder / "cards") as watch:
            until(lambda: watch.files() == FRAMES, 0.05)
            watch_rate = FRAMES / (time.monotonic() - started)

        for camera in {frame.parent.name for frame in frames}:
            (folder / "inbox" / camera).mkdir(parents=True)
        with Command("watch", copies[1], folder / "inbox") as watch:
            for frame in frames[:BACKGROUND_FRAMES]:
                frame.rename(_in_inbox(frame))
            until(lambda: watch.files() == BACKGROUND_FRAMES)
            timed = frames[BACKGROUND_FRAMES:][: round(LATENCY_S * run_rate / 2)]
            latencies = _latencies(copies[1], timed, run_rate / 2)
            time.sleep(2)
            before = watch.cpu_seconds()
            time.sleep(IDLE_S)
            idle = (watch.cpu_seconds() - before) / IDLE_S

    rows = [
        ("`run`", f"{run_rate:.1f} frames/s", ""),
        ("`watch`", f"{watch_rate:.1f} frames/s, {watch_rate / run_rate:.0%} of `run`", "80%"),
        (f"Median latency of {len(timed)} frames", f"{np.median(latencies):.2f} s", "under 0.5 s"),
        ("99th percentile", f"{np.percentile(latencies, 99):.2f} s", "under 2 s"),
        ("Idle CPU", f"{idle:.2%} of one core", "under 1%"),
    ]
    return table(dict(zip(("", "Measured", "Target"), row, strict=True)) for row in rows)


def _in_inbox(frame: Path) -> Path:
    return frame.parents[2] / "inbox" / frame.parent.name / frame.name


def _latencies(project: Path, frames: list[Path], rate: float) -> list[float]:
    finished: dict[str, float] = {}
    seen: dict[str, float] = {}

    def upload() -> None:
        chance = random.Random(1)
        for frame in frames:
            time.sleep(chance.expovariate(rate))
            finished[str(frame.rename(_in_inbox(frame)))] = time.monotonic()

    def replaced_at() -> int:
        return (project / "wildprint.duckdb").stat().st_mtime_ns

    with ThreadPoolExecutor(1) as thread:
        uploading, version = thread.submit(upload), 0
        while len(finished) < len(frames) or finished.keys() - seen.keys():
            version = until(lambda known=version: (now := replaced_at()) != known and now, 0.005)
            paths = plain_query(project, "SELECT path FROM media")
            seen = {path: time.monotonic() for (path,) in paths} | seen
        uploading.result()
    return [seen[path] - moment for path, moment in finished.items()]
