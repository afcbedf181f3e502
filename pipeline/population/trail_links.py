"""Which unmatched trails resemble each other."""

from collections.abc import Sequence

import pyarrow as pa

from wildprint.pipeline.catalog.reprocessing import Progress
from wildprint.pipeline.population.coat_links import UNLIKE
from wildprint.pipeline.population.grouping import Links
from wildprint.pipeline.population.pool import Unmatched
from wildprint.pipeline.workshop import Workshop

# The ranker learns that all trails differ, one animal's too, and so understates their log odds by about this much.
HANDICAP = 4.5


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

    found: dict[tuple[int, int], float] = {}
    for number, trail in enumerate(trails):
        rankings = [
            index.rank(dict(traces["measurements"][rows[shown.sighting_id]].as_py()), shown.side)
            for shown in trail.shown
        ]
        found |= {
            (number, int(other.individual)): max(other.score + HANDICAP, UNLIKE) for other in pool(rankings).candidates
        }
        progress("Comparing unmatched trails", number + 1, len(trails))
    return {
        (min(pair), max(pair)): (log_odds + found.get((pair[1], pair[0]), UNLIKE)) / 2
        for pair, log_odds in found.items()
        if pair[0] != pair[1]
    }
