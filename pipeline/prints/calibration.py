"""From likelihood ratios to honest odds, by trying the catalog on itself.

Each of five folds holds out some trails, to be found again, and some whole feet, to be strangers. A slope and a shift
of the log ratios are fitted to those answers. A catalog too small for that still ranks, but its odds stay modest.
"""

from typing import NamedTuple

import numpy as np

from wildprint.native.level import Floats
from wildprint.pipeline.prints.discriminant import Discriminant, Labels

FOLDS = 5
MOST_TRIALS = 200  # in a fold
STRANGER_SHARE = 0.2  # of prints, before they are measured
SMALL_CATALOG = 12  # feet; with fewer, strangers are likelier than that
PRIOR = np.array([0.5, 0.5])  # slope and shift
PRIOR_DOUBT = np.array([0.2, 1.5])
LEAST_SLOPE = 0.02
FEWEST_FEET = 4  # with repeated prints, for the trial to mean anything
ONE_TRAIL_SLOPE = 0.6  # prints of one trail are found again more easily than a new trail's will be
UNTRIED_LOG_ODDS = 0.7  # the most that an untried catalog claims, either way


class Calibration(NamedTuple):
    slope: float
    shift: float
    tried: bool = True

    def log_odds(self, log_ratios: Floats) -> Floats:
        """Of each foot (the last axis) against none of them."""
        log_odds = self.slope * log_ratios + self.shift + _prior_odds(log_ratios.shape[-1])
        if self.tried:
            return log_odds
        # The feet keep their odds against each other; only their odds against a stranger are held back.
        together = np.logaddexp.reduce(log_odds, axis=-1, keepdims=True)
        return np.asarray(log_odds - together + UNTRIED_LOG_ODDS * np.tanh(together / 4))


UNTRIED = Calibration(0.3, 1.0, tried=False)


class _Trials(NamedTuple):
    log_ratios: Floats  # prints x feet
    answers: Labels  # a column, or -1 for a stranger


def with_none(log_odds: Floats) -> Floats:
    """Probabilities, with that of none of these last."""
    padded = np.concatenate([log_odds, np.zeros((*log_odds.shape[:-1], 1))], axis=-1)
    odds = np.exp(padded - padded.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def calibrate(values: Floats, labels: Labels, trails: Labels, guess: Floats) -> Calibration:
    """`trails` numbers each print's trail within its foot, from 0."""
    if len(np.unique(labels[trails > 0])) >= FEWEST_FEET:
        fitted = _fit([_hold_out(fold, values, labels, trails, guess) for fold in range(FOLDS)], len(labels))
        return fitted._replace(shift=fitted.shift + float(np.log(min(1, (labels.max() + 1) / SMALL_CATALOG))))
    if (np.bincount(labels) > 1).sum() < FEWEST_FEET:
        return UNTRIED
    prints = np.empty_like(labels)
    prints[np.argsort(labels, kind="stable")] = np.concatenate([np.arange(count) for count in np.bincount(labels)])
    fitted = calibrate(values, labels, prints, guess)
    return fitted._replace(slope=ONE_TRAIL_SLOPE * fitted.slope)


def _fit(trials: list[_Trials | None], prints: int) -> Calibration:
    folds = [fold for fold in trials if fold]
    strangers = sum(int((fold.answers < 0).sum()) for fold in folds)
    known = sum(len(fold.answers) for fold in folds) - strangers
    if not known or not strangers:
        return UNTRIED
    weight_of = np.array([(1 - STRANGER_SHARE) / known, STRANGER_SHARE / strangers]) * min(known + strangers, prints)

    fitted = PRIOR
    for _ in range(12):  # Newton's method on the multinomial likelihood
        gradient, curvature = (fitted - PRIOR) / PRIOR_DOUBT**2, np.diag(1 / PRIOR_DOUBT**2)
        for log_ratios, answers in folds:
            chances = with_none(Calibration(*fitted).log_odds(log_ratios))
            features = np.pad(np.stack([log_ratios, np.ones_like(log_ratios)], axis=-1), ((0, 0), (0, 1), (0, 0)))
            features -= chances[:, None] @ features
            weights = weight_of[(answers < 0).astype(int)]
            gradient -= weights @ features[np.arange(len(answers)), answers]
            curvature += (features * (chances * weights[:, None])[..., None]).reshape(-1, 2).T @ features.reshape(-1, 2)
        fitted = fitted - np.linalg.solve(curvature, gradient).clip(-PRIOR_DOUBT, PRIOR_DOUBT)
    return Calibration(max(float(fitted[0]), LEAST_SLOPE), float(fitted[1]))


def _prior_odds(feet: int) -> float:
    return float(np.log((1 - STRANGER_SHARE) / STRANGER_SHARE / feet))


def _hold_out(fold: int, values: Floats, labels: Labels, trails: Labels, guess: Floats) -> _Trials | None:
    stranger = labels % FOLDS == fold
    repeated = np.bincount(labels, trails > 0)[labels] > 0
    held = stranger | (repeated & ((trails + labels // FOLDS) % FOLDS == fold))
    feet, kept_labels = np.unique(labels[~held], return_inverse=True)
    if len(feet) < 2 or not held.any():
        return None
    tried = np.flatnonzero(held)[:: -(-int(held.sum()) // MOST_TRIALS)]
    discriminant = Discriminant(values[~held], kept_labels, trails[~held], guess)
    answers = np.where(stranger[tried], -1, np.searchsorted(feet, labels[tried]))
    return _Trials(discriminant.log_ratios(discriminant.project(values[tried]))[0], answers)
