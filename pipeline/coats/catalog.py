"""The search of a catalog: each stage looks more closely at fewer references."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.native.search import DescriptorSets
from wildprint.pipeline.coats.alignment import Aligner, Alignment
from wildprint.pipeline.coats.canvas import Canvas
from wildprint.pipeline.coats.description import probe
from wildprint.pipeline.coats.features import Features
from wildprint.pipeline.coats.recipes import Recipe
from wildprint.pipeline.coats.shortlist import Shortlister
from wildprint.pipeline.coats.verification import distinctiveness, verify


class Findings(NamedTuple):
    """References by their number in the catalog."""

    references: list[int]  # those that were searched, best first
    agreements: dict[int, float]  # for those that were verified
    alignments: dict[int, Alignment]  # for those that were aligned
    points: NDArray[np.float32]  # on the query's canvas, where the alignments were compared


class Catalog:
    def __init__(self, references: Sequence[Features], owners: NDArray[np.intp], recipe: Recipe) -> None:
        """`owners` numbers each reference's individual, in rising order."""
        self._references, self._owners, self._recipe = references, owners, recipe
        self._sets = DescriptorSets([reference.descriptors for reference in references])
        self._shortlister = None
        if len(references) > recipe.shortlisted:
            self._shortlister = Shortlister([one.words for one in references], [one.signatures for one in references])

    def search(self, canvas: Canvas, eligible: NDArray[np.intp]) -> Findings:
        """Among the `eligible` references, in rising order, of which there is at least one."""
        recipe = self._recipe
        probes = probe(canvas, recipe.poses, recipe.probes, recipe.cell)
        chosen = eligible
        if self._shortlister and len(eligible) > recipe.shortlisted:
            first_votes = self._shortlister.votes(probes.descriptors)[eligible]
            chosen = eligible[self._leaders(eligible, first_votes, recipe.shortlisted)]

        best = self._sets.search(probes.descriptors, chosen)
        distinctive = distinctiveness(best, self._owners[chosen])
        votes = distinctive @ probes.planes[8]
        by_votes = chosen[np.argsort(-votes, kind="stable")].tolist()
        rows = self._leaders(chosen, votes, recipe.verified)
        chosen, best, distinctive = chosen[rows], best[rows], distinctive[rows]
        if recipe.further_poses:
            further = probe(canvas, recipe.further_poses, recipe.further_probes, recipe.cell)
            probes, best = probes + further, np.hstack([best, self._sets.search(further.descriptors, chosen)])
            distinctive = distinctiveness(best, self._owners[chosen])

        matches = [
            verify(probes, self._references[number], nearest, margins, recipe)
            for number, nearest, margins in zip(chosen, best, distinctive, strict=True)
        ]
        scores = np.array([own.score for own in matches], np.float32)
        aligner = Aligner(canvas, recipe)
        alignments = {
            int(chosen[row]): aligner.align(self._references[chosen[row]].canvas(), matches[row])
            for row in self._leaders(chosen, scores, recipe.aligned)
        }
        agreements = dict(zip(chosen.tolist(), scores.tolist(), strict=True))
        return Findings(
            sorted(agreements, key=agreements.__getitem__, reverse=True) + by_votes,
            agreements,
            alignments,
            aligner.points,
        )

    def _leaders(self, references: NDArray[np.intp], scores: NDArray[np.float32], count: int) -> NDArray[np.intp]:
        """The positions, in rising order, of the `count` best. No individual takes more than a third of them, so
        that one with many references leaves room for its rivals."""
        taken: Counter[int] = Counter()
        leaders = []
        order = np.argsort(-scores, kind="stable")
        for position, owner in zip(order, self._owners[references[order]], strict=True):
            taken[owner] += 1
            if 3 * taken[owner] <= count:
                leaders.append(position)
                if len(leaders) == count:
                    break
        return np.sort(leaders)
