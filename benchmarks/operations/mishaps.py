"""Kills at random moments, and the clients that must not notice."""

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

LONGEST_LIFE_CPU_S = 0.6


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


def killed_at_random(project: Project, inbox: Path, chance: random.Random) -> bool:
    """Starts a run or a watch, and sends it SIGKILL. False where it was done before then.

    The process is forked with its imports made, and its clock is its CPU time, so that the moments fall on the work
    however busy the machine is.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["wildprint.ingestion", "wildprint.operations.service"])
    process = context.Process(target=chance.choice([project.run, project.watch]), args=(inbox,))
    life_s, deadline = chance.uniform(0, LONGEST_LIFE_CPU_S), time.monotonic() + 20
    process.start()
    with suppress(psutil.NoSuchProcess):
        measured = psutil.Process(process.pid)
        while sum(measured.cpu_times()[:2]) < life_s and process.is_alive() and time.monotonic() < deadline:
            time.sleep(0.005)
    process.kill()
    process.join()
    if process.exitcode not in (0, -9):
        raise AssertionError(f"it failed by itself, with {process.exitcode}")
    return process.exitcode == -9
