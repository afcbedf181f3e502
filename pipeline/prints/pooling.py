"""One call for the prints of a trail. The views apply the same rule in SQL."""

from collections.abc import Sequence

import numpy as np

from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT, Call, Candidate, Ranking
from wildprint.pipeline.prints.calibration import with_none
from wildprint.schemas.trails import MATCHED_AT, NEW_AT, POOLING_POWER


def call(best: float, stranger: float, could_be_new: bool) -> Call:
    """`best` and `stranger` are the probabilities of the first candidate and of none of the catalog."""
    if best >= MATCHED_AT:
        return "matched"
    return "new" if could_be_new and stranger >= NEW_AT else "review"


def pool(rankings: Sequence[Ranking]) -> Ranking:
    """From the rankings of a trail's sound prints. A print that omits an individual gives it its lowest score."""
    ranked = [ranking for ranking in rankings if ranking.candidates]
    if len(ranked) < 2:
        return (ranked or rankings)[0]
    by_score = sorted((candidate for ranking in ranked for candidate in ranking.candidates), key=lambda c: c.score)
    best = {candidate.individual: candidate for candidate in by_score}
    total = np.zeros(len(best))
    for ranking in ranked:
        scores = {candidate.individual: candidate.score for candidate in ranking.candidates}
        total += [scores.get(individual, ranking.candidates[-1].score) for individual in best]
    log_odds = total / len(ranked) * len(ranked) ** POOLING_POWER
    *chances, stranger = with_none(log_odds).tolist()
    pooled = map(Candidate, best, (c.reference_id for c in best.values()), log_odds.tolist(), chances)
    candidates = sorted(pooled, key=lambda candidate: -candidate.score)[:CANDIDATES_KEPT]
    return Ranking(candidates, call(candidates[0].probability, stranger, any(r.call == "new" for r in ranked)))
