"""Which unmatched trails resemble each other."""

from collections.abc import Sequence
from statistics import median

import pyarrow as pa

from wildprint.pipeline.catalog.reprocessing import Progress
from wildprint.pipeline.population.grouping import Links
from wildprint.pipeline.population.pool import Unmatched
from wildprint.pipeline.population.resemblance import RIVALS
from wildprint.pipeline.workshop import Workshop

# Shares of the way from a trail's rivals to its own score.
BY_CHANCE = 0.2
LEAD_UNIT = 0.15


def trail_links(workshop: Workshop, trails: Sequence[Unmatched], progress: Progress) -> Links:
    """Every trail stands as an individual, and each is ranked against the rest. A link is the mean of both ways."""
    if len(trails) < 2:
        return {}
    from wildprint.pipeline.prints.index import PrintIndex
    from wildprint.pipeline.prints.pooling import pool

    owners = {shown.sighting_id: (str(number), shown.side) for number, one in enumerate(trails) for shown in one.shown}
    traces = workshop.store.fetch("traces", owners, ["sighting_id", "measurements"])
    ids = traces["sighting_id"].to_pylist()
    numbers, sides = (pa.array(column, pa.string()) for column in zip(*map(owners.__getitem__, ids), strict=True))
    references = {"reference_id": ids, "individual": numbers, "trail": numbers, "side": sides}
    index = PrintIndex(pa.table(references | {"measurements": traces["measurements"]}))
    rows = {key: row for row, key in enumerate(ids)}

    links: dict[tuple[int, int], float] = {}
    for number, trail in enumerate(trails):
        rankings = [
            index.rank(dict(traces["measurements"][rows[shown.sighting_id]].as_py()), shown.side)
            for shown in trail.shown
        ]
        scores = {int(other.individual): other.score for other in pool(rankings).candidates}
        for other, lead in _leads(scores, number).items():
            pair = min(number, other), max(number, other)
            links[pair] = links.get(pair, 0) + lead / 2
        progress("Comparing unmatched trails", number + 1, len(trails))
    return links


def _leads(scores: dict[int, float], own: int) -> dict[int, float]:
    """The ranker has learned that all trails differ, so its odds mean little here, but their proportions do."""
    others = {other: score for other, score in scores.items() if other != own}
    if own not in scores or not others:
        return {}
    level = median(sorted(others.values())[-RIVALS:])
    way = max(scores.values()) - level
    chance = level + BY_CHANCE * way
    return {other: (score - chance) / (LEAD_UNIT * way) for other, score in others.items() if score > chance}
