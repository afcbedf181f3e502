"""Which unmatched coats resemble each other. What has been compared is cached, so only new pictures cost time."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

import pyarrow as pa

from wildprint.connectors.caches import read_cache, write_cache
from wildprint.pipeline.catalog.evidence import load_coats
from wildprint.pipeline.catalog.extraction import in_chunks
from wildprint.pipeline.catalog.reprocessing import Progress
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.index import CoatIndex
from wildprint.pipeline.identify.calls import FLANKS
from wildprint.pipeline.population.grouping import DOUBTFUL_FROM, Links
from wildprint.pipeline.population.pool import Shown, Unmatched
from wildprint.pipeline.population.resemblance import leads
from wildprint.pipeline.workshop import Workshop, in_parallel
from wildprint.schemas.keys import key_of

PICTURES_AT_ONCE = 64

Likenesses = dict[str, dict[str, float]]  # leads, by query and reference

_CACHED = pa.schema(
    {
        "sighting_id": pa.string(),
        "version": pa.string(),
        "others": pa.list_(pa.string()),
        "leads": pa.list_(pa.float64()),
    }
)


def compared_so_far(workshop: Workshop) -> pa.Table:
    return read_cache(workshop.store.root, "likenesses", _CACHED)


def coat_links(workshop: Workshop, encounters: Sequence[Unmatched], progress: Progress) -> Links:
    """Each of two pictures has to find the other: their link is the mean of their leads."""
    owners = {shown.sighting_id: number for number, one in enumerate(encounters) for shown in one.shown}
    likenesses = _likenesses(workshop, encounters, progress)
    links: dict[tuple[int, int], float] = {}
    for query, found in likenesses.items():
        for reference in found.keys() & owners.keys():
            first, second = sorted((owners[query], owners[reference]))
            if first != second:
                both_ways = (found[reference] + likenesses[reference].get(query, 0)) / 2
                links[first, second] = max(both_ways, links.get((first, second), 0))
    return links


def _likenesses(workshop: Workshop, encounters: Sequence[Unmatched], progress: Progress) -> Likenesses:
    pictures = {shown.sighting_id: shown for one in encounters for shown in one.shown}
    if not pictures:
        return {}
    models = version("wildprint"), workshop.pattern_matcher.version, workshop.appraiser.version
    versions = {key: key_of(models, shown) for key, shown in pictures.items()}
    found: Likenesses = {
        row["sighting_id"]: dict(zip(row["others"], row["leads"], strict=True))
        for row in compared_so_far(workshop).to_pylist()
        if row["version"] == versions.get(row["sighting_id"])
    }
    if len(found) == len(pictures):
        return found

    index, earlier = _index(workshop, pictures, progress), set(found)
    own_pictures = {shown.sighting_id: one.shown for one in encounters for shown in one.shown}
    opposite = {flank: [key for key, shown in pictures.items() if {flank, shown.side} == FLANKS] for flank in FLANKS}

    def search(item: tuple[str, Coat]) -> dict[str, float]:
        key, coat = item
        own = (shown.sighting_id for shown in own_pictures[key])
        return leads(index, coat, [*own, *opposite.get(pictures[key].side or "", ())])

    try:
        # An earlier picture that a new one resembles is searched for again, since it has not seen the new one.
        for first_pass in (True, False):
            due = sorted(pictures.keys() - found.keys())
            for number, chunk in enumerate(chunks := list(in_chunks(due, PICTURES_AT_ONCE)), 1):
                coats = load_coats(workshop, chunk)
                searched = in_parallel(search, coats.items())
                found |= dict(zip(coats, searched, strict=True))
                if first_pass:
                    for other in earlier & {key for own in searched for key in own if own[key] >= DOUBTFUL_FROM}:
                        found.pop(other, None)
                progress("Comparing unmatched pictures", number, len(chunks))
    finally:
        rows = [
            {"sighting_id": key, "version": versions[key], "others": [*own], "leads": [*own.values()]}
            for key, own in found.items()
        ]
        write_cache(workshop.store.root, "likenesses", pa.Table.from_pylist(rows, _CACHED))
    return {key: found.get(key, {}) for key in pictures}


def _index(workshop: Workshop, pictures: Mapping[str, Shown], progress: Progress) -> CoatIndex:
    """In which every picture is an individual of its own."""
    matcher, batches = workshop.pattern_matcher, []
    schema = pa.schema({**dict.fromkeys(("reference_id", "individual", "side"), pa.string()), "features": pa.binary()})
    for number, chunk in enumerate(chunks := list(in_chunks(sorted(pictures), PICTURES_AT_ONCE)), 1):
        coats = dict(sorted(load_coats(workshop, chunk).items()))
        columns = (
            [*coats],
            [*coats],
            [pictures[key].side for key in coats],
            in_parallel(matcher.describe, coats.values()),
        )
        batches.append(pa.record_batch(list(columns), schema))
        progress("Describing unmatched pictures", number, len(chunks))
    return matcher.index(pa.Table.from_batches(batches, schema))
