"""Identified sightings and encounters, as plain tables."""

from wildprint.connectors.exports.draft import Draft
from wildprint.connectors.exports.flanks import possible_doubles
from wildprint.connectors.exports.places import register_shared_places

SIGHTINGS = "sightings.csv"
ENCOUNTERS = "encounters.csv"

_COUNTABLE = "(kept.individual NOT IN (SELECT unnest(?::VARCHAR[])))::VARCHAR AS countable"

_SIGHTINGS = f"""
SELECT
    sighting_id, encounter_id, kept.individual, seen.status, seen.species, seen.kind, side, seen.station, camera,
    latitude, longitude, iso(local_time, captured_at) AS captured_at, seen.path, seconds, x, y, w, h, {_COUNTABLE}
FROM seen JOIN kept USING (encounter_id) LEFT JOIN places USING (deployment_id)
WHERE seen.individual IS NOT NULL
ORDER BY kept.individual, local_time, sighting_id
"""

_ENCOUNTERS = f"""
SELECT
    encounter_id, individual, status, probability, species, kind, station,
    iso(local_start, started_at) AS started_at, iso(local_end, ended_at) AS ended_at,
    outside_deployment::VARCHAR AS outside_deployment, {_COUNTABLE}
FROM kept ORDER BY individual, local_start, encounter_id
"""


def write(draft: Draft) -> None:
    draft.drop_unnamed()
    register_shared_places(draft)
    if doubles := possible_doubles(draft):
        draft.note("Animals that may be the unlinked flank or trail of another have countable = false.")
    draft.write_query(SIGHTINGS, _SIGHTINGS, doubles)
    draft.write_query(ENCOUNTERS, _ENCOUNTERS, doubles)
    draft.wrote(draft.count("seen SEMI JOIN kept USING (encounter_id) WHERE individual IS NOT NULL"), "sightings")
    draft.wrote(draft.count("kept"), "encounters")
