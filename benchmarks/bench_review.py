"""Review in a project of 100,000 sightings

A simulated project with 500 individuals and 20,000 encounters is served by `wildprint review` and opened in headless
Chromium on the same machine. Each row is 60 key presses at a steady pace. A time runs from the key to the frame in
which both pictures of the next comparison are drawn. Every decision is really written, while the server ranks the
coming encounters again; the last column is how long the writing goes on after the last key. All times are wall time.
"""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import chromium, chromium_path, served
from benchmarks.large_project import large_project
from benchmarks.report import table

SIGHTINGS = 100_000
PRESSES = 60
TARGET_MS = 200

# Null where the page refused the key, since ranking again had just changed the first candidate.
_PRESS = """async key => {
    const shown = () => document.querySelector(".comparison")?.dataset.shown;
    const [before, start] = [shown(), performance.now()];
    dispatchEvent(new KeyboardEvent("keydown", { key }));
    if (shown() === before) return null;
    do await new Promise(requestAnimationFrame);
    while (!shown());
    return performance.now() - start;
}"""


def _presses(page: Page, key: str, pace_s: float) -> dict[str, object]:
    times: list[float] = []
    while len(times) < PRESSES:
        time.sleep(pace_s)
        if (taken := page.evaluate(_PRESS, key)) is not None:
            times.append(taken)
    start = time.perf_counter()
    page.wait_for_selector("#saving:text-is('Saved')")
    assert not page.inner_text("#failures")
    return {
        "Median, ms": round(statistics.median(times)),
        "Slowest, ms": round(max(times)),
        f"Within {TARGET_MS} ms": f"{sum(taken <= TARGET_MS for taken in times)} of {PRESSES}",
        "Written after, s": f"{time.perf_counter() - start:.1f}",
    }


def figures() -> str:
    path = chromium_path()
    with tempfile.TemporaryDirectory() as folder:
        project = large_project(Path(folder), SIGHTINGS, commits=10)
        with served(project.path) as address, chromium(path) as browser:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(300_000)
            rows, openings = [], []
            for queue, pace_s in (("open", 0.8), ("matched", 0.3)):
                start = time.perf_counter()
                page.goto(f"{address}#/{queue}")
                page.wait_for_selector(f"main[data-page='#/{queue}'] [data-shown]")
                openings.append(time.perf_counter() - start)
                rows.append({"Confirming": f"{queue} encounters, every {pace_s} s", **_presses(page, "c", pace_s)})
    opened = "The first comparison shows {:.1f} s after the address is opened, and {:.1f} s after a change of queue."
    return f"{table(rows)}\n\n{opened.format(*openings)}"
