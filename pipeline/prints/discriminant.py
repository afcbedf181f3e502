"""How likely a print's measurements are under each known foot, and under a stranger's.

Probabilistic linear discriminant analysis (Ioffe 2006): feet vary round the population's mean, and prints round their
foot's. Both covariances are learned from the references and lean on a prior while those are few, so that one reference
is enough. A second opinion bends each foot's covariance towards its own prints (Friedman 1989). Student's tails keep
one odd measurement from deciding.
"""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats

Labels = NDArray[np.intp]

WITHIN_SHARE = 0.25  # of a measurement's variance, until repeated prints show otherwise
SCALE_PRIOR = 5.0  # these five are what each prior is worth, in prints or feet
WITHIN_PRIOR = 60.0
BETWEEN_PRIOR = 3.0
CORRELATION_PRIOR = 40.0
OWN_PRIOR = 30.0
OWN_OPINION = 0.4  # its weight
RIDGE = 0.14  # of each variance: measurements derived from each other would leave the covariance singular
TAILS = 150.0  # degrees of freedom
SOFTEN_FROM = 2.0  # standard deviations from the median, past which a measurement counts ever less
TRAIL_LIKENESS = 0.05  # the correlation of two prints of one trail, which share their ground and gait


class Discriminant:
    """Fitted to `values` (prints x measurements) of the feet `labels`, which count from 0 without gaps.

    `trails` numbers each print's trail within its foot. `guess` is each measurement's standard deviation in the
    population, for when the references are too few to tell.
    """

    def __init__(self, values: Floats, labels: Labels, trails: Labels, guess: Floats) -> None:
        self._median = np.median(values, axis=0)
        doubt = 1 / len(values) ** 2
        self._spread = np.sqrt((len(values) * values.var(axis=0) + doubt * guess**2) / (len(values) - 1 + doubt))
        _, trail, lengths = np.unique(labels * len(labels) + trails, return_inverse=True, return_counts=True)
        worth = 1 / (1 + TRAIL_LIKENESS * (lengths[trail] - 1))

        softened = self._softened(values)
        self._mean = _means(softened, labels, worth).mean(axis=0)
        softened -= self._mean
        whiten, self._dimensions, weights = _whitening(softened, labels)
        means = _means(softened, labels, weights * worth)
        between, axes = _between(means @ whiten, self._dimensions)
        self._projection = whiten @ axes
        self.references, means = softened @ self._projection, means @ self._projection

        # The last foot is the stranger's, of which no print has been seen.
        counts = np.append(np.bincount(labels, worth), 0)[:, None]
        self._centres = np.vstack([means, np.zeros_like(between)]) * counts * between / (counts * between + 1)
        self._precisions = 1 / (1 + between / (counts * between + 1))
        self._log_volumes = -np.log(self._precisions).sum(axis=1)
        self._learn_own((self.references - means[labels]) * np.sqrt(weights)[:, None], labels)

    def _learn_own(self, residuals: Floats, labels: Labels) -> None:
        """A foot's own covariance is (OWN_PRIOR * the shared one + its scatter) / (OWN_PRIOR + its prints - 1)."""
        counts = np.bincount(labels)
        self._own_scales = OWN_PRIOR / (OWN_PRIOR + np.append(counts - 1, 0))
        self._own_log_volumes = self._log_volumes + self._dimensions * np.log(self._own_scales)
        directions = []
        for foot, own in enumerate(np.split(residuals[np.argsort(labels, kind="stable")], counts[:-1].cumsum())):
            root = np.sqrt(self._precisions[foot])
            _, sizes, axes = np.linalg.svd(own * root, full_matrices=False)
            self._own_log_volumes[foot] += np.log1p(sizes**2 / OWN_PRIOR).sum()
            directions.append(axes * root * (sizes / np.sqrt(sizes**2 + OWN_PRIOR))[:, None])
        lengths = [len(own) for own in directions]
        self._own, self._own_starts = np.concatenate(directions), np.cumsum([0, *lengths[:-1]])
        self._own_offsets = (self._own * np.repeat(self._centres[:-1], lengths, axis=0)).sum(axis=1)

    def project(self, values: Floats) -> Floats:
        """Measurements in the space of `references`, where a foot's prints vary by one in every direction."""
        return np.asarray((self._softened(values) - self._mean) @ self._projection)

    def log_ratios(self, projected: Floats) -> tuple[Floats, Floats]:
        """Each print's log likelihood ratios (prints x feet) against a stranger, and how odd it is for any foot.

        Oddness is the squared distance from the population for each dimension: about one for a usual print.
        """
        pulls = self._centres * self._precisions
        squares = projected**2 @ self._precisions.T - 2 * projected @ pulls.T + (self._centres * pulls).sum(axis=1)
        own = squares.copy()
        own[:, :-1] -= np.add.reduceat((projected @ self._own.T - self._own_offsets) ** 2, self._own_starts, axis=1)
        likelihoods = (1 - OWN_OPINION) * self._student(squares, self._log_volumes)
        likelihoods += OWN_OPINION * self._student(own / self._own_scales, self._own_log_volumes)
        return likelihoods[:, :-1] - likelihoods[:, -1:], squares[:, -1] / self._dimensions

    def _softened(self, values: Floats) -> Floats:
        return np.asarray(SOFTEN_FROM * np.arcsinh((values - self._median) / (SOFTEN_FROM * self._spread)))

    def _student(self, squares: Floats, log_volumes: Floats) -> Floats:
        return np.asarray(-((TAILS + self._dimensions) * np.log1p(squares.clip(0) / TAILS) + log_volumes) / 2)


