"""The search of a catalog: each stage looks more closely at fewer references."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.native.search import DescriptorSets
from wildprint.pipeline.coats.alignment import Aligner, Alignment
from wildprint.pipeline.coats.canvas import Canvas
from wildprint.pipeline.coats.description import Probes, Sheet, probe
from wildprint.pipeline.coats.features import Features
from wildprint.pipeline.coats.recipes import Effort, Recipe
from wildprint.pipeline.coats.shortlist import Shortlister
from wildprint.pipeline.coats.verification import Matches, distinctiveness, verify

CANVASES_KEPT = 512  # decoded, at about 90 KB each
CLEAR_MATCH = 2.4  # an alignment score
CLEAR_LEAD = 2.2  # times that of any other individual


class Findings(NamedTuple):
    """References by their number in the catalog."""

    references: NDArray[np.intp]  # best first, by each stage in turn, so some come again
    alignments: dict[int, Alignment]  # for those that were aligned
    points: NDArray[np.float32]  # on the query's canvas, where the alignments were compared


class _Query(NamedTuple):
    canvas: Canvas
    probes: Probes
    aligner: Aligner
    favour: NDArray[np.float32]
    votes: NDArray[np.float32]  # the shortlist's


class Catalog:
    def __init__(self, references: Sequence[Features], owners: NDArray[np.intp], recipe: Recipe) -> None:
        """`owners` numbers each reference's individual, in rising order."""
        self._references, self._owners, self._recipe = references, owners, recipe
        self._efforts = [effort.for_catalog(len(references)) for effort in recipe.efforts]
        self._canvas = lru_cache(CANVASES_KEPT)(lambda number: references[number].canvas())
        self._sets = DescriptorSets([reference.descriptors for reference in references])
        self._shortlister = None
        if len(references) > self._efforts[0].shortlisted:
            self._shortlister = Shortlister([one.words for one in references], [one.signatures for one in references])

    def search(self, canvas: Canvas, favour: NDArray[np.float32]) -> Findings:
        """`favour` multiplies each reference's score wherever the best are picked. Those with 0 are left out,
        and at least one must remain."""
        recipe = self._recipe
        sheet = Sheet(canvas, recipe.fine_cell)
        probes = probe(canvas, recipe.poses, recipe.probes, recipe.cell, sheet)
        votes = self._shortlister.votes(probes.descriptors) * favour if self._shortlister else favour
        query = _Query(canvas, probes, Aligner(canvas, sheet, recipe), favour, votes)
        for effort in self._efforts[:-1]:
            if self._is_clear(findings := self._search(query, effort)):
                return findings
        return self._search(query, self._efforts[-1])

    def _search(self, query: _Query, effort: Effort) -> Findings:
        chosen, favour = np.flatnonzero(query.favour), query.favour
        votes = query.votes[chosen]
        by_shortlist = chosen[np.argsort(-votes)]
        if len(chosen) > effort.shortlisted:
            chosen = chosen[self._leaders(chosen, votes, effort.shortlisted)]

        best = self._sets.search(query.probes.descriptors, chosen)
        margins = distinctiveness(best, self._owners[chosen])
        votes = margins @ query.probes.planes[8] * favour[chosen]
        by_votes = chosen[np.argsort(-votes)]
        rows = self._leaders(chosen, votes, effort.verified)
        chosen = chosen[rows]

        matches = self._verify(query, effort, chosen, best[rows], margins[rows])
        agreements = {number: own.score for number, own in matches.items()}
        chosen = chosen[self._leaders(chosen, np.array([*agreements.values()]) * favour[chosen], effort.aligned)]

        alignments = self._align(query.aligner, effort, {number: matches[number] for number in chosen.tolist()})
        by_agreement = sorted(agreements, key=agreements.__getitem__, reverse=True)
        return Findings(np.concatenate([by_agreement, by_votes, by_shortlist]), alignments, query.aligner.points)

    def _verify(
        self,
        query: _Query,
        effort: Effort,
        chosen: NDArray[np.intp],
        best: NDArray[np.int32],
        margins: NDArray[np.float32],
    ) -> dict[int, Matches]:
        probes = query.probes
        if effort.further_poses:
            further = probe(query.canvas, effort.further_poses, effort.further_probes, self._recipe.cell)
            probes, best = probes + further, np.hstack([best, self._sets.search(further.descriptors, chosen)])
            margins = distinctiveness(best, self._owners[chosen])
        return {
            number: verify(probes, self._references[number], best[row], margins[row], self._recipe)
            for row, number in enumerate(chosen.tolist())
        }

    def _align(self, aligner: Aligner, effort: Effort, matches: dict[int, Matches]) -> dict[int, Alignment]:
        """One round for all, and more for the leaders."""
        first, *later = effort.radii
        alignments = {
            number: aligner.compare(self._canvas(number), aligner.first_warp(own), first)
            for number, own in matches.items()
        }
        for number in sorted(alignments, key=lambda number: -alignments[number].score)[: effort.refined]:
            for radius in later:
                alignments[number] = aligner.compare(self._canvas(number), alignments[number].warp, radius)
        return alignments

    def _is_clear(self, findings: Findings) -> bool:
        """Whether one individual matches so well, and so far ahead of the rest, that the search may stop."""
        scores = sorted(
            ((own.score, self._owners[number]) for number, own in findings.alignments.items()), reverse=True
        )
        best, leader = scores[0]
        return best >= CLEAR_MATCH and all(best >= CLEAR_LEAD * score for score, owner in scores if owner != leader)

    def _leaders(self, references: NDArray[np.intp], scores: NDArray[np.float32], count: int) -> NDArray[np.intp]:
        """The positions, in rising order, of the `count` best. No individual takes much more than a quarter of them,
        so that one with many references leaves room for its rivals."""
        taken: Counter[int] = Counter()
        leaders = []
        for position in np.argsort(-scores):
            owner = self._owners.item(references.item(position))
            if 4 * taken[owner] < count:
                taken[owner] += 1
                leaders.append(position)
                if len(leaders) == count:
                    break
        return np.array(sorted(leaders))
