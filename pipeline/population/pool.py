"""The unmatched encounters that proposals are made from."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from wildprint.connectors.store.store import Store

MOST_ENCOUNTERS = 2000  # of coats, and of trails
PRINTS_PER_TRAIL = 12
FEWEST_TRAILS = 6  # to tell how alike strangers are


class Shown(NamedTuple):
    """A sighting that stands for its encounter."""

    sighting_id: str
    side: str | None
    box: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Unmatched:
    encounter_id: str
    kind: str
    sighting_ids: tuple[str, ...]
    shown: tuple[Shown, ...]  # the best picture of each flank, or a trail's sound prints
    visit: int | None = None  # shared by the animals that were seen together
    likely: str | None = None  # the known individual that it probably is
    rejected: frozenset[str] = frozenset()  # the known individuals that people say it is not
    needs_company: bool = False  # alone it proves no animal: its species is unchecked, or its rivals are too few


# The first decision that showed what the species looks like.
_SPECIES_SINCE = """
SELECT min(e.commit_number) AS species_since
FROM derived.effects e JOIN derived.verdicts v USING (sighting_id)
SEMI JOIN (SELECT sighting_id FROM stored.sightings WHERE kind = 'coat') USING (sighting_id)
WHERE (effect = 'example' AND standing = 'restored') OR (effect = 'identity' AND v.individual IS NOT NULL)
"""

_AWAITS_SPECIES = f"""
SELECT species_since IS NULL AND EXISTS (FROM stored.sightings WHERE kind = 'coat' AND w * h < 1) AS awaits
FROM ({_SPECIES_SINCE})
"""

_POOL = f"""
WITH
    open AS MATERIALIZED (
        SELECT
            sighting_id, encounter_id, visit_id, kind, s.side, x, y, w, h, pixels, poor_trace,
            candidate, probability, excluded,
            kind = 'coat' AND in_frame AND example IS NOT true AS unvouched
        FROM sightings s
        JOIN (SELECT encounter_id, visit_id FROM encounters WHERE status IN ('review', 'new')) USING (encounter_id)
        JOIN (SELECT sighting_id, poor_trace, catalog_commit, w * h < 1 AS in_frame FROM stored.sightings)
            USING (sighting_id)
        LEFT JOIN derived.verdicts USING (sighting_id)
        WHERE status <> 'set_aside' AND (NOT unvouched OR catalog_commit >= ({_SPECIES_SINCE}))
    ),
    -- Those compared already keep their place, and then the largest pictures come first.
    queue AS (
        SELECT encounter_id, count(*) OVER () AS queued, row_number() OVER (
            PARTITION BY any_value(kind)
            ORDER BY bool_or(sighting_id IN (SELECT sighting_id FROM compared)) DESC, max(pixels) DESC,
                encounter_id
        ) AS place
        FROM open GROUP BY encounter_id HAVING NOT bool_and(poor_trace)
    ),
    taken AS (
        SELECT
            *,
            NOT poor_trace AND (side IS NOT NULL OR count(side) OVER (PARTITION BY encounter_id) = 0)
            AND if(kind = 'coat', 1, $prints) >= row_number() OVER (
                PARTITION BY encounter_id, side
                ORDER BY poor_trace, least(x, y, 1 - x - w, 1 - y - h) < 0.005, pixels DESC, sighting_id
            ) AS stands_for_it
        FROM open JOIN queue USING (encounter_id) WHERE place <= $encounters
    )
SELECT
    encounter_id,
    any_value(kind) AS kind,
    list(sighting_id ORDER BY sighting_id) AS sighting_ids,
    list([sighting_id, side] ORDER BY sighting_id) FILTER (stands_for_it) AS shown,
    list([x, y, w, h] ORDER BY sighting_id) FILTER (stands_for_it) AS boxes,
    any_value(visit_id) FILTER (kind = 'coat') AS visit,
    arg_max(candidate, (probability, candidate)) FILTER (probability >= 0.5) AS likely,
    flatten(list(excluded)) AS rejected,
    bool_and(unvouched) AS unvouched,
    any_value(queued) AS queued
FROM taken
GROUP BY encounter_id ORDER BY encounter_id
"""


def awaits_species(store: Store) -> bool:
    """Whether whole frames are waiting for a person to pick the species."""
    return bool(store.rows(_AWAITS_SPECIES)[0]["awaits"])


def unmatched_encounters(store: Store, compared: pa.Table) -> tuple[list[Unmatched], int]:
    """Those within the limit, and how many more there are. `compared` has a column sighting_id.

    An animal found in a whole frame counts only once it has been screened for a known species.
    """
    rows = store.rows(_POOL, {"encounters": MOST_ENCOUNTERS, "prints": PRINTS_PER_TRAIL}, compared=compared)
    few_trails = sum(row["kind"] == "print" for row in rows) < FEWEST_TRAILS
    unscreened = store.settings.profile == "fast"
    pool = [
        Unmatched(
            row["encounter_id"],
            row["kind"],
            tuple(row["sighting_ids"]),
            tuple(Shown(key, side, tuple(box)) for (key, side), box in zip(row["shown"], row["boxes"], strict=True)),
            row["visit"],
            row["likely"],
            frozenset(row["rejected"]),
            needs_company=few_trails if row["kind"] == "print" else unscreened and row["unvouched"],
        )
        for row in rows
        if row["shown"]
    ]
    return pool, rows[0]["queued"] - len(pool) if rows else 0