def _means(values: Floats, labels: Labels, weights: Floats) -> Floats:
    order = np.argsort(labels, kind="stable")
    starts = np.searchsorted(labels[order], np.arange(labels.max() + 1))
    return np.asarray(
        np.add.reduceat((values * weights[:, None])[order], starts) / np.bincount(labels, weights)[:, None]
    )


def _whitening(standard: Floats, labels: Labels) -> tuple[Floats, float, Floats]:
    """The matrix that whitens what varies within a foot, the dimensions that carry it, and each print's weight."""
    count, identity = len(standard), np.eye(standard.shape[1])
    repeats = count - labels.max() - 1
    weights: Floats = np.ones(count)
    residuals = standard - _means(standard, labels, weights)[labels]
    scale = np.sqrt((np.square(residuals).sum(axis=0) + SCALE_PRIOR * WITHIN_SHARE) / (repeats + SCALE_PRIOR))
    # Measurements that go together between feet, as a length does with its area, also do between one foot's prints.
    prior = (standard.T @ standard + CORRELATION_PRIOR * identity) / (count - 1 + CORRELATION_PRIOR)

    def covariance() -> Floats:
        spread = (standard - _means(standard, labels, weights)[labels]) / scale
        return np.asarray((spread.T * weights @ spread + WITHIN_PRIOR * prior) / (repeats + WITHIN_PRIOR))

    # A print that lies far from its foot's others counts for less, as Student's distribution has it.
    residuals /= scale
    weights = 1 / (TAILS + (residuals @ np.linalg.inv(covariance() + RIDGE * identity) * residuals).sum(axis=1))
    weights /= weights.mean()
    variances, axes = np.linalg.eigh(covariance())
    return axes / np.sqrt(variances + RIDGE) / scale[:, None], float((variances / (variances + RIDGE)).sum()), weights


def _between(means: Floats, dimensions: float) -> tuple[Floats, Floats]:
    """The variances and axes of the feet's whitened means, with room in every direction for feet not yet seen."""
    variances, axes = np.linalg.eigh(means.T @ means)
    usual = (variances.sum() + dimensions * (1 - WITHIN_SHARE) / WITHIN_SHARE) / len(means) / len(variances)
    return (variances.clip(0) + BETWEEN_PRIOR * usual) / (len(means) - 1 + BETWEEN_PRIOR), axes
