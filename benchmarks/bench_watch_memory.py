"""Memory of a watch over 30 minutes

`wildprint watch` follows a folder into which a simulated frame is written every three seconds, so that each is a
pipeline and a commit of its own. The `fast` profile. Memory is the resident size of its two processes.
"""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.operations.fieldwork import camera_frames, new_project
from benchmarks.operations.processes import Command
from benchmarks.report import table

MINUTES, MINUTES_A_ROW, FRAME_EVERY_S = 30, 5, 3


def figures() -> str:
    with tempfile.TemporaryDirectory() as temporary:
        inbox = Path(temporary) / "inbox"
        inbox.mkdir()
        frames, rows = camera_frames(inbox), []
        with Command("watch", new_project(Path(temporary)).path, inbox) as watch:
            watch.wait_for("watching")
            for minute in range(0, MINUTES, MINUTES_A_ROW):
                sizes, end = [], time.monotonic() + 60 * MINUTES_A_ROW
                while time.monotonic() < end:
                    next(frames)
                    time.sleep(FRAME_EVERY_S)
                    sizes.append(watch.megabytes())
                rows.append(
                    {
                        "Minutes": f"{minute} to {minute + MINUTES_A_ROW}",
                        "Files so far": watch.files(),
                        "Commits so far": len(watch.events("committed")),
                        "Median MB": f"{statistics.median(sizes):.0f}",
                        "Most MB": f"{max(sizes):.0f}",
                    }
                )
    return table(rows)
