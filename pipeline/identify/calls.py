"""From probabilities to a call. A wrong match undercounts and a false `new` overcounts, so doubt goes to a person."""

from collections.abc import Set

from wildprint.pipeline.identify.ranking import Call

MATCHED_FROM = 0.97  # probability of the best candidate
NEW_FROM = 0.9  # probability of none of the catalog
FLANKS = frozenset({"left", "right"})


def can_prove_new(side: str | None, shown_by_all: Set[str]) -> bool:
    """Whether failing to match means anything, given the flanks that every known individual has shown.

    A sighting of unknown side may be of either flank, so it needs both.
    """
    return side in shown_by_all or shown_by_all == FLANKS


def call(best: float, stranger: float, could_be_new: bool) -> Call:
    """`best` and `stranger` are the probabilities of the first candidate and of none of the catalog."""
    if best >= MATCHED_FROM:
        return "matched"
    return "new" if could_be_new and stranger >= NEW_FROM else "review"
