"""From nearest neighbours to verified matches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.native import agreement, search
from wildprint.pipeline.coats.description import Probes
from wildprint.pipeline.coats.features import Features
from wildprint.pipeline.coats.recipes import Recipe

RIVAL = 4  # a match is measured against this individual, counting from the one that matches best
CHANCE = 0.42  # the cosine that unrelated coats reach, which stands in where there are too few individuals
MATCHES_KEPT = 512


class Matches(NamedTuple):
    planes: NDArray[np.float32]  # 9 x n, as native.agreement takes them, in pixels
    strengths: NDArray[np.float32]  # each match's weight, times that of the neighbours that agree
    score: float


def distinctiveness(best: NDArray[np.int32], owners: NDArray[np.intp]) -> NDArray[np.float32]:
    """By how much each reference (row) matches each probe better than rival individuals do, or 0.

    This is local naive Bayes nearest neighbour (McCann and Lowe 2012). Rows of one owner are adjacent.
    """
    cosines = search.cosines(best)
    by_individual = np.maximum.reduceat(cosines, np.flatnonzero(np.diff(owners, prepend=-1)))
    cosines -= np.sort(by_individual.T)[:, -RIVAL] if len(by_individual) >= 2 * RIVAL else CHANCE
    return np.maximum(cosines, 0, out=cosines)


def verify(
    probes: Probes, reference: Features, best: NDArray[np.int32], distinctive: NDArray[np.float32], recipe: Recipe
) -> Matches:
    """`best` and `distinctive` are this reference's row, one value for each probe."""
    weights = distinctive * probes.planes[8]
    kept = np.flatnonzero(weights)
    if len(kept) > MATCHES_KEPT:
        kept = kept[np.argpartition(weights[kept], -MATCHES_KEPT)[-MATCHES_KEPT:]]
    planes = probes.planes.take(kept, axis=1)
    points = reference.points.take(search.rows(best[kept]), axis=0).T
    planes[2:4] = points[:2]
    planes[8] = weights[kept] * points[2]
    nearest, reach, slack, stretch = recipe.neighbourhood
    in_pixels = agreement.Neighbourhood(nearest * recipe.size, reach * recipe.size, slack * recipe.size, stretch)
    strengths = planes[8] * agreement.support(planes, in_pixels)
    return Matches(planes, strengths, float(strengths.sum()) ** 0.5)
