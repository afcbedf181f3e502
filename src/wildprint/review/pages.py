"""What each page other than the queue shows."""

from wildprint.pipeline.ingest.work import Row
from wildprint.review.ledger import Ledger
from wildprint.schemas.errors import WildprintError

ROWS_SHOWN = 200
PROPOSALS_SHOWN = 12
LOOK_ALIKES_SHOWN = 10

_COUNTS = """
SELECT *
FROM (
    SELECT
        count(*) FILTER (status IN ('review', 'new')) AS open,
        count(*) FILTER (status = 'matched') AS matched,
        count(*) FILTER (status = 'confirmed') AS confirmed
    FROM memory.encounters
), (
    SELECT
        count(*) AS sightings,
        count(*) FILTER (status = 'set_aside') AS set_aside,
        count(DISTINCT proposal) AS proposals,
        count(DISTINCT individual) AS individuals
    FROM memory.frames
)
"""

_INDIVIDUALS = """
SELECT
    individual,
    count(DISTINCT encounter_id) AS encounters,
    max(frame.time) AS last_seen,
    arg_max(frame, (kind = 'coat', coalesce(pixels, 0), sighting_id)) FILTER (status = 'confirmed') AS cover
FROM memory.frames WHERE individual IS NOT NULL GROUP BY 1 ORDER BY lower(individual)
"""

_ENCOUNTERS = """
SELECT encounter_id, e.status, e.station, time, e.probability, list(frame ORDER BY pixels DESC, sighting_id) AS frames
FROM memory.encounters e JOIN memory.frames f USING (encounter_id)
WHERE e.individual = $name AND f.status <> 'set_aside'
GROUP BY ALL ORDER BY time DESC NULLS LAST, encounter_id
"""

_PLACES = """
SELECT station, avg(coalesce(easting, longitude * cos(radians(latitude)) * 111320)) AS east,
    avg(coalesce(northing, latitude * 111320)) AS north
FROM deployments GROUP BY 1
"""

_PROPOSALS = """
WITH members AS (
    SELECT proposal, encounter_id, min(station) AS station, min(frame.time) AS time, max(pixels) AS pixels,
        list(frame ORDER BY pixels DESC, sighting_id) AS frames
    FROM memory.frames WHERE proposal IS NOT NULL AND proposal NOT IN (SELECT unnest($handled::VARCHAR[])) GROUP BY ALL
)
SELECT proposal, list(struct_pack(station, time, frames) ORDER BY pixels DESC, encounter_id) AS encounters
FROM members GROUP BY 1 ORDER BY count(*) DESC, proposal LIMIT $limit
"""

_SAMPLE = """
SELECT arg_max(sighting_id, pixels) AS sighting_id FROM memory.frames
WHERE kind = 'coat' AND status <> 'set_aside' GROUP BY encounter_id ORDER BY encounter_id LIMIT $limit
"""

_DISCOVERY = """
WITH seen AS (
    SELECT local_start::DATE AS day, row_number() OVER (PARTITION BY individual ORDER BY local_start) = 1 AS is_first
    FROM memory.encounters WHERE status = 'confirmed' AND local_start IS NOT NULL
)
SELECT day::VARCHAR AS day, sum(count(*)) OVER so_far::INTEGER AS encounters,
    sum(count(*) FILTER (is_first)) OVER so_far::INTEGER AS individuals
FROM seen GROUP BY seen.day WINDOW so_far AS (ORDER BY seen.day) ORDER BY 1
"""

_CAMERAS = """
SELECT station, camera, media, coalesce(sightings, 0) AS sightings, waiting, zone_unknown, clock_doubt,
    first_frame::DATE::VARCHAR AS first_day, last_frame::DATE::VARCHAR AS last_day
FROM cameras
LEFT JOIN (SELECT station, camera, count(*) AS sightings FROM memory.frames GROUP BY ALL) USING (station, camera)
ORDER BY clock_doubt IS NULL, first_frame IS NULL, station, camera
"""

HISTORY = """
SELECT decision_id, action, made_by, epoch_ms(made_at) AS made_at, coalesce(a.individual, d.individual) AS individual,
    d.individual AS first_name, value, len(sighting_ids) AS sightings, sighting_ids[:4] AS examples, undone
FROM decisions d LEFT JOIN derived.animals a ON a.animal = d.individual
WHERE decision_id < $before ORDER BY decision_id DESC LIMIT $limit
"""


def counts(ledger: Ledger) -> Row:
    return ledger.rows(_COUNTS)[0]


def individuals(ledger: Ledger) -> Row:
    return {"individuals": ledger.rows(_INDIVIDUALS)}


def individual(ledger: Ledger, name: str) -> Row:
    if name not in ledger.references:
        raise WildprintError(f"no individual is called {name}; it may have been renamed or merged")
    return {
        "references": ledger.references[name],
        "encounters": ledger.rows(_ENCOUNTERS, {"name": name}),
        "places": ledger.rows(_PLACES),
    }


def proposals(ledger: Ledger, handled: list[str]) -> Row:
    return {"proposals": ledger.rows(_PROPOSALS, {"handled": handled, "limit": PROPOSALS_SHOWN})}


def species(ledger: Ledger, look_alikes: list[list[str]]) -> Row:
    """The most typical of each group; or a plain sample, where the profile cannot tell what looks alike."""
    if look_alikes:
        return {"groups": [{"size": len(ids), "ids": ids[:LOOK_ALIKES_SHOWN]} for ids in look_alikes]}
    sample = [row["sighting_id"] for row in ledger.rows(_SAMPLE, {"limit": ROWS_SHOWN})]
    return {"groups": [{"size": None, "ids": sample}] if sample else []}


def set_aside(ledger: Ledger, reason: str | None, offset: int) -> Row:
    where = "FROM memory.frames WHERE status = 'set_aside'"
    frames = ledger.rows(
        f"SELECT frame {where} AND coalesce(set_aside_reason = $reason, true)"
        " ORDER BY local_time DESC NULLS LAST, sighting_id LIMIT $limit OFFSET $offset",
        {"reason": reason, "limit": ROWS_SHOWN, "offset": offset},
    )
    return {
        "reasons": ledger.rows(f"SELECT set_aside_reason AS reason, count(*) AS count {where} GROUP BY 1 ORDER BY 1"),
        "frames": [row["frame"] for row in frames],
        "page_size": ROWS_SHOWN,
    }


def overview(ledger: Ledger) -> Row:
    return {
        "cameras": ledger.rows(_CAMERAS),
        "discovery": ledger.rows(_DISCOVERY),
        "rejects": ledger.rows(
            f"SELECT path, reason, count(*) OVER () AS total FROM rejects ORDER BY 1 LIMIT {ROWS_SHOWN}"
        ),
    }
