"""Real processes, all on loopback: the command line, and a Dask cluster."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.operations.fieldwork import TIMEOUT_S, until


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def started(*line: object, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen([*map(str, line)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Command:
    """A running `wildprint`, with what it has said so far."""

    def __init__(self, *arguments: object, **options: Any) -> None:
        line = [sys.executable, "-m", "wildprint", *map(str, arguments)]
        self.process = subprocess.Popen(line, stderr=subprocess.PIPE, text=True, **options)
        self.lines: list[str] = []
        self._reader = threading.Thread(target=self.lines.extend, args=(self.process.stderr,), daemon=True)
        self._reader.start()

    def __enter__(self) -> "Command":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.wait()

    def events(self, name: str) -> list[dict[str, Any]]:
        return [event for line in self.lines if line[0] == "{" and (event := json.loads(line))["event"] == name]

    def wait_for(self, event: str) -> None:
        until(lambda: self.events(event) or not self._reader.is_alive(), 0.02)
        if not self.events(event):
            raise RuntimeError("".join(self.lines))

    def files(self) -> int:
        return sum(event["files"] for event in self.events("committed"))

    def wait(self) -> int:
        """The exit code, once its child is gone too."""
        code = self.process.wait(TIMEOUT_S)
        self._reader.join(TIMEOUT_S)
        return code

    def stop(self) -> int:
        self.process.terminate()
        return self.wait()

    def family(self) -> list[psutil.Process]:
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return float(sum(sum(process.cpu_times()[:2]) for process in self.family()))

    def megabytes(self) -> float:
        return float(sum(process.memory_info().rss for process in self.family()) / 1e6)


class Cluster(NamedTuple):
    address: str
    workers: list["subprocess.Popen[str]"]

    @property
    def options(self) -> list[str]:
        return ["--runner=DaskRunner", f"--dask_client_address={self.address}"]


@contextmanager
def dask_cluster(folder: Path, cores: Sequence[int | None], *worker_options: str) -> Iterator[Cluster]:
    """One worker for each of `cores`, held to that core where it is given."""
    from distributed import Client

    dask, address = (sys.executable, "-m", "dask"), f"tcp://127.0.0.1:{free_port()}"
    quiet = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        log = stack.enter_context((folder / "dask.log").open("a"))
        options = {"stdout": log, "stderr": log, "env": os.environ | {"OPENBLAS_NUM_THREADS": "1"}}
        stack.enter_context(started(*dask, "scheduler", "--host", address, *quiet, **options))
        workers = []
        for core in cores:
            held = () if core is None else ("taskset", "--cpu-list", core)
            line = ("worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--local-directory", folder, *quiet)
            workers.append(stack.enter_context(started(*held, *dask, *line, *worker_options, **options)))
            stack.callback(_kill_children, workers[-1].pid)
        with Client(address, timeout=TIMEOUT_S) as client:
            client.wait_for_workers(len(workers), TIMEOUT_S)
        yield Cluster(address, workers)


def _kill_children(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        if process.ppid() == os.getpid():
            process.suspend()  # or a nanny would start another worker
            for child in process.children(recursive=True):
                child.kill()
