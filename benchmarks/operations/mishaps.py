"""Kills at random moments, and the clients that must not notice."""

import math
import multiprocessing
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.operations.fieldwork import TIMEOUT_S
from benchmarks.operations.processes import started
from wildprint import Project
from wildprint.connectors.store.store import Store

TIMED_SHARE, LONGEST_LIFE_CPU_S = 0.25, 0.6
MOST_CHANGES = 10

# Each life is forked with these imported, so that it is spent on the work.
_PRELOADED = [
    "pandas",
    "apache_beam.runners.portability.fn_api_runner.fn_runner",
    "wildprint.ingestion",
    "wildprint.operations.service",
]


@contextmanager
def readers(project: Path, pause_s: float) -> Iterator[dict[str, int]]:
    """Two clients in other processes. Afterwards, holds how often each asked; raises if either met a fault."""
    line = sys.executable, Path(__file__).with_name("reader.py"), project / "wildprint.duckdb"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    checks: dict[str, int] = {}
    with ExitStack() as stack:
        clients = {
            manner: stack.enter_context(started(*line, manner, pause_s, **pipes))
            for manner in ("staying", "reconnecting")
        }
        yield checks
        for manner, client in clients.items():
            said = client.communicate(timeout=TIMEOUT_S)[0]
            if client.returncode:
                raise AssertionError(f"the {manner} client failed: {said}")
            checks[manner] = int(said)


def killed_at_random(project: Project, inbox: Path, chance: random.Random, patience: int = 1) -> bool:
    """Starts a run or a watch, and sends it SIGKILL. False where it was done before then.

    Commits are a small part of its time and the part that matters, so most kills wait for a random number of
    changes to the store. The rest come at a random CPU time. Neither depends on how busy the machine is.
    `patience` multiplies that number, so that even a long commit is got through in the end.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    process = context.Process(target=chance.choice([project.run, project.watch]), args=(inbox,))
    life_s = chance.uniform(0, LONGEST_LIFE_CPU_S) if chance.random() < TIMED_SHARE else math.inf
    changes, store = chance.randint(1, patience * MOST_CHANGES), Store(project.path)
    state, committed, deadline = _ages(project.path), store.log.head().last_change("files"), math.inf
    tables_before = state[1:]
    process.start()
    with suppress(psutil.NoSuchProcess):
        measured, end = psutil.Process(process.pid), time.monotonic() + TIMEOUT_S
        while changes and process.is_alive() and time.monotonic() < min(deadline, end):
            time.sleep(0.002)
            if state != (state := _ages(project.path)):
                changes -= state[1:] != tables_before  # from the first commit of files on
                if store.log.head().last_change("files") > committed:  # a watch may now have nothing left to change
                    deadline = min(deadline, time.monotonic() + 0.5)
            if life_s < math.inf and sum(measured.cpu_times()[:2]) >= life_s:
                break
    process.kill()
    process.join()
    if process.exitcode not in (0, -9):
        raise AssertionError(f"it failed by itself, with {process.exitcode}")
    return process.exitcode == -9


def _ages(project: Path) -> list[int]:
    folders = (project / "store" / name for name in ("", "media", "sightings", "crops", "files"))
    return [folder.stat().st_mtime_ns for folder in folders]
