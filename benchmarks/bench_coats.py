"""Identifying coats

Five tasks on real photos, each with references, queries and some strangers, searched in one process with one set of
settings (cattle are seen from above). Recall at 99% is the share of known queries that are accepted, surest first,
while 99% of the accepted are right. Times are CPU milliseconds in the matcher alone, without decoding or the model.
A project describes references from its stored JPEG crops, so [its figures](peers.md) differ by a few queries.

The second table repeats the calls with coefficients fitted without the task, and without the other tiger task for
either tiger task. The third does that against catalogs of 1 to 8 individuals, where half the queries are strangers.
Expected and actual are the sum of the first candidates' probabilities and the number that are right;
the probabilities assume that a quarter of the queries are strangers.
"""

import numpy as np

from benchmarks.coat_tasks import PROFILES, TASKS, Searched, Trial, search
from benchmarks.fit_calibration import fit
from benchmarks.report import table
from wildprint.pipeline.coats.index import ranking_from
from wildprint.pipeline.identify import calibration
from wildprint.pipeline.identify.ranking import Ranking
from wildprint.schemas.records import Profile


def ranked(trials: list[Trial], coefficients: np.ndarray) -> list[Ranking]:
    inquiries = [trial.inquiry for trial in trials]
    return [
        ranking_from(one, calibration.terms(one.evidence, one.individuals, one.elongation) @ coefficients)
        for one in inquiries
    ]


def scored(trials: list[Trial], rankings: list[Ranking]) -> dict[str, object]:
    known = np.array([trial.individual is not None for trial in trials])
    firsts = [ranking.candidates[0] for ranking in rankings]
    right = np.array([first.individual == trial.individual for first, trial in zip(firsts, trials, strict=True)])
    sureness = np.array([first.probability for first in firsts])
    so_far = right[np.argsort(-sureness)].cumsum()
    accepted = so_far[so_far >= 0.99 * np.arange(1, len(right) + 1)].max(initial=0)
    matched, new = (np.array([ranking.call == call for ranking in rankings]) for call in ("matched", "new"))
    return {
        "Top-1, %": f"{100 * right[known].mean():.1f}",
        "Recall at 99%": f"{100 * accepted / known.sum():.1f}",
        "Known matched, %": f"{100 * (matched & right).sum() / known.sum():.0f}",
        "Matched wrongly": f"{(matched & ~right).sum()} of {matched.sum()}",
        "Known called new": f"{(new & known).sum()} of {known.sum()}",
        "Strangers called new": f"{(new & ~known).sum()} of {(~known).sum()}",
        "Expected / actual": f"{sureness.sum():.0f} / {right.sum()}",
    }


def tables(searched: dict[Profile, dict[str, Searched]]) -> str:
    shipped, left_out, small = [], [], []
    for profile, tasks in searched.items():
        for name, task in tasks.items():
            label = {"Profile": profile, "Task": name}
            as_shipped = ranked(task.whole, calibration.coefficients(profile))
            shipped.append(label | scored(task.whole, as_shipped) | {"ms": f"{task.cpu_ms:.1f}"})
            unseen = fit(other for kind, other in tasks.items() if kind.split("-")[0] != name.split("-")[0])
            left_out.append(label | scored(task.whole, ranked(task.whole, unseen)))
            small.append(label | scored(task.small, ranked(task.small, unseen)))
    titles = "As shipped", "On a species that the calibration has not seen", "The same, with small catalogs"
    return "\n\n".join(
        f"## {title}\n\n{table(rows)}" for title, rows in zip(titles, (shipped, left_out, small), strict=True)
    )


def figures() -> str:
    return tables({profile: {task: search(task, profile) for task in TASKS} for profile in PROFILES})
