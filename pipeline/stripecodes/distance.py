"""How far apart StripeCodes are (section 3.3 of the paper)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.native.stripes import StripeBlocks, StripeStrings, matched_runs
from wildprint.pipeline.stripecodes.code import stripe_strings

INSERTION_COST = 0.5  # the paper's D; any value from 0 to 1 works


class EditPath(NamedTuple):
    """Runs in no pair are inserted or deleted."""

    pairs: NDArray[np.intp]  # matches x (query run, reference run)
    costs: NDArray[np.float32]  # of each pair, from 0 to 1
    cost: float  # of the whole path
    steps: int

    @property
    def distance(self) -> float:
        return self.cost / max(self.steps, 1)


def edit_path(
    query: StripeStrings,
    reference: StripeStrings,
    band: int,
    insertion_cost: float = INSERTION_COST,
    exact: bool = False,
) -> EditPath:
    """The cheapest path between one band's two strings, whose distance is the post-normalised one.

    With `exact`, the path of least cost per step instead (equation 4), by the fractional programming of Vidal, Marzal
    and Aibar 1995: take the present distance off the cost of every step, and align again until it stops falling.
    """

    def cheapest(discount: float) -> EditPath:
        pairs = matched_runs(query, reference, band, 2 * insertion_cost - 1 - discount)
        a, b = query.ratios[query.span(band)][pairs[:, 0]], reference.ratios[reference.span(band)][pairs[:, 1]]
        costs = np.asarray(1 - np.minimum(a, b) / np.maximum(a, b), np.float32)
        unmatched = int(query.runs[band] + reference.runs[band]) - 2 * len(pairs)
        return EditPath(pairs, costs, float(costs.sum()) + unmatched * insertion_cost, unmatched + len(pairs))

    path = cheapest(0)
    while exact and (better := cheapest(path.distance)).distance < path.distance:
        path = better
    return path


def code_distance(
    query: NDArray[np.uint8], reference: NDArray[np.uint8], insertion_cost: float = INSERTION_COST, exact: bool = False
) -> float:
    """The distance between two codes of bands x columns, from 0 up to the insertion cost."""
    strings = stripe_strings(query), stripe_strings(reference)
    paths = [edit_path(*strings, band, insertion_cost, exact) for band in range(len(query))]
    return float(_over_bands(np.array([path.distance if path.steps else insertion_cost for path in paths])))


class CodeBank:
    """Codes of references x bands x columns, for comparing a query with them all at once."""

    def __init__(self, codes: NDArray[np.uint8]) -> None:
        self._bands = [StripeBlocks(stripe_strings(codes[:, band])) for band in range(codes.shape[1])]

    def distances(self, queries: NDArray[np.uint8], insertion_cost: float = INSERTION_COST) -> NDArray[np.float32]:
        """The post-normalised `code_distance` of queries x bands x columns, as queries x references."""
        strings, distances = stripe_strings(queries.reshape(-1, queries.shape[2])), []
        for band, references in enumerate(self._bands):
            which = range(band, len(strings.runs), len(self._bands))
            gains, matches = references.align(strings, which, 2 * insertion_cost - 1)
            runs = np.add.outer(strings.runs[which], references.runs, dtype=np.float32)
            steps = np.subtract(runs, matches, dtype=np.float32)
            # Two bands without stripes say nothing, so they count as far apart.
            blank = np.full_like(runs, insertion_cost)
            distances.append(np.divide(runs * insertion_cost - gains, steps, out=blank, where=runs > 0))
        return _over_bands(np.array(distances))


def _over_bands(distances: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mean without the worst band, which a shadow or a blade of grass may have spoilt."""
    if len(distances) == 1:
        return np.asarray(distances[0])
    return np.asarray((distances.sum(axis=0) - distances.max(axis=0)) / (len(distances) - 1))
