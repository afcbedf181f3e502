"""Fits pipeline/identify/calibration.json, by maximum likelihood on the five coat tasks.

    python -m benchmarks.fit_calibration

Every query is tried against its whole catalog and against a small one, so that the coefficients hold for both.
"""

import json
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize

from benchmarks.coat_tasks import PROFILES, TASKS, Searched, Trial, search
from wildprint.pipeline.identify.calibration import COEFFICIENTS, TERMS, terms
from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT

STRANGERS = 0.25  # their share of the queries, as the probabilities assume it
SMALL_CATALOGS = 0.5  # their weight beside the whole ones
RIDGE = 5e-5


def explanations(trial: Trial) -> np.ndarray:
    """How much of each row of `terms`, then of the stranger's, is true of this trial."""
    inquiry = trial.inquiry
    if trial.individual is None:
        return np.append(np.zeros(len(inquiry.evidence) + 1), 1)
    matches = [individual == trial.individual for individual, _ in inquiry.references[: len(inquiry.evidence)]]
    return np.array([*matches, 1 / inquiry.individuals, 0])


def balanced(trials: list[Trial]) -> np.ndarray:
    stranger = np.array([trial.individual is None for trial in trials])
    return np.where(stranger, STRANGERS / stranger.sum(), (1 - STRANGERS) / (~stranger).sum())


def fit(tasks: Iterable[Searched]) -> np.ndarray:
    """The coefficient of each of TERMS. Each task counts the same."""
    groups = [group for task in tasks for group in ((task.whole, 1), (task.small, SMALL_CATALOGS))]
    trials = [trial for group, _ in groups for trial in group]
    weights = np.concatenate([weight * balanced(group) for group, weight in groups])
    weights /= weights.sum()
    design = np.zeros((len(trials), CANDIDATES_KEPT + 2, len(TERMS)))
    possible, true = np.zeros((2, *design.shape[:2]))
    for number, trial in enumerate(trials):
        rows = terms(trial.inquiry.evidence, trial.inquiry.individuals, trial.inquiry.elongation)
        design[number, : len(rows)] = rows
        possible[number, : len(rows) + 1], true[number, : len(rows) + 1] = 1, explanations(trial)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((design @ coefficients).clip(-200, 200))
        of_all, of_true = (odds * possible).sum(axis=1, keepdims=True), (odds * true).sum(axis=1, keepdims=True)
        slope = np.tensordot(weights[:, None] * odds * (possible / of_all - true / of_true), design)
        return weights @ np.log(
            of_all / of_true
        ).ravel() + RIDGE * coefficients @ coefficients, slope + 2 * RIDGE * coefficients

    return minimize(loss, np.zeros(len(TERMS)), jac=True).x


def main() -> None:
    fitted = {profile: fit(search(task, profile) for task in TASKS).round(2).tolist() for profile in PROFILES}
    named = {profile: dict(zip(TERMS, values, strict=True)) for profile, values in fitted.items()}
    COEFFICIENTS.write_text(json.dumps(named, indent=2) + "\n")


if __name__ == "__main__":
    main()
