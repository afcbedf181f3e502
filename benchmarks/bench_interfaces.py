"""Commands, verbs, views and pages, on a small and a very large project

Wall seconds, the best of three (one try for the large project's slow rows). The small project is the demo's. The large
one is simulated at ten times a usual survey: 500 cameras, 5,000 individuals and a million sightings, written in 10,000
commits. A command's time includes starting Python; a verb's is in a process that has used it before. A view is read
whole, every column, by a plain DuckDB client. The recipes are those of the [SQL guide](../guides/sql-recipes.md).
Review pages are opened once each, in order, in headless Chromium; the first includes the server's loading.
"""

import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.browser import chromium, chromium_path, served
from benchmarks.commands import wildprint
from benchmarks.large_project import Maker, large_project
from benchmarks.report import table
from wildprint import Project
from wildprint.connectors.store.store import Store
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import write_jpeg

ROOT = Path(__file__).parents[1]
KEPT = ROOT / "build" / "large-project"  # it takes minutes to make
SIGHTINGS, COMMITS, CAMERAS, INDIVIDUALS = 1_000_000, 10_000, 500, 5000
SLOW_S = 3
RANKED_AGAIN = 10_000

_numbers = count(1)


def kept_project() -> Path:
    if not (KEPT / "complete").exists():
        shutil.rmtree(KEPT, ignore_errors=True)
        large_project(KEPT, SIGHTINGS, COMMITS, CAMERAS, INDIVIDUALS, crop_side=None)
        store = Store(KEPT)
        live = store.log.head().parts
        for path in store.folder.glob("*/*.parquet"):
            if path.name not in live:  # as a day later
                path.unlink()
        (KEPT / "complete").touch()
    return KEPT


def _seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 and min(times, default=0) < SLOW_S:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _actions(project: Project, scratch: Path) -> Iterator[tuple[str, Callable[[], object], Callable[[], object]]]:
    """Each action's name, and how to do it as a command and as a verb."""

    def picture() -> Path:
        number = next(_numbers)
        write_jpeg(scratch / str(number) / f"N{number}" / "a.jpg", photograph(1, 1000 + number))
        return scratch / str(number)

    def out() -> Path:
        return scratch / f"export-{next(_numbers)}"

    path, query = project.path, "SELECT status, count(*) FROM encounters GROUP BY ALL"
    individual, sighting = project.sql("SELECT individual, reference_id FROM catalog LIMIT 1").to_pylist()[0].values()
    yield "init", partial(wildprint, "init", path), partial(Project.init, path)
    yield "deployments", partial(wildprint, "deployments", path), project.deployments
    yield "sql, counting encounters", partial(wildprint, "sql", path, query), partial(project.sql, query)
    yield "status", partial(wildprint, "status", path), project.status
    yield "verify", partial(wildprint, "verify", path), project.verify
    yield (
        "run, one photo",
        lambda: wildprint("run", path, picture(), "--cropped"),
        lambda: project.run(picture(), cropped=True),
    )
    yield (
        "enroll, one photo",
        lambda: wildprint("enroll", path, picture(), "--cropped"),
        lambda: project.enroll(picture(), cropped=True),
    )
    decision = "confirm", individual, sighting
    yield "decide", partial(wildprint, "decide", path, *decision), partial(project.decide, *decision)
    for name in ("csv", "secr", "camtrapr", "wildbook", "camtrap-dp"):
        yield (
            f"export {name}",
            lambda name=name: wildprint("export", path, name, out(), "--include-matched", "--allow-unreviewed"),
            lambda name=name: project.export(name, out(), include_matched=True, allow_unreviewed=True),
        )


def _client_seconds(project: Project, query: str) -> float:
    def read() -> None:
        with duckdb.connect(project.path / "wildprint.duckdb", read_only=True) as connection:
            for _ in connection.sql(query).to_arrow_reader():
                pass

    return _seconds(read)


def _page_seconds(project: Project, browser_path: str) -> dict[str, float]:
    individual = project.sql("SELECT min(individual) AS name FROM individuals")["name"][0].as_py()
    pages = (
        "open",
        "matched",
        "proposals",
        "individuals",
        f"individuals/{individual}",
        "set-aside",
        "history",
        "overview",
    )
    seconds = {}
    with served(project.path) as address, chromium(browser_path) as browser:
        page = browser.new_page()
        page.set_default_timeout(300_000)
        for name in pages:
            start = time.perf_counter()
            page.goto(f"{address}#/{name}")
            page.wait_for_selector(f"main[data-page='#/{name}']")
            seconds[name.replace(individual, "NAME")] = time.perf_counter() - start
            assert "cannot be shown" not in page.inner_text("main"), page.inner_text("main")
    return seconds


def _commit_ms(project: Project) -> float:
    """The mean over 72 commits of 100 sightings, compaction included."""
    maker, times = Maker(Store(project.path), CAMERAS, INDIVIDUALS), []
    for first in range(2 * SIGHTINGS, 2 * SIGHTINGS + 7200, 100):
        start = time.perf_counter()
        maker.add(np.arange(first, first + 100), SIGHTINGS, None)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.mean(times)


def figures() -> str:
    browser_path = chromium_path()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        demo_seconds = wildprint("demo", scratch / "demo").seconds
        small, large = (
            Project(scratch / "demo" / "project"),
            Project(shutil.copytree(kept_project(), scratch / "large")),
        )
        large.run(scratch / "demo" / "known" / "Asha", cropped=True)  # describes its references
        projects = {"small": small, "large": large}

        recipes = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/guides/sql-recipes.md").read_text(), re.DOTALL)
        views = [
            {"View": f"`{view}`"}
            | {size: f"{_client_seconds(one, f'FROM {view}'):.2f}" for size, one in projects.items()}
            for view in small.sql()["view"].to_pylist()
        ]
        times = {size: [_client_seconds(one, recipe) for recipe in recipes] for size, one in projects.items()}
        for label, summary in (("median", statistics.median), ("slowest", max)):
            views.append(
                {"View": f"The {label} of {len(recipes)} recipes"}
                | {size: f"{summary(times[size]):.2f}" for size in times}
            )

        opened = {size: _page_seconds(one, browser_path) for size, one in projects.items()}
        pages = [{"Page": page} | {size: f"{opened[size][page]:.2f}" for size in opened} for page in opened["small"]]

        actions: dict[str, dict[str, str]] = {}
        for size, project in projects.items():
            for action, command, verb in _actions(project, scratch):
                row = actions.setdefault(action, {"Action": action})
                row |= {f"Command, {size}": f"{_seconds(command):.2f}", f"Verb, {size}": f"{_seconds(verb):.2f}"}

        new, old = _commit_ms(large_project(scratch / "new", 100, 1, CAMERAS, 20, None)), _commit_ms(large)
        ranking_seconds = wildprint("reprocess", large_project(scratch / "behind", RANKED_AGAIN, 10).path).seconds
        others = (
            f"`wildprint --help` takes {_seconds(partial(wildprint, '--help')):.2f} s, `wildprint demo` "
            f"{demo_seconds:.1f} s, and `wildprint reprocess` on the small project "
            f"{wildprint('reprocess', small.path).seconds:.1f} s, or {ranking_seconds:.0f} s "
            f"to rank {RANKED_AGAIN:,} small crops again with `fast` and propose individuals among them. "
            "A commit of 100 sightings takes "
            f"{new:.0f} ms in a new project and {old:.0f} ms in the large one, {old / new:.1f} times as long."
        )
    return "\n\n".join((table(actions.values()), table(views), table(pages), others))
