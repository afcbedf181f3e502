"""How likely a print's measurements are under each known foot, and under a stranger's.

Probabilistic linear discriminant analysis (Ioffe 2006): feet vary round the population's mean, and prints round their
foot's. Both covariances are learned from the references and lean on a prior while those are few, so that one reference
is enough. Student's tails keep one odd measurement from deciding.
"""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats

Labels = NDArray[np.intp]

WITHIN_SHARE = 0.25  # of a measurement's variance, until repeated prints show otherwise
SCALE_PRIOR = 5.0  # these four are what each prior is worth, in prints or feet
WITHIN_PRIOR = 60.0
BETWEEN_PRIOR = 10.0
CORRELATION_PRIOR = 40.0
RIDGE = 0.07  # of each variance: measurements derived from each other would leave the covariance singular
TAILS = 30.0  # degrees of freedom


class Discriminant:
    """Fitted to `values` (prints x measurements) of the feet `labels`, which count from 0 without gaps.

    `guess` is each measurement's standard deviation in the population, for when the references are too few to tell.
    """

    def __init__(self, values: Floats, labels: Labels, guess: Floats) -> None:
        counts = np.bincount(labels)
        self._mean = _means(values, labels, np.ones(len(values))).mean(axis=0)
        values = values - self._mean
        whiten, self.dimensions, weights = _whitening(values, labels, guess)
        means = _means(values, labels, weights)
        between, axes = _between(means @ whiten, self.dimensions)
        self._projection = whiten @ axes
        self.references = values @ self._projection
        means = means @ self._projection

        # The last foot is the stranger's, of which no print has been seen.
        counts = np.append(counts, 0)[:, None]
        self._centres = np.vstack([means, np.zeros_like(between)]) * counts * between / (counts * between + 1)
        variances = 1 + between / (counts * between + 1)
        self._precisions = 1 / variances
        self._log_volumes = np.log(variances).sum(axis=1)

    def project(self, values: Floats) -> Floats:
        """Measurements in the space of `references`, where a foot's prints vary by one in every direction."""
        return np.asarray((values - self._mean) @ self._projection)

    def log_ratios(self, projected: Floats) -> tuple[Floats, Floats]:
        """Each print's log likelihood ratios (prints x feet) against a stranger, and how odd it is for any foot.

        Oddness is the squared distance from the population for each dimension: about one for a usual print.
        """
        pulls = self._centres * self._precisions
        squares = projected**2 @ self._precisions.T - 2 * projected @ pulls.T + (self._centres * pulls).sum(axis=1)
        likelihoods = -((TAILS + self.dimensions) * np.log1p(squares / TAILS) + self._log_volumes) / 2
        return likelihoods[:, :-1] - likelihoods[:, -1:], squares[:, -1] / self.dimensions


def _means(values: Floats, labels: Labels, weights: Floats) -> Floats:
    order = np.argsort(labels, kind="stable")
    starts = np.searchsorted(labels[order], np.arange(labels.max() + 1))
    return np.asarray(
        np.add.reduceat((values * weights[:, None])[order], starts) / np.bincount(labels, weights)[:, None]
    )


def _whitening(values: Floats, labels: Labels, guess: Floats) -> tuple[Floats, float, Floats]:
    """The matrix that whitens what varies within a foot, the dimensions that carry it, and each print's weight."""
    count, identity = len(values), np.eye(len(guess))
    repeats = count - labels.max() - 1
    weights: Floats = np.ones(count)
    residuals = values - _means(values, labels, weights)[labels]
    scatter = np.square(values).sum(axis=0)
    total = (scatter + guess**2 / count**2) / (count - 1 + 1 / count**2)
    scale = np.sqrt((np.square(residuals).sum(axis=0) + SCALE_PRIOR * WITHIN_SHARE * total) / (repeats + SCALE_PRIOR))
    standard = values / np.sqrt(total)
    prior = (standard.T @ standard + CORRELATION_PRIOR * identity) / (count - 1 + CORRELATION_PRIOR)

    def covariance() -> Floats:
        spread = (values - _means(values, labels, weights)[labels]) / scale
        return np.asarray((spread.T * weights @ spread + WITHIN_PRIOR * prior) / (repeats + WITHIN_PRIOR))

    # A print that lies far from its foot's others counts for less, as Student's distribution has it.
    residuals /= scale
    squares = (residuals @ np.linalg.inv(covariance() + RIDGE * identity) * residuals).sum(axis=1)
    weights = 1 / (TAILS + squares)
    weights /= weights.mean()
    variances, axes = np.linalg.eigh(covariance())
    return axes / np.sqrt(variances + RIDGE) / scale[:, None], float((variances / (variances + RIDGE)).sum()), weights


def _between(means: Floats, dimensions: float) -> tuple[Floats, Floats]:
    """The variances and axes of the feet's whitened means, with room in every direction for feet not yet seen."""
    variances, axes = np.linalg.eigh(means.T @ means)
    usual = (variances.sum() + dimensions * (1 - WITHIN_SHARE) / WITHIN_SHARE) / len(means) / len(variances)
    return (variances.clip(0) + BETWEEN_PRIOR * usual) / (len(means) - 1 + BETWEEN_PRIOR), axes
