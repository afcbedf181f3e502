-- The usual questions about a population. Proposals are no individuals, and only their own view counts them.

CREATE VIEW proposals AS
SELECT
    proposal,
    min(kind) AS kind,
    count(DISTINCT encounter_id) AS encounters,
    count(*) AS sightings,
    list_sort(list_distinct(list(side))) AS sides,
    list_sort(list_distinct(list(station))) AS stations,
    min(captured_at) AS first_seen,
    max(captured_at) AS last_seen,
    min(local_time) AS first_seen_local,
    max(local_time) AS last_seen_local,
    arg_max(sighting_id, (pixels, sighting_id)) AS best_sighting_id
FROM sightings
WHERE proposal IS NOT NULL
GROUP BY proposal;
COMMENT ON VIEW proposals IS 'One row per group of unmatched encounters that is probably one new animal';

CREATE VIEW capture_history AS
SELECT
    individual,
    station,
    local_start::DATE AS day,
    count(*) AS encounters,
    count(*) FILTER (status = 'confirmed') AS confirmed_encounters
FROM encounters
WHERE individual IS NOT NULL AND local_start IS NOT NULL
GROUP BY ALL;
COMMENT ON VIEW capture_history IS 'One row per known animal, station and local day on which it was seen';

CREATE VIEW seen_together AS
WITH named AS MATERIALIZED (
    SELECT visit_id, individual, status, local_start FROM encounters WHERE individual IS NOT NULL AND kind = 'coat'
)
SELECT
    one.individual,
    other.individual AS companion,
    count(*) AS visits,
    count(*) FILTER (one.status = 'confirmed' AND other.status = 'confirmed') AS confirmed_visits,
    min(least(one.local_start, other.local_start)) AS first_seen_local,
    max(least(one.local_start, other.local_start)) AS last_seen_local
FROM named one JOIN named other ON one.visit_id = other.visit_id AND one.individual <> other.individual
GROUP BY ALL;
COMMENT ON VIEW seen_together IS 'One row per known animal and each other that shared a visit with it';

-- When each station had a camera out. Stays that overlap or abut, as those of facing cameras do, are one spell.
-- A stay with no end counts only if `open_until` gives it one.
CREATE MACRO derived.station_spells(open_until) AS TABLE
WITH
    stays AS (
        SELECT station, started_at, coalesce(ended_at, open_until) AS closes
        FROM stored.deployments WHERE started_at < closes
    ),
    breaks AS (
        SELECT *, coalesce(started_at > max(closes) OVER earlier + INTERVAL 1 SECOND, true) AS opens_spell
        FROM stays
        WINDOW earlier AS (PARTITION BY station ORDER BY started_at ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    )
SELECT station, min(started_at) AS started_at, max(closes) AS ended_at
FROM (SELECT *, sum(opens_spell::INTEGER) OVER (PARTITION BY station ORDER BY started_at) AS spell FROM breaks)
GROUP BY station, spell;

CREATE VIEW camera_effort AS
WITH
    spans AS (
        SELECT station, started_at, ended_at, camera FROM stored.deployments WHERE started_at < ended_at
        UNION ALL
        SELECT station, started_at, ended_at, NULL FROM derived.station_spells(NULL::TIMESTAMP)
    ),
    days AS (
        SELECT *, epoch(least(ended_at, midnight + INTERVAL 1 DAY)) - epoch(greatest(started_at, midnight)) AS seconds
        FROM (SELECT *, unnest(range(started_at::DATE::TIMESTAMP, ended_at, INTERVAL 1 DAY)) AS midnight FROM spans)
    )
SELECT
    station,
    midnight::DATE AS day,
    count(DISTINCT camera) AS cameras,
    round(sum(seconds) FILTER (camera IS NULL) / 3600, 2) AS hours
FROM days
GROUP BY ALL;
COMMENT ON VIEW camera_effort IS 'One row per station and local day, with the hours that it had any camera out';
