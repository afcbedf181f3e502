"""Coats in a large catalog

The `tiger-cross` catalog (256 references of real tigers) is padded with simulated tigers, one reference each, to 300
and to 10,000 references. The real queries are then run in both. Simulated coats are easier to tell from real ones
than real ones are from each other, so further queries are of the simulated animals, whose rivals are all of their kind.
A query's CPU time is that of `Project.run`, from file to commit, once the catalog is loaded. The last two columns are
of `wildprint run` on the simulated queries, which starts Python and loads the catalog.
"""

import csv
import shutil
import tempfile
import time
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.coat_tasks import PROFILES, rows_of
from benchmarks.commands import wildprint
from benchmarks.data import data
from benchmarks.report import table
from wildprint import Project
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import write_jpeg
from wildprint.pipeline.workshop import in_parallel

TASK = "tiger-cross"
SIZES = (300, 10_000)
SIMULATED_QUERIES = 44

Photo = tuple[str, str, str]  # path, individual and side

_FIRST_CHOICES = """
SELECT path, i.individual, status FROM identifications i JOIN sightings USING (sighting_id, path) WHERE rank = 1
"""


def real(role: str) -> list[Photo]:
    return [
        (str(data(f"coats/{row['path']}").resolve()), row["individual"], row["side"]) for row in rows_of(TASK, role)
    ]


def simulated(folder: Path, shot: int, animal: int) -> Photo:
    path, side = folder / f"{animal}-{shot}.jpg", ("left", "right")[animal % 2]
    write_jpeg(path, photograph(animal, shot, side))
    return str(path), f"simulated {animal}", side


def listing(path: Path, columns: Sequence[str], photos: Iterable[Photo]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *(photo[: len(columns)] for photo in photos)])
    return path


def measure(project: Project, folder: Path, queries: list[Photo], simulated_queries: list[Photo]) -> dict[str, object]:
    command = wildprint("run", project.path, listing(folder / "run.csv", ["path"], simulated_queries), "--cropped")
    project.run(queries[0][0], cropped=True)
    start = time.process_time()
    project.run(listing(folder / "run.csv", ["path"], queries[1:]), cropped=True)
    cpu_ms = 1000 * (time.process_time() - start) / len(queries[1:])

    first = {row["path"]: row for row in project.sql(_FIRST_CHOICES).to_pylist()}
    right = {path: first[path]["individual"] == individual for path, individual, _ in [*queries, *simulated_queries]}
    matched = [right[path] for path, *_ in queries if first[path]["status"] == "matched"]

    def top_1(photos: list[Photo]) -> str:
        return f"{100 * sum(right[path] for path, *_ in photos) / len(photos):.1f}"

    return {
        "Top-1, %": top_1(queries),
        "Matched wrongly": f"{matched.count(False)} of {len(matched)}",
        "Top-1 of simulated, %": top_1(simulated_queries),
        "CPU ms a query": f"{cpu_ms:.1f}",
        "Command, s": f"{command.seconds:.1f}",
        "Peak MB": f"{command.peak_mb:.0f}",
    }


def figures() -> str:
    gallery, rows = real("gallery"), []
    queries = [photo for photo in real("query") if photo[1] in {individual for _, individual, _ in gallery}]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        gallery += in_parallel(partial(simulated, folder, 0), range(max(SIZES) - len(gallery)))
        simulated_queries = in_parallel(partial(simulated, folder, 1), range(SIMULATED_QUERIES))
        for profile in PROFILES:
            for size in SIZES:
                project = Project.init(folder / f"{profile}-{size}", profile=profile)
                known = listing(folder / "known.csv", ["path", "individual", "side"], gallery[:size])
                wildprint("enroll", project.path, known, "--cropped")
                row = {"Profile": profile, "References": f"{size:,}"}
                rows.append(row | measure(project, folder, queries, simulated_queries))
                shutil.rmtree(project.path)
    return table(rows)
