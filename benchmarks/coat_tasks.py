"""The five coat tasks, loaded as the pipeline would load them and searched in this process."""

import csv
import time
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import pyarrow as pa

from benchmarks.data import data
from wildprint.connectors.pictures import open_picture
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.index import Inquiry
from wildprint.pipeline.coats.matcher import CoatMatcher
from wildprint.pipeline.locate.appraise import appraiser_for
from wildprint.schemas.records import WHOLE_PICTURE, Profile, View

TASKS: dict[str, View] = {"zebra": "side", "tiger": "side", "tiger-cross": "side", "nyala": "side", "cattle": "top"}
PROFILES: tuple[Profile, ...] = ("accurate", "fast")
SMALL_CATALOGS = (1, 1, 2, 3, 5, 8)  # individuals

_appraiser = cache(appraiser_for)


class Trial(NamedTuple):
    inquiry: Inquiry
    individual: str | None  # None for a stranger


class Searched(NamedTuple):
    whole: list[Trial]  # each query against the task's catalog
    small: list[Trial]  # and against a few of its individuals, with its own among them half of the time
    cpu_ms: float  # for a query against the whole catalog


def rows_of(task: str, role: str) -> list[dict[str, str]]:
    return [row for row in csv.DictReader(data(f"coats/{task}.csv").read_text().splitlines()) if row["role"] == role]


@cache
def load(path: str, profile: Profile, view: View) -> Coat:
    picture = open_picture(data(f"coats/{path}").read_bytes(), path)
    return _appraiser(profile, view).appraise(picture.crop(None, WHOLE_PICTURE, CoatMatcher(profile, view).crop_side))


def reference_table(individuals: Sequence[str], sides: Sequence[str | None], features: Sequence[bytes]) -> pa.Table:
    return pa.table(
        {
            "reference_id": [f"{individual}/{number}" for number, individual in enumerate(individuals)],
            "individual": individuals,
            "side": pa.array(sides, pa.string()),
            "features": pa.array(features, pa.large_binary()),
        }
    )


def catalog_of(task: str, profile: Profile) -> pa.Table:
    matcher, gallery = CoatMatcher(profile, TASKS[task]), rows_of(task, "gallery")
    features = [matcher.describe(load(row["path"], profile, TASKS[task])) for row in gallery]
    return reference_table([row["individual"] for row in gallery], [row["side"] or None for row in gallery], features)


def search(task: str, profile: Profile) -> Searched:
    cv2.setNumThreads(1)
    references = catalog_of(task, profile)
    index, known = CoatMatcher(profile, TASKS[task]).index(references), set(references["individual"].to_pylist())
    queries = [(load(row["path"], profile, TASKS[task]), row["individual"]) for row in rows_of(task, "query")]
    start = time.process_time()
    whole = [Trial(index.inquire(coat), name if name in known else None) for coat, name in queries]
    cpu_ms = 1000 * (time.process_time() - start) / len(queries)

    random, small = np.random.default_rng(0), []
    for coat, name in queries:
        own = [name] if name in known and random.random() < 0.5 else []
        kept = {*(own + random.permutation(sorted(known - {name})).tolist())[: random.choice(SMALL_CATALOGS)]}
        small.append(Trial(index.inquire(coat, known - kept), name if own else None))
    return Searched(whole, small, cpu_ms)
