"""From probabilities to a call. A wrong match undercounts and a false `new` overcounts, so doubt goes to a person."""

from collections.abc import Iterable

from wildprint.pipeline.identify.ranking import Call

MATCHED_FROM = 0.97  # probability of the best candidate
NEW_FROM = 0.9  # probability of none of the catalog
FLANKS = frozenset({"left", "right"})


def flanks_all_have_shown(shown: Iterable[Iterable[str | None]]) -> frozenset[str]:
    """The flanks that every individual has among its references' sides. An unknown side shows neither."""
    return FLANKS.intersection(*shown)


def can_prove_new(side: str | None, shown_by_all: frozenset[str]) -> bool:
    """Whether failing to match means anything: an unknown side may be either flank, so it needs both."""
    return side in shown_by_all or shown_by_all == FLANKS


def call(best: float, stranger: float, could_be_new: bool) -> Call:
    """`best` and `stranger` are the probabilities of the first candidate and of none of the catalog."""
    if best >= MATCHED_FROM:
        return "matched"
    return "new" if could_be_new and stranger >= NEW_FROM else "review"
