"""The review pages of a project, served on loopback and open in Chromium."""

import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.data import Unavailable

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path() -> str:
    if (path := shutil.which("chromium")) is None:
        raise Unavailable("chromium is not installed")
    return path


@contextmanager
def chromium(path: str) -> Iterator[Browser]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
        yield browser


@contextmanager
def served(project: Path) -> Iterator[str]:
    """The address of the real command, which is stopped as by Ctrl-C."""
    line = [sys.executable, "-m", "wildprint", "review", str(project), "--port", "0", "--no-browser"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
