"""Runs the real command line and reports what it cost."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(sys.executable).parent

# A child's peak memory starts at its parent's, so a small process stands between the benchmark and the command.
_MEASURING = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_mb])
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def wildprint(*arguments: object) -> Cost:
    line = [sys.executable, "-S", "-c", _MEASURING, PROGRAMS / "wildprint", *map(str, arguments)]
    return Cost(*json.loads(subprocess.check_output(line)))
