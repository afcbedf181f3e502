"""Proposed individuals from an empty catalog

Every photo of a set is run with `--cropped` into an empty project on the `accurate` profile, with no name or side
given. Precision is the share of pairs in one proposal that show one animal, and recall the share of one animal's pairs
that are in one proposal; a photo with no proposal pairs with nothing. The grouping's thresholds were chosen on the
zebras, tigers, nyalas and cheetahs, so those figures are optimistic. The cattle had no part in that.

Three pairs of the tiger set's names appear to be one flank of one tiger each. That judgement is model-labelled, from
the photos, and the tigers are scored both ways. The mixed set adds every fourth tiger and nyala to the zebras, and then
picks five zebras. The cheetahs are real footprint measurements, and their encounters are trails.
"""

import csv
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from benchmarks.data import data
from benchmarks.report import table
from wildprint import Project
from wildprint.connectors.measurements import read_measurements
from wildprint.schemas.trails import trail_name

SAME_TIGERS = {"tiger 97": "tiger 94", "tiger 117": "tiger 114", "tiger 271": "tiger 259"}


def photos(task: str) -> dict[str, str]:
    """Each photo's path and individual."""
    listing = data(f"coats/{task}.csv")
    with listing.open(newline="") as file:
        return {str(listing.parent / row["path"]): f"{task} {row['individual']}" for row in csv.DictReader(file)}


def run_rows(folder: Path, rows: Iterable[Sequence[object]], view: str = "side") -> Project:
    """A new project that has run one table, whose first row is its header."""
    project = Project.init(folder / "project", view=view)
    with (folder / "table.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    project.run(folder / "table.csv", cropped=True)
    return project


def run_photos(folder: Path, paths: Iterable[str], view: str = "side") -> Project:
    return run_rows(folder, [["path"], *([path] for path in paths)], view)


def run_trails(folder: Path, name: str) -> tuple[Project, dict[str, str]]:
    """With each trail's individual."""
    prints = [one for one in read_measurements(data(f"print-tables/{name}.csv")) if one.trail and one.individual]
    names = sorted({name for one in prints for name in one.values})
    rows = [[f"{one.individual} {one.trail}", *map(one.values.get, names)] for one in prints]
    truth = {f"{one.individual} {one.trail}": str(one.individual) for one in prints}
    return run_rows(folder, [["trail", *names], *rows]), truth


def _pairs(labels: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def scores(truth: dict[str, str], proposals: dict[str, str]) -> dict[str, object]:
    right = _pairs((name, truth.get(key, key)) for key, name in proposals.items())
    return {
        "Encounters": len(truth),
        "Animals": len(set(truth.values())),
        "Proposals": len(set(proposals.values())),
        "Precision": f"{right / max(_pairs(proposals.values()), 1):.1%}",
        "Recall": f"{right / _pairs(truth.values()):.1%}",
        "With no proposal": len(truth.keys() - proposals.keys()),
    }


def proposed(project: Project, key: str = "path") -> dict[str, str]:
    query = f"SELECT m.{key}, proposal FROM sightings JOIN media m USING (media_id) WHERE proposal IS NOT NULL"
    return {row[key]: row["proposal"] for row in project.sql(query).to_pylist()}


def figures() -> str:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for task in ("zebra", "tiger", "nyala", "cattle"):
            truth = photos(task)
            found = proposed(run_photos(Path(scratch, task), truth, "top" if task == "cattle" else "side"))
            rows.append({"Set": task} | scores(truth, found))
            if task == "tiger":
                relabelled = {path: SAME_TIGERS.get(name, name) for path, name in truth.items()}
                rows.append({"Set": "tiger, three pairs of names as one"} | scores(relabelled, found))

        zebras = photos("zebra")
        others = [path for task in ("tiger", "nyala") for path in list(photos(task))[::4]]
        project = run_photos(Path(scratch, "mixed"), [*zebras, *others])
        picks = project.sql("SELECT sighting_id FROM sightings WHERE path IN (SELECT unnest(?))", [list(zebras)[:5]])
        project.decide("pick", *picks["sighting_id"].to_pylist())
        project.reprocess()
        found = proposed(project)
        rows.append({"Set": f"zebra among {len(others)} others"} | scores(zebras, found))

        project, truth = run_trails(Path(scratch, "cheetah"), "Cheetah")
        found = {trail_name(trail): proposal for trail, proposal in proposed(project, "trail").items()}
        rows.append({"Set": "cheetah trails"} | scores(truth, found))
    return f"{table(rows)}\n\nPhotos of other species with a proposal: {len(found.keys() - zebras.keys())}."
