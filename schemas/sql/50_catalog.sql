-- The known animals, and the sightings that stand for them.

CREATE VIEW derived.confirmed_sightings AS
SELECT
    s.sighting_id,
    v.individual,
    v.decided_in,
    nullif(coalesce(v.side, s.side), 'unknown') AS side,
    s.* EXCLUDE (sighting_id, side, candidates)
FROM stored.sightings s JOIN derived.verdicts v USING (sighting_id)
WHERE v.individual IS NOT NULL;

-- Coats: the largest picture of each day first, latest days first, so that a few references are recent and varied.
-- Prints are all kept, since their ranker learns from how they vary.
CREATE VIEW catalog AS
SELECT sighting_id AS reference_id, individual, kind, side, trail, path
FROM (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY individual, kind, side, camera_key, coalesce(camera_time::DATE::VARCHAR, media_id)
            ORDER BY unfit IS NOT NULL, width * height DESC, sighting_id
        ) AS of_its_day,
        bool_and(poor_trace) OVER (PARTITION BY individual, kind) AS all_poor
    FROM derived.confirmed_sightings
)
WHERE NOT poor_trace OR all_poor
QUALIFY kind = 'print' OR stored.references_per_flank() >= row_number() OVER (
    PARTITION BY individual, kind, side
    ORDER BY unfit IS NOT NULL, of_its_day, camera_time::DATE DESC NULLS LAST, width * height DESC, sighting_id
);
COMMENT ON VIEW catalog IS 'One row per reference: a confirmed sighting that new ones are compared with';

CREATE VIEW individuals AS
SELECT individual, species, first_seen, last_seen, encounters, confirmed_encounters, first_seen_local, last_seen_local, sides
FROM (
    SELECT
        individual,
        min(started_at) AS first_seen,
        max(ended_at) AS last_seen,
        count(*) AS encounters,
        count(*) FILTER (status = 'confirmed') AS confirmed_encounters,
        min(local_start) AS first_seen_local,
        max(local_end) AS last_seen_local
    FROM encounters
    GROUP BY individual
)
JOIN (
    SELECT
        individual,
        coalesce(min(species), stored.project_species()) AS species,
        list_sort(list_distinct(list(side))) AS sides
    FROM derived.confirmed_sightings
    GROUP BY individual
) USING (individual);
COMMENT ON VIEW individuals IS 'One row per known animal; proposals are not counted';

CREATE VIEW runs AS
SELECT
    run_id,
    command,
    sources,
    started_at,
    coalesce(ended_at, started_at) AS ended_at,
    coalesce(files, 0) AS files,
    coalesce(rejected, 0) AS rejected,
    coalesce(media, 0) AS media,
    coalesce(sightings, 0) AS sightings,
    settings,
    wildprint_version,
    catalog_version,
    features_version,
    models_version
FROM stored.runs
LEFT JOIN (
    SELECT run_id, max(processed_at) AS ended_at, count(*) AS files, count(reason) AS rejected FROM stored.files GROUP BY 1
) USING (run_id)
LEFT JOIN (SELECT run_id, count(*) AS media FROM stored.media GROUP BY 1) USING (run_id)
LEFT JOIN (SELECT run_id, count(*) AS sightings FROM stored.sightings GROUP BY 1) USING (run_id);
COMMENT ON VIEW runs IS 'One row per run, enrolment, watch or reprocessing that had work to do';
