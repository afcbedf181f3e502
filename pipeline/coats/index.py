"""A catalog's references, ready to rank a coat against."""

from collections.abc import Collection, Iterator
from itertools import chain, pairwise, zip_longest
from math import log
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.pipeline.coats.canvas import draw_canvas
from wildprint.pipeline.coats.catalog import Catalog
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.features import read_features
from wildprint.pipeline.coats.recipes import recipe_for
from wildprint.pipeline.identify import calibration, calls
from wildprint.pipeline.identify.calibration import Evidence
from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT, Candidate, Ranking
from wildprint.schemas.records import Profile, View

OTHER_FLANK = 0.5  # references of the other flank are still searched, because a side may be wrong
LOOKS = 0.7  # how strongly a like embedding helps a reference to be looked at closely


class Inquiry(NamedTuple):
    """What a search found, before it is calibrated."""

    references: list[tuple[str, str]]  # an individual and its best reference; those with evidence come first
    evidence: list[Evidence]
    individuals: int  # that could have been found
    could_be_new: bool
    elongation: float


class CoatIndex:
    """Threads may share one."""

    def __init__(self, references: pa.Table, profile: Profile, view: View) -> None:
        """`references` has reference_id, individual, side and features, whose memory is used where it lies."""
        self._profile, self._view, self._recipe = profile, view, recipe_for(profile, view)
        columns = [references[name].to_pylist() for name in ("individual", "reference_id", "side")]
        stored = _views(references["features"])
        rows = sorted(zip(*columns, stored, strict=True), key=lambda row: row[:2])
        self._numbers = {name: number for number, name in enumerate(sorted(set(columns[0])))}
        self._names = [(individual, reference_id) for individual, reference_id, *_ in rows]
        self._owners = np.array([self._numbers[row[0]] for row in rows], np.intp)
        self._sides = [row[2] for row in rows]
        features = [read_features(row[3]) for row in rows]
        self._embeddings = np.zeros((len(rows), max((len(one.embedding) for one in features), default=0)), np.float32)
        for row, one in zip(self._embeddings, features, strict=True):
            row[: len(one.embedding)] = one.embedding
        self._catalog = Catalog(features, self._owners, self._recipe)
        self._favour: dict[str | None, NDArray[np.float32]] = {
            flank: np.array([OTHER_FLANK if {flank, side} == calls.FLANKS else 1 for side in self._sides], np.float32)
            for flank in calls.FLANKS
        }
        self._has_shown = {
            flank: np.bincount(self._owners, [side == flank for side in self._sides]) > 0 for flank in calls.FLANKS
        }

    def rank(self, coat: Coat, exclude: Collection[str] = ()) -> Ranking:
        """The best individuals, other than `exclude`. A candidate's score is its log odds against a stranger."""
        inquiry = self.inquire(coat, exclude)
        if not inquiry.individuals:
            return Ranking([], "new")
        log_odds = calibration.log_odds(inquiry.evidence, inquiry.individuals, self._profile, inquiry.elongation)
        return ranking_from(inquiry, log_odds)

    def inquire(self, coat: Coat, exclude: Collection[str] = ()) -> Inquiry:
        included = np.ones(len(self._numbers), bool)
        included[[self._numbers[name] for name in exclude if name in self._numbers]] = False
        if not included.any():
            return Inquiry([], [], 0, True, 0)
        resemblances = self._resemblances(coat)
        favour = included[self._owners] * self._favour.get(coat.side, np.float32(1))
        favour *= calibration.unlikeness(resemblances) ** -LOOKS
        canvas = draw_canvas(coat, self._recipe)
        findings = self._catalog.search(canvas, favour)
        scores = {number: alignment.score for number, alignment in findings.alignments.items()}
        best: dict[str, int] = {}
        for number in chain(sorted(scores, key=scores.__getitem__, reverse=True), findings.references):
            best.setdefault(self._names[number][0], number)
            if len(best) == CANDIDATES_KEPT:
                break
        evidence = [
            Evidence(
                scores[number],
                float(resemblances[self._owners == self._owners[number]].max()),
                {coat.side, self._sides[number]} == calls.FLANKS,
            )
            for number in best.values()
            if number in scores
        ]
        shown_by_all = {flank for flank, shown in self._has_shown.items() if shown[included].all()}
        could_be_new = self._view == "top" or calls.can_prove_new(coat.side, shown_by_all)
        references = [self._names[number] for number in best.values()]
        elongation = log(max(canvas.grey.shape) / min(canvas.grey.shape))
        return Inquiry(references, evidence, int(included.sum()), could_be_new, elongation)

    def _resemblances(self, coat: Coat) -> NDArray[np.float32]:
        """The cosine of each reference's embedding with the coat's, or 0 where either has none."""
        if coat.embedding is None or not self._embeddings.size:
            return np.zeros(len(self._owners), np.float32)
        return self._embeddings @ coat.embedding


def _views(column: pa.ChunkedArray) -> Iterator[memoryview]:
    """Each value of a binary column where it lies. Arrow's own scalars would be copies."""
    for chunk in column.cast(pa.large_binary()).chunks:
        if len(chunk):
            _, offsets, values = chunk.buffers()
            bounds = np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset).tolist()
            yield from (memoryview(values)[start:end] for start, end in pairwise(bounds))


def ranking_from(inquiry: Inquiry, log_odds: NDArray[np.float64]) -> Ranking:
    """`log_odds` has one value for each of the inquiry's evidence, then one for a known animal that did not match."""
    *matches, miss = np.exp(log_odds).tolist()
    # Any individual may be the one that did not match; a little more likely the earlier the search put it.
    misses = [miss / inquiry.individuals * 0.99**place for place in range(len(inquiry.references))]
    odds = [own + match for own, match in zip_longest(misses, matches, fillvalue=0.0)]
    total = 1 + miss + sum(matches)
    order = sorted(range(len(odds)), key=odds.__getitem__, reverse=True)
    candidates = [Candidate._make((*inquiry.references[row], log(odds[row]), odds[row] / total)) for row in order]
    evidence = [inquiry.evidence[row] for row in order if row < len(matches)]
    return Ranking(candidates, calls.call(candidates[0].probability, 1 / total, evidence, inquiry.could_be_new))
