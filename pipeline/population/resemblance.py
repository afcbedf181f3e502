"""How far the pictures most like a coat stand out from strangers, in a pool that may hold many of its own animal.

A ranking's probabilities will not do here: they take the runners-up for strangers, and share one animal's chance
among its photos. So the search goes on, past what it has found, until it reaches pictures that are plainly strangers.
"""

from collections.abc import Collection, Sequence
from statistics import median

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.index import CoatIndex

RIVALS = 9  # pictures whose median says what a stranger scores
MOST_FOUND = 100

# In the units of the matcher's alignment score.
STRANGERS_SPREAD = 1.0  # above their median
ABOVE_STRANGERS = 3.4  # of any species measured
USUAL_STRANGER = 1.1  # stands in for the rivals that a small pool lacks


def leads(index: CoatIndex, coat: Coat, exclude: Collection[str]) -> dict[str, float]:
    """The pictures that align with the coat better than its rivals do, and by how much."""
    found: dict[str, float] = {}
    latest: list[float] = []
    while True:
        inquiry = index.inquire(coat, [*exclude, *found])
        aligned = {name: one.alignment for (name, _), one in zip(inquiry.references, inquiry.evidence, strict=False)}
        found |= aligned
        latest += aligned.values()
        exhausted = not aligned or len(aligned) == inquiry.individuals
        if exhausted or (len(latest) >= RIVALS and (_all_strangers(latest) or len(found) >= MOST_FOUND)):
            break
        if len(latest) >= RIVALS:
            latest = []
    level = _rivals_level([score for score in found.values() if score < ABOVE_STRANGERS or not exhausted])
    return {name: score - level for name, score in found.items() if score > level}


def _all_strangers(scores: Sequence[float]) -> bool:
    return max(scores) - STRANGERS_SPREAD < median(scores) < ABOVE_STRANGERS


def _rivals_level(scores: Sequence[float]) -> float:
    """The median of the best scores among those that do not stand out from the worst."""
    ordered = sorted([*scores, *[USUAL_STRANGER] * (RIVALS // 2 - len(scores))])
    ceiling = median(ordered[:RIVALS]) + STRANGERS_SPREAD
    return median([score for score in ordered if score < ceiling][-RIVALS:])
