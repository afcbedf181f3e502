"""Prints the three coefficients of CALIBRATION in pipeline/stripecodes/matcher.py.

Run as `python -m benchmarks.fit_stripecodes`. They make the true answers most likely on real coats, each task weighing
the same, with catalogs of 1, 4 and 16 individuals that hold the query's half the time.
"""

import csv

import numpy as np
import pyarrow as pa
from PIL import Image
from scipy.optimize import minimize

from benchmarks.data import data
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.stripecodes.matcher import CALIBRATION, MATCHED_AT, StripeCodeMatcher, probabilities

TASKS = ("zebra", "tiger", "tiger-cross", "nyala", "cattle")
TRIALS = 4000


def trials(task, random):
    """For each catalog size, scores of trials x individuals; in the first half of the trials, the first is true."""
    with data(f"coats/{task}.csv").open() as file:
        rows = list(csv.DictReader(file))
    matcher, gallery = StripeCodeMatcher(), [row for row in rows if row["role"] == "gallery"]
    owners = np.array([row["individual"] for row in gallery])
    names = np.unique(owners)
    queries = [row for row in rows if row["role"] != "gallery" and row["individual"] in names]

    def coat(row):
        return Coat(np.asarray(Image.open(data(f"coats/{row['path']}")).convert("RGB")))

    references = [{**row, "reference_id": row["path"], "features": matcher.describe(coat(row))} for row in gallery]
    index = matcher.index(pa.Table.from_pylist(references))
    scores = np.array([index.scores(coat(row)) for row in queries])
    best = np.stack([scores[:, owners == name].max(axis=1) for name in names], axis=1)
    for size in (1, 4, 16):
        chosen = random.integers(len(queries), size=TRIALS)
        order = random.random((TRIALS, len(names)))
        true = np.searchsorted(names, [queries[query]["individual"] for query in chosen])
        order[np.arange(TRIALS), true] = np.repeat([-1, 2], TRIALS // 2)
        yield best[chosen[:, None], order.argsort(axis=1)[:, :size]]


def surprise(logarithms, samples):
    halves = [np.split(probabilities(scores, tuple(np.exp(logarithms))), 2) for scores in samples]
    return -np.mean([np.log([known[:, 0], 1 - strangers.sum(axis=1) + 1e-12]) for known, strangers in halves])


if __name__ == "__main__":
    samples = {task: list(trials(task, np.random.default_rng(0))) for task in TASKS}
    everything = [scores for sizes in samples.values() for scores in sizes]
    fitted = tuple(np.exp(minimize(surprise, np.log(CALIBRATION), (everything,), "Nelder-Mead").x).round(3).tolist())
    print(f"CALIBRATION = {fitted}")
    for task, sizes in samples.items():
        matched = [probabilities(scores, fitted) >= MATCHED_AT for scores in sizes]
        right = sum(calls[: TRIALS // 2, 0].sum() for calls in matched)
        print(f"{task}: {right} of {sum(calls.sum() for calls in matched)} matched calls are right")
