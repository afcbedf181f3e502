"""Fits pipeline/identify/calibration.json, by maximum likelihood on the five coat tasks.

    python -m benchmarks.fit_calibration

Every query is tried against its whole catalog and against a small one, so that the coefficients hold for both.
"""

import json
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.coat_tasks import PROFILES, TASKS, Searched, Trial, search
from wildprint.pipeline.identify.calibration import COEFFICIENTS, TERMS, terms
from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT

RIDGE = 1e-4


def outcome(trial: Trial) -> int:
    """The row of `terms` that explains the query, or -1 for a stranger."""
    if trial.individual is None:
        return -1
    close = [individual for individual, _ in trial.inquiry.references[: len(trial.inquiry.evidence)]]
    return [*close, trial.individual].index(trial.individual)


def fit(tasks: Iterable[Searched]) -> np.ndarray:
    """The coefficient of each of TERMS. Each task counts the same."""
    groups = [task.whole + task.small for task in tasks]
    trials = [trial for group in groups for trial in group]
    weights = np.concatenate([np.full(len(group), 1 / len(group) / len(groups)) for group in groups])
    design = np.zeros((len(trials), CANDIDATES_KEPT + 2, len(TERMS)))
    absent = np.full(design.shape[:2], -np.inf)
    for number, (inquiry, _) in enumerate(trials):
        rows = terms(inquiry.evidence, inquiry.individuals)
        design[number, : len(rows)], absent[number, : len(rows)], absent[number, -1] = rows, 0, 0
    observed = weights @ design[np.arange(len(trials)), [outcome(trial) for trial in trials]]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ coefficients + absent
        total = logsumexp(odds, axis=1)
        expected = np.tensordot(weights[:, None] * np.exp(odds - total[:, None]), design)
        value = weights @ total - observed @ coefficients + RIDGE * coefficients @ coefficients
        return value, expected - observed + 2 * RIDGE * coefficients

    return minimize(loss, np.zeros(len(TERMS)), jac=True).x


def main() -> None:
    fitted = {profile: fit(search(task, profile) for task in TASKS).round(2).tolist() for profile in PROFILES}
    named = {profile: dict(zip(TERMS, values, strict=True)) for profile, values in fitted.items()}
    COEFFICIENTS.write_text(json.dumps(named, indent=2) + "\n")


if __name__ == "__main__":
    main()
