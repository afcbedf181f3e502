"""From the evidence for each candidate coat to probabilities that allow for "none of these".

A query has three kinds of explanation: one of the individuals that were looked at closely matches it; it is a known
individual all the same, seen too differently to match; or it is a stranger. The first two have log odds against the
third that are linear in a few terms (a conditional logit; McFadden 1974), which benchmarks/fit_calibration.py fits.
"""

import json
from functools import cache
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wildprint.schemas.records import Profile

COEFFICIENTS = Path(__file__).with_name("calibration.json")
MATCH_TERMS = ("match", "alignment", "lead", "resemblance", "other flank", "rivals", "rivals' level", "individuals")
MISS_TERMS = ("miss", "miss: individuals", "miss: rivals' level", "miss: elongation")
TERMS = MATCH_TERMS + MISS_TERMS

RIVAL = 3  # the runner-up whose score stands for a stranger's. Those before it may be one animal enrolled twice.
LARGEST_FITTED = 100  # individuals. Beyond it, the size of the catalog acts through the rivals' level alone.
TYPICAL_ELONGATION = 0.4


class Evidence(NamedTuple):
    """For one individual that was looked at closely."""

    alignment: float  # the score of its best reference, warped onto the query
    resemblance: float  # the best cosine of its embeddings with the query's, or 0
    other_flank: bool  # that reference and the query are said to show different flanks

    @property
    def unlikeness(self) -> float:
        return float(unlikeness(self.resemblance))


def unlikeness(resemblance: ArrayLike) -> NDArray[np.floating]:
    """Of two embeddings with this cosine. Never 0, so that ratios of it make sense."""
    return np.asarray(1.02 - np.minimum(resemblance, 1))


def terms(evidence: list[Evidence], individuals: int, elongation: float) -> NDArray[np.float64]:
    """One row of TERMS for each of `evidence`, which is not empty, then one for a known individual that did not match.

    `elongation` is the log of the ratio of the query's sides: an animal seen end on is short, and hard to match.
    """
    alignments = [_compressed(one.alignment) for one in evidence]
    resemblances = [-log(one.unlikeness) for one in evidence]
    usual_resemblance = sum(resemblances) / len(evidence)
    # What the runners-up score is what a stranger would, and that differs by species, picture and size of catalog.
    # The fewer they are, the more a fixed level stands in for them.
    ordered = sorted(alignments, reverse=True)
    rivals = 1 - 1 / len(ordered)
    level, runner_up = rivals * ordered[: RIVAL + 1][-1], ordered[:2][-1]
    size = log(min(individuals, LARGEST_FITTED))
    rows = np.zeros((len(evidence) + 1, len(TERMS)))
    rows[:-1, : len(MATCH_TERMS)] = [
        (
            1,
            own,
            rivals * max(own - runner_up, 0),
            like - usual_resemblance,
            one.other_flank,
            rivals,
            level,
            size,
        )
        for one, own, like in zip(evidence, alignments, resemblances, strict=True)
    ]
    rows[-1, len(MATCH_TERMS) :] = 1, size, level, min(elongation, 2 * TYPICAL_ELONGATION)
    return rows


def log_odds(
    evidence: list[Evidence], individuals: int, profile: Profile, elongation: float = TYPICAL_ELONGATION
) -> NDArray[np.float64]:
    """Against a stranger, for each row of `terms`."""
    return terms(evidence, individuals, elongation) @ coefficients(profile)


@cache
def coefficients(profile: Profile) -> NDArray[np.float64]:
    fitted = json.loads(COEFFICIENTS.read_text())[profile]
    return np.array([fitted[term] for term in TERMS])


def _compressed(alignment: float) -> float:
    return 3 * log(1 + alignment / 3)
