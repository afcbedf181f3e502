"""From a coat's ranking to a call. A wrong match undercounts and a false `new` overcounts, so doubt goes to a person.

Probabilities are averages over the species they were fitted on. Each call therefore also asks for plain evidence in
the alignment scores, which holds on a coat that is unlike those.
"""

from collections.abc import Sequence, Set
from typing import NamedTuple

from wildprint.pipeline.identify.ranking import Call
from wildprint.schemas.records import Profile

FLANKS = frozenset({"left", "right"})
MATCHED_FROM = 0.96  # probability of the first candidate
NEW_FROM = 0.55  # probability of a stranger
ALSO_MATCHES = 1.5  # times the next one's alignment: a runner-up that stands out so far is a match of its own


class Limits(NamedTuple):
    """In alignment scores."""

    match: float  # the least for a match
    unrivalled_match: float  # the same where fewer than two other individuals show what a stranger would score
    legible: float  # where three individuals reach this, a known animal would hardly have failed to


LIMITS = {"accurate": Limits(2.2, 3.3, 1.85), "fast": Limits(2.4, 3.3, 1.85)}


def can_prove_new(side: str | None, shown_by_all: Set[str]) -> bool:
    """Whether failing to match means anything, given the flanks that every known individual has shown.

    A sighting of unknown side may be of either flank, so it needs both.
    """
    return side in shown_by_all or shown_by_all == FLANKS


def call(best: float, stranger: float, alignments: Sequence[float], could_be_new: bool, profile: Profile) -> Call:
    """`best` and `stranger` are the probabilities of the first candidate and of none of the catalog.

    `alignments` are the scores of the candidates that were looked at closely, the first candidate's first.
    """
    limits, (first, *others) = LIMITS[profile], alignments
    second, third, *_ = [*sorted(others, reverse=True), 0, 0]
    if len(others) < 2:
        alone = first >= max(limits.unrivalled_match, ALSO_MATCHES * second)
        return "matched" if best >= MATCHED_FROM and alone else "review"
    # Two animals share the picture, or one is in the catalog twice.
    contested = second >= max(ALSO_MATCHES * third, 0.8 * limits.match)
    if best >= MATCHED_FROM and first >= limits.match and not contested:
        return "matched"
    legible = min(first, third) >= limits.legible
    return "new" if could_be_new and legible and stranger >= NEW_FROM else "review"
