"""Coats in a large catalog

The `tiger-cross` catalog (256 references of real tigers) is padded with simulated tigers, one reference each, to 300
and to 10,000 references. The real queries are then ranked in both. Simulated coats are easier to tell from real ones
than real ones are from each other, so further queries are of the simulated animals, whose rivals are all of their kind.
A query's CPU time includes decoding its file and, for `accurate`, the model; it leaves out storing the result.
Memory is the stored features and what indexing them allocates at its peak; the rest of a run adds to it.
"""

import time
import tracemalloc

import cv2
import pyarrow as pa

from benchmarks.coat_tasks import PROFILES, catalog_of, load, reference_table, rows_of
from benchmarks.report import table
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.matcher import CoatMatcher
from wildprint.pipeline.simulate.coats import simulated_coat
from wildprint.schemas.records import Profile

TASK = "tiger-cross"
SIZES = (300, 10_000)
SIMULATED_QUERIES = 44


def as_seen(coat: Coat, profile: Profile) -> Coat:
    return coat if profile == "accurate" else Coat(coat.image)


def side_of(animal: int) -> str:
    return ("left", "right")[animal % 2]


def padding(count: int) -> dict[Profile, pa.Table]:
    matchers = {profile: CoatMatcher(profile, "side") for profile in PROFILES}
    features: dict[Profile, list[bytes]] = {profile: [] for profile in PROFILES}
    for animal in range(count):
        coat = simulated_coat(animal, 0, side_of(animal))
        for profile, matcher in matchers.items():
            features[profile].append(matcher.describe(as_seen(coat, profile)))
    names, sides = [f"simulated {animal}" for animal in range(count)], [side_of(animal) for animal in range(count)]
    return {profile: reference_table(names, sides, features.pop(profile)) for profile in PROFILES}


def measure(profile: Profile, references: pa.Table) -> dict[str, object]:
    matcher = CoatMatcher(profile, "side")
    tracemalloc.start()
    matcher.index(references)
    allocated = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.process_time()
    index = matcher.index(references)
    indexed = time.process_time()

    known = set(references["individual"].to_pylist())
    queries = [row for row in rows_of(TASK, "query") if row["individual"] in known]
    rankings = [index.rank(load.__wrapped__(row["path"], profile, "side")) for row in queries]
    cpu_ms = 1000 * (time.process_time() - indexed) / len(queries)
    right = [one.candidates[0].individual == row["individual"] for one, row in zip(rankings, queries, strict=True)]
    matched = [is_right for is_right, one in zip(right, rankings, strict=True) if one.call == "matched"]
    simulated = [
        index.rank(as_seen(simulated_coat(animal, 1, side_of(animal)), profile)).candidates[0].individual
        == f"simulated {animal}"
        for animal in range(SIMULATED_QUERIES)
    ]
    return {
        "Profile": profile,
        "References": f"{len(references):,}",
        "Top-1, %": f"{100 * sum(right) / len(right):.1f}",
        "Matched wrongly": f"{matched.count(False)} of {len(matched)}",
        "Top-1 of simulated, %": f"{100 * sum(simulated) / len(simulated):.1f}",
        "CPU ms a query": f"{cpu_ms:.1f}",
        "Indexing, s": f"{indexed - start:.2f}",
        "Memory, MB": f"{(references.nbytes + allocated) / 1e6:.0f}",
    }


def figures() -> str:
    cv2.setNumThreads(1)
    real = {profile: catalog_of(TASK, profile) for profile in PROFILES}
    simulated = padding(max(SIZES) - len(real["fast"]))
    return table(
        measure(profile, pa.concat_tables([real[profile], simulated[profile]])[:size])
        for profile in PROFILES
        for size in SIZES
    )
