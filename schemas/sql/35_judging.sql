-- Each sighting on its own evidence, with people's decisions applied.

CREATE MACRO derived.why_set_aside(individual, standing, example, other_species, unfit) AS CASE
    WHEN individual IS NOT NULL OR standing = 'restored' THEN NULL
    WHEN standing IS NOT NULL THEN standing
    WHEN example THEN unfit
    WHEN other_species THEN 'other species'
    ELSE unfit
END;

CREATE MACRO derived.is_foreign(reason) AS coalesce(reason IN ('other species', 'not an animal'), false);

-- The sightings that share a file: how many of their kind are in the frame, each one's place among them from the left,
-- and whether another lays claim to the same name. Decisions, enrolments and re-ranking all change these.
CREATE VIEW derived.company AS
SELECT
    sighting_id,
    count(*) OVER frame AS animals,
    row_number() OVER (frame ORDER BY middle, sighting_id) - 1 AS lane,
    count(claim) OVER (PARTITION BY media_id, seconds, claim) > 1 AS has_rival
FROM (
    SELECT
        sighting_id,
        media_id,
        seconds,
        coalesce(v.box.x + v.box.w / 2, x + w / 2) AS middle,
        derived.is_foreign(derived.why_set_aside(v.individual, standing, example, other_species, unfit)) AS is_foreign,
        CASE
            WHEN v.individual IS NOT NULL THEN v.individual
            WHEN is_foreign OR list_contains(excluded, r.individual) THEN NULL
            WHEN call = 'matched' THEN r.individual
        END AS claim
    FROM stored.sightings
    SEMI JOIN (SELECT media_id FROM stored.sightings WHERE accompanied) USING (media_id)
    LEFT JOIN derived.verdicts v USING (sighting_id)
    LEFT JOIN derived.confirmed r USING (reference_id)
)
WINDOW frame AS (PARTITION BY media_id, seconds, is_foreign);

-- Each sighting with its place, its time, and its status on its own evidence.
CREATE VIEW derived.judged AS
SELECT
    s.* EXCLUDE (x, y, w, h, side, call, probability, candidates, commit_number),
    coalesce(v.box.x, s.x) AS x,
    coalesce(v.box.y, s.y) AS y,
    coalesce(v.box.w, s.w) AS w,
    coalesce(v.box.h, s.h) AS h,
    nullif(coalesce(v.side, s.side), 'unknown') AS flank,
    c.station,
    c.camera,
    derived.later(camera_time, clock_offset_s + coalesce(seconds, 0)) AS clock,
    c.timezone,
    t.trail_key,
    derived.wall_time(clock, utc_offset_s, c.timezone) AS local_time,
    coalesce(t.individual, r.individual) AS first_choice,
    v.excluded IS NOT NULL AS has_exclusions,
    if(has_exclusions AND list_contains(v.excluded, first_choice), NULL, first_choice) AS candidate,
    CASE
        WHEN v.individual IS NOT NULL THEN 1
        WHEN candidate IS NOT NULL THEN coalesce(t.probability, s.probability)
    END AS chance,
    derived.why_set_aside(v.individual, v.standing, v.example, other_species, unfit) AS set_aside_reason,
    derived.is_foreign(set_aside_reason) AS is_foreign,
    coalesce(o.animals, 1) AS animals,
    coalesce(o.lane, 0) AS lane,
    coalesce(t.call, s.call) = 'new' AS looked_new,
    CASE
        WHEN v.individual IS NOT NULL THEN 'confirmed'
        WHEN set_aside_reason IS NOT NULL THEN 'set_aside'
        WHEN coalesce(t.call, s.call) = 'matched' AND candidate IS NOT NULL AND has_rival IS NOT true THEN 'matched'
        -- An animal that joined the catalog since the ranking may be this one.
        WHEN looked_new AND catalog_commit >= last_addition THEN 'new'
        ELSE 'review'
    END AS own_status,
    CASE own_status WHEN 'confirmed' THEN v.individual WHEN 'matched' THEN candidate END AS own_individual
FROM stored.sightings s
CROSS JOIN (SELECT coalesce(max(known_since), 0) AS last_addition FROM derived.known)
JOIN derived.clocks c ON s.camera_key = c.camera_key AND derived.in_span(camera_time, span_from, span_until)
LEFT JOIN derived.verdicts v ON v.sighting_id = s.sighting_id
LEFT JOIN derived.confirmed r ON r.reference_id = s.reference_id
LEFT JOIN derived.company o ON o.sighting_id = s.sighting_id
-- Through one list, or DuckDB takes these few rows for the larger side and hashes every sighting instead.
LEFT JOIN (SELECT unnest(list(calls), recursive := true) FROM derived.trail_calls calls) t ON t.sighting_id = s.sighting_id;
