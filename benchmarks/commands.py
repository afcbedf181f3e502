"""Runs the real command line and reports what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def wildprint(*arguments: object) -> Cost:
    start = time.perf_counter()
    line = [PROGRAMS / "wildprint", *map(str, arguments)]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_mb)
