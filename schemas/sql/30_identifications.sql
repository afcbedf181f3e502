-- Stored candidates, under the names that their references have now.

CREATE VIEW derived.candidates AS
SELECT listed.*, individual
FROM (
    SELECT
        sighting_id,
        path,
        run_id,
        catalog_commit,
        kind,
        generate_subscripts(candidates, 1) AS rank,
        unnest(candidates, recursive := true)
    FROM stored.sightings
) listed
JOIN derived.confirmed USING (reference_id);

-- Only these can have two candidates that are now one animal, or a candidate that is gone.
CREATE VIEW derived.overtaken AS
SELECT sighting_id
FROM (SELECT sighting_id, unnest(candidates).reference_id AS reference_id FROM stored.sightings)
SEMI JOIN derived.moved USING (reference_id)
UNION
SELECT sighting_id FROM derived.verdicts WHERE excluded IS NOT NULL;

CREATE VIEW identifications AS
SELECT sighting_id, path, rank, individual, score, probability, reference_id, run_id
FROM derived.candidates ANTI JOIN derived.overtaken USING (sighting_id)
UNION ALL
SELECT
    sighting_id,
    path,
    row_number() OVER (PARTITION BY sighting_id ORDER BY sum(probability) DESC, min(rank)),
    individual,
    max(score),
    least(sum(probability), 1),
    arg_min(reference_id, rank),
    run_id
FROM derived.candidates
SEMI JOIN derived.overtaken USING (sighting_id)
ANTI JOIN (SELECT sighting_id, unnest(excluded) AS individual FROM derived.verdicts) USING (sighting_id, individual)
GROUP BY sighting_id, path, individual, run_id;
COMMENT ON VIEW identifications IS 'One row per sighting and candidate individual, best 20';

-- People use a trail's name again, at another station or on another day. A spell of work, with no pause of over an
-- hour, belongs to the day on which it began.
CREATE VIEW derived.trail_prints AS
SELECT sighting_id, poor_trace, call, candidates, hash(name, max(spell_start::DATE) OVER in_time) AS trail_key
FROM (
    SELECT
        *,
        hash(listed_station, trail, camera_time IS NULL) AS name,
        lag(camera_time) OVER (PARTITION BY name ORDER BY camera_time) AS previous,
        if(camera_time - previous <= INTERVAL 1 HOUR, NULL, camera_time) AS spell_start
    FROM stored.sightings JOIN stored.cameras USING (camera_key)
    WHERE kind = 'print' AND trail IS NOT NULL
)
WINDOW in_time AS (PARTITION BY name ORDER BY camera_time);

-- Each print's trail, with one call for a trail of several prints.
-- A print's score is the log odds of an individual against "none of these".
CREATE VIEW derived.trail_calls AS
WITH
    prints AS MATERIALIZED (
        SELECT p.*, coalesce(standing, 'restored') = 'restored' AS counts
        FROM derived.trail_prints p LEFT JOIN derived.verdicts USING (sighting_id)
    ),
    sound AS (
        SELECT *, list_min([candidate.score FOR candidate IN candidates]) AS lowest
        FROM prints WHERE counts AND NOT poor_trace AND len(candidates) > 0
    ),
    trails AS (
        SELECT trail_key, count(*) AS prints, sum(lowest) AS lowest_sum, bool_or(call = 'new') AS any_new
        FROM sound GROUP BY 1 HAVING count(*) > 1
    ),
    -- A print that does not list an individual gives it its lowest score.
    gains AS (
        SELECT trail_key, individual, max(score - lowest) AS gain
        FROM (SELECT sighting_id, trail_key, lowest, unnest(candidates, recursive := true) FROM sound)
        JOIN derived.confirmed USING (reference_id)
        GROUP BY sighting_id, trail_key, individual
    ),
    odds AS (
        SELECT
            trail_key,
            individual,
            any_new,
            exp(least((lowest_sum + sum(gain)) / prints * pow(prints, $POOLING_POWER), 600)) AS odds
        FROM gains JOIN trails USING (trail_key)
        GROUP BY trail_key, individual, any_new, lowest_sum, prints
    ),
    pooled AS (
        SELECT
            trail_key,
            arg_max(individual, (odds, individual)) AS individual,
            max(odds) / (1 + sum(odds)) AS probability,
            any_new AND 1 / (1 + sum(odds)) >= $NEW_AT AS looks_new
        FROM odds GROUP BY trail_key, any_new
    )
SELECT
    sighting_id,
    prints.trail_key,
    individual,
    probability,
    CASE
        WHEN probability IS NULL THEN NULL
        WHEN poor_trace THEN 'review'
        WHEN probability >= $MATCHED_AT THEN 'matched'
        WHEN looks_new THEN 'new'
        ELSE 'review'
    END AS call
FROM prints LEFT JOIN pooled ON counts AND pooled.trail_key = prints.trail_key;

CREATE VIEW outlines AS
SELECT sighting_id, path, unnest(points, recursive := true)
FROM stored.traces JOIN stored.sightings USING (sighting_id);
COMMENT ON VIEW outlines IS 'One row per point on a toe or pad; u and v are pixels of the depth file';

CREATE VIEW measurements AS
SELECT sighting_id, path, unnest(map_keys(t.measurements)) AS measurement, unnest(map_values(t.measurements)) AS value
FROM stored.traces t JOIN stored.sightings USING (sighting_id);
COMMENT ON VIEW measurements IS 'One row per length, angle or area of a print';
