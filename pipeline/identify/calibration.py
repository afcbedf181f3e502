"""From the evidence for each candidate coat to probabilities that allow for "none of these".

A query has three kinds of explanation: one of the individuals that were looked at closely, a known individual that
the search missed, or a stranger. Each has log odds against the stranger that are linear in a few terms (a conditional
logit; McFadden 1974). benchmarks/fit_calibration.py fits the coefficients.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.schemas.records import Profile

COEFFICIENTS = Path(__file__).with_name("calibration.json")
TERMS = (
    "candidate", "alignment", "agreement", "resemblance", "other flank", "rivals", "rivals' alignment",
    "missed", "missed among", "missed, rivals", "missed, rivals' alignment",
)  # fmt: skip


class Evidence(NamedTuple):
    """For one individual that was looked at closely."""

    alignment: float  # the score of its best reference, warped onto the query
    agreement: float  # of that reference's nearest-neighbour matches
    resemblance: float  # the best cosine of its embeddings with the query's, or 0
    other_flank: bool  # that reference and the query are said to show different flanks


def terms(evidence: list[Evidence], individuals: int) -> NDArray[np.float64]:
    """One row of TERMS for each of `evidence`, then one for a known individual that was missed."""
    alignment, agreement, resemblance, other_flank = np.array(evidence, np.float64).reshape(-1, 4).T
    alignment, resemblance = np.log(alignment + 0.5), -np.log(1.02 - resemblance)
    # What the runners-up score is what a stranger would: it differs by species, picture and size of catalog.
    # The fewer they are, the more a fixed and cautious level stands in for them.
    rivals = np.sort(alignment)[:-1]
    trust = len(rivals) / (len(rivals) + 1)
    level = trust * float(rivals[len(rivals) // 2]) if len(rivals) else 0.0
    rows = np.zeros((len(evidence) + 1, len(TERMS)))
    rows[:-1, 0], rows[:-1, 1], rows[:-1, 2] = 1, alignment, np.log(agreement + 0.1)
    rows[:-1, 3], rows[:-1, 4], rows[:-1, 5:7] = (
        resemblance - resemblance.sum() / max(len(evidence), 1),
        other_flank,
        (trust, level),
    )
    rows[-1, 7:] = 1, np.log(max(individuals - len(evidence), 1e-3)), trust, level
    return rows


def log_odds(evidence: list[Evidence], individuals: int, profile: Profile) -> NDArray[np.float64]:
    """Against a stranger, for each row of `terms`."""
    return terms(evidence, individuals) @ coefficients(profile)


def probabilities(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of each explanation; what is left of 1 is the stranger's."""
    return np.asarray(np.exp(log_odds - np.logaddexp.reduce(log_odds, initial=0)))


@cache
def coefficients(profile: Profile) -> NDArray[np.float64]:
    fitted = json.loads(COEFFICIENTS.read_text())[profile]
    return np.array([fitted[term] for term in TERMS])
