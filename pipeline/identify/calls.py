"""From a coat's ranking to a call. A wrong match undercounts and a false `new` overcounts, so doubt goes to a person.

Probabilities are averages over the species they were fitted on. Each call therefore also asks for plain evidence in
the alignment scores, which holds on a coat that is unlike those.
"""

from collections.abc import Sequence, Set

from wildprint.pipeline.identify.calibration import Evidence
from wildprint.pipeline.identify.ranking import Call

FLANKS = frozenset({"left", "right"})
MATCHED_FROM = 0.96  # probability of the first candidate
NEW_FROM = 0.55  # probability of a stranger
ALSO_MATCHES = 1.5  # times the next one's alignment: a runner-up that stands out so far is a match of its own
LOOKS_LIKE_ANOTHER = 1.5  # times the least unlikeness: the embeddings then dispute the first candidate

# Alignment scores
LEAST_MATCH = 1.6
LEAST_UNRIVALLED_MATCH = 3.0  # where fewer than two other individuals show what a stranger would score
LEAST_CONTEST = 1.3  # for a runner-up to be a match of its own
LEGIBLE = 1.1  # where three individuals reach this, a known animal would hardly have failed to


def can_prove_new(side: str | None, shown_by_all: Set[str]) -> bool:
    """Whether failing to match means anything, given the flanks that every known individual has shown.

    A sighting of unknown side may be of either flank, so it needs both.
    """
    return side in shown_by_all or shown_by_all == FLANKS


def call(best: float, stranger: float, evidence: Sequence[Evidence], could_be_new: bool) -> Call:
    """`best` and `stranger` are the probabilities of the first candidate and of none of the catalog.

    `evidence` is of the candidates that were looked at closely, the first candidate's first.
    """
    first, *others = [one.alignment for one in evidence]
    second, third, *_ = [*sorted(others, reverse=True), 0, 0]
    if len(others) < 2:
        alone = first >= max(LEAST_UNRIVALLED_MATCH, ALSO_MATCHES * second)
        return "matched" if best >= MATCHED_FROM and alone else "review"
    # Two animals share the picture, or one is in the catalog twice.
    contested = second >= max(ALSO_MATCHES * third, LEAST_CONTEST)
    disputed = evidence[0].unlikeness >= LOOKS_LIKE_ANOTHER * min(one.unlikeness for one in evidence)
    if best >= MATCHED_FROM and first >= LEAST_MATCH and not (contested or disputed):
        return "matched"
    legible = min(first, third) >= LEGIBLE
    return "new" if could_be_new and legible and stranger >= NEW_FROM else "review"
