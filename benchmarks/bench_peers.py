"""Coats through the command line, beside HotSpotter

Each task runs through `wildprint enroll` and `wildprint run --cropped`, with default settings and `--view top` for
cattle, by the `tools/measure.py` that lies beside the measuring data. Costs are CPU time a query for the whole process,
start-up aside. HotSpotter (IBEIS 2.6.0, without its foreground model) is timed in the same run on each task's first ten
queries, indexing aside; `HOTSPOTTER_PYTHON` names the Python that has it. The best peer's top-1 is the higher of
HotSpotter's and RAPID 0.2's on all queries, as published with the data.

A task takes `fast` about as long as start-up does, so its cost for one task can differ twofold between runs, and its
ratio to HotSpotter by a fifth.

The matcher was developed with these photos in view, so expect somewhat less on other animals. No task has infrared
pictures.
"""

import json
import os
import subprocess
import sys

from benchmarks.commands import PROGRAMS
from benchmarks.data import Unavailable, data
from benchmarks.report import table

BEST_PEER = {"zebra": 97.3, "tiger": 74.5, "tiger-cross": 50.8, "nyala": 18.2, "cattle": 78.8}
PROFILES = ("accurate", "fast")


def _tool(python: str, name: str, task: str, *options: str) -> dict[str, float]:
    line = [python, data(f"../tools/{name}.py"), data(f"coats/{task}.csv"), *options]
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(line, check=True, capture_output=True, text=True, env=environment)
    return json.loads(result.stdout.splitlines()[-1])


def figures() -> str:
    if not (hotspotter := os.environ.get("HOTSPOTTER_PYTHON")):
        raise Unavailable("HOTSPOTTER_PYTHON is not set")
    accuracy, cost = [], []
    for task, best_peer in BEST_PEER.items():
        ours = {profile: _tool(sys.executable, "measure", task, "--profile", profile) for profile in PROFILES}
        accuracy += [
            {
                "Task": task,
                "Profile": f"`{profile}`",
                "Top-1": result["top1"],
                "Best peer": best_peer,
                "Recall at 99% precision": result["recall_at_99"],
                "`matched`": result["matched"],
                "of them wrong": result["matched_wrongly"],
                "Known called `new`": result["known_called_new"],
                "Strangers called `new`": result["strangers_called_new"],
            }
            for profile, result in ours.items()
        ]
        cost.append(
            {"Task": task, "HotSpotter, ms": _tool(hotspotter, "hotspotter", task, "--queries", "10")["cpu_ms"]}
            | {f"`{profile}`, ms": result["cpu_ms"] for profile, result in ours.items()}
            | {f"`{profile}` start-up, s": result["start_up_s"] for profile, result in ours.items()}
        )
    theirs = sum(row["HotSpotter, ms"] for row in cost)
    accurate, fast = (theirs / sum(row[f"`{profile}`, ms"] for row in cost) for profile in PROFILES)
    ratios = (
        f"Summed over the tasks, HotSpotter uses {accurate:.0f} times the CPU of `accurate` "
        f"and {fast:.0f} times that of `fast`."
    )
    return "\n\n".join((table(accuracy), table(cost), ratios))
