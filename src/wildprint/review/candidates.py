"""The individuals to offer for an encounter: from its stored rankings, or ranked now against the present catalog."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from wildprint.pipeline.catalog.evidence import corrected_side, corrections, load_coats
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.identify.ranking import Candidate, Ranking
from wildprint.pipeline.ingest.work import Row
from wildprint.pipeline.prints.pooling import pool
from wildprint.pipeline.workshop import Workshop, in_parallel
from wildprint.review.ledger import Ledger

CANDIDATES_OFFERED = 6
REFERENCES_OFFERED = 20
FRAMES_LOADED, FRAMES_RANKED = 24, 4

_STORED = """
WITH wanted AS (FROM stored.sightings WHERE sighting_id IN (SELECT unnest($ids::VARCHAR[])))
SELECT sighting_id, kind, poor_trace, coalesce(excluded, []) AS excluded, coalesce(listed, []) AS listed
FROM wanted
LEFT JOIN memory.corrected USING (sighting_id)
LEFT JOIN (
    SELECT sighting_id, list(struct_pack(individual, reference_id, score, probability) ORDER BY score DESC) AS listed
    FROM (SELECT sighting_id, unnest(candidates, recursive := true) FROM wanted)
    JOIN memory.confirmed USING (reference_id)
    GROUP BY 1
) USING (sighting_id)
"""

_EXCLUDED = """
SELECT individual FROM derived.effects JOIN derived.animals USING (animal)
WHERE effect = 'exclusion' AND sighting_id IN (SELECT unnest(?::VARCHAR[]))
"""


class Ranked(NamedTuple):
    sighting_id: str
    kind: str
    poor_trace: bool
    ranking: Ranking


def stored_candidates(ledger: Ledger, encounters: list[list[str]]) -> list[list[Row]]:
    """For each list of sightings."""
    rows = {row["sighting_id"]: row for row in ledger.rows(_STORED, {"ids": list(chain(*encounters))})}

    def ranked(row: Row) -> Ranked:
        ranking = Ranking([Candidate(**listed) for listed in row["listed"]], "review")
        return Ranked(row["sighting_id"], row["kind"], row["poor_trace"], ranking)

    return [
        _offer(ledger, [ranked(rows[key]) for key in ids], {name for key in ids for name in rows[key]["excluded"]})
        for ids in encounters
    ]


def present_candidates(workshop: Workshop, ledger: Ledger, ids: list[str]) -> list[Row]:
    """For one encounter's sightings, clearest first. Stores nothing, since the answer will make the ranking moot."""
    store, catalog = workshop.store, current_catalog(workshop)
    if traces := store.fetch("traces", ids, ["sighting_id", "measurements"]).to_pylist():
        measured, corrected = (
            {row["sighting_id"]: dict(row["measurements"]) for row in traces},
            corrections(workshop, ids),
        )
        ranked = []
        for row in store.fetch("sightings", measured, ["sighting_id", "side", "poor_trace"]).to_pylist():
            key, poor = row["sighting_id"], row["poor_trace"]
            ranking = catalog.prints.rank(measured[key], corrected_side(row, corrected.get(key)), poor)
            ranked.append(Ranked(key, "print", poor, ranking))
    else:
        coats = load_coats(workshop, ids[:FRAMES_LOADED])
        flanks: dict[str | None, list[str]] = {}
        for key in filter(coats.__contains__, ids):
            flanks.setdefault(coats[key].side, []).append(key)
        chosen = list(filter(None, chain(*zip_longest(*flanks.values()))))[:FRAMES_RANKED]
        ranked = in_parallel(lambda key: Ranked(key, "coat", False, catalog.coats.rank(coats[key])), chosen)
    return _offer(ledger, ranked, {row["individual"] for row in store.rows(_EXCLUDED, [ids])})


def _offer(ledger: Ledger, frames: Sequence[Ranked], excluded: set[str]) -> list[Row]:
    """Each individual with the frame and the reference that match best. Those rejected before come last."""
    pairs = [(one, frame.sighting_id) for frame in frames for one in frame.ranking.candidates]
    pairs.sort(key=lambda pair: (pair[0].probability, pair[0].score))
    best = {one.individual: (one, sighting_id) for one, sighting_id in pairs}
    candidates = [one for one, _ in best.values()]
    if candidates and frames[0].kind == "print":
        sound = [frame for frame in frames if not frame.poor_trace and frame.ranking.candidates]
        candidates = pool([frame.ranking for frame in sound or frames]).candidates
    candidates = sorted(candidates, key=lambda one: (-one.probability, -one.score))[:CANDIDATES_OFFERED]
    return [
        {
            "individual": one.individual,
            "probability": one.probability,
            "rejected": one.individual in excluded,
            "frame": best[one.individual][1],
            "references": _references(ledger, best[one.individual][0], frames[0].kind),
        }
        for one in sorted(candidates, key=lambda one: one.individual in excluded)
    ]


def _references(ledger: Ledger, candidate: Candidate, kind: str) -> list[Row]:
    held = ledger.references.get(candidate.individual, [])
    unlisted = {"id": candidate.reference_id, "kind": kind, "side": None}
    first = next((one for one in held if one["id"] == candidate.reference_id), unlisted)
    others = [one for one in held if one is not first and one["kind"] == kind]
    return [first, *sorted(others, key=lambda one: one["side"] != first["side"])][:REFERENCES_OFFERED]
