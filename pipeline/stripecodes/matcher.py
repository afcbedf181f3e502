"""Ranking individuals by StripeCodes.

Two things make up for flank boxes that no person drew. The query is tried at several heights. And its distance to a
reference is set against that of its mirror image, which has the same runs in the wrong order and so shows how near
chance alone comes: without it, a reference with ordinary stripes is near every query.
"""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT, Candidate, Ranking
from wildprint.pipeline.stripecodes.code import COLUMNS, stripe_code
from wildprint.pipeline.stripecodes.distance import CodeBank
from wildprint.pipeline.stripecodes.flank import cut, find_flank
from wildprint.schemas.records import Box

BANDS = 18
SHIFTS = 2  # the query moves up and down by this many half bands
_USUAL_DISTANCE = 0.36  # between strangers; it steadies the mirror image's, which is one noisy sample
_ENOUGH_RUNS = 20  # in a band; fewer agree by chance more easily, and count for less

# A score's likelihood ratio is floor + exp(slope * (score - midpoint)). From benchmarks/fit_stripecodes.py.
CALIBRATION = (0.676, 93.688, 0.019)
MATCHED_AT = 0.99


class StripeCodeMatcher:
    """For coats of `colours` principal colours. Threads may share one, and its indexes."""

    def __init__(self, colours: int = 2) -> None:
        self.colours = colours
        self.version = f"stripecodes-1-{colours}-colours"

    def describe(self, coat: Coat, flank: Box | None = None) -> bytes:
        """A reference's features. `flank` is a box in the coat's picture; left out, it is found."""
        return bytes(self.codes(coat, flank)[SHIFTS])

    def codes(self, coat: Coat, flank: Box | None = None) -> NDArray[np.uint8]:
        """The coat's code at each height from the top down, as shifts x BANDS x COLUMNS."""
        picture = cut(coat.image, flank or find_flank(coat))
        rows = stripe_code(picture, 2 * (BANDS + SHIFTS), self.colours, thickness=3)
        return np.stack([rows[shift::2][:BANDS] for shift in range(2 * SHIFTS + 1)])

    def index(self, references: pa.Table) -> "StripeCodeIndex":
        """Of a table of reference_id, individual, side and features."""
        return StripeCodeIndex(self, references)


class StripeCodeIndex:
    def __init__(self, matcher: StripeCodeMatcher, references: pa.Table) -> None:
        self._matcher = matcher
        self._ids = np.array(references["reference_id"].to_pylist(), object)
        self._sides = np.array([side or "" for side in references["side"].to_pylist()], str)
        self._names, self._owners = np.unique(np.array(references["individual"].to_pylist(), str), return_inverse=True)
        codes = np.frombuffer(b"".join(references["features"].to_pylist()), np.uint8)
        self._bank = CodeBank(codes.reshape(len(references), BANDS, COLUMNS))

    def scores(self, coat: Coat, flank: Box | None = None) -> NDArray[np.float32]:
        """How like the coat each reference is, in the table's order: near 0 by chance, about 0.35 for a copy."""
        codes = self._matcher.codes(coat, flank)
        distances = self._bank.distances(np.concatenate([codes, codes[::SHIFTS, :, ::-1]]))
        chance = (distances[len(codes) :].mean(axis=0) + _USUAL_DISTANCE) / 2
        runs = np.count_nonzero(np.diff(codes[SHIFTS])) / BANDS
        return np.asarray(
            (chance - distances[: len(codes)].min(axis=0)) * min(runs / _ENOUGH_RUNS, 1) ** 0.5, np.float32
        )

    def rank(self, coat: Coat, exclude: Collection[str] = (), flank: Box | None = None) -> Ranking:
        """Leaves out the individuals named in `exclude`, and references of the other flank.

        Too many true matches score no better than chance for a low score to prove an animal new, so the call is `new`
        only where the catalog is empty.
        """
        present = ~np.isin(self._names, list(exclude))[self._owners]
        eligible = np.flatnonzero(present & same_flank(self._sides, coat.side))
        if not len(eligible):
            return Ranking([], "review" if present.any() else "new")
        scores = self.scores(coat, flank)
        by_score = eligible[np.argsort(-scores[eligible], kind="stable")]
        best = by_score[np.sort(np.unique(self._owners[by_score], return_index=True)[1])]
        candidates = [
            Candidate(str(self._names[self._owners[row]]), self._ids[row], float(scores[row]), float(probability))
            for row, probability in zip(best[:CANDIDATES_KEPT], probabilities(scores[best]), strict=False)
        ]
        return Ranking(candidates, "matched" if candidates[0].probability >= MATCHED_AT else "review")


def same_flank(sides: NDArray[np.str_], side: str | None) -> NDArray[np.bool_]:
    """Which references may show the query's flank. An unknown side, "" or None, may be either."""
    return np.isin(sides, ("", side)) if side else np.ones(len(sides), bool)


def probabilities(
    scores: NDArray[np.float32], calibration: tuple[float, float, float] = CALIBRATION
) -> NDArray[np.float64]:
    """That the query is each individual of the last axis. Beforehand, it is as likely to be none of them as any."""
    floor, slope, midpoint = calibration
    # All but the best are strangers, and show how high this species scores by chance.
    strangers = (scores.sum(axis=-1, keepdims=True) - scores.max(axis=-1, keepdims=True)) / scores.shape[-1]
    odds = (floor + np.exp(slope * (scores.astype(np.float64) - strangers - midpoint))) / scores.shape[-1]
    return np.asarray(odds / (1 + odds.sum(axis=-1, keepdims=True)))
