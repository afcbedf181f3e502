-- From sightings to encounters. Every step depends on the set of sightings alone, never on the order they came in.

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
    derived.wall_time(clock, utc_offset_s, c.timezone) AS local_time,
    coalesce(t.individual, r.individual) AS first_choice,
    v.excluded IS NOT NULL AS has_exclusions,
    if(has_exclusions AND list_contains(v.excluded, first_choice), NULL, first_choice) AS candidate,
    CASE
        WHEN v.individual IS NOT NULL THEN 1
        WHEN candidate IS NOT NULL THEN coalesce(t.probability, s.probability)
    END AS chance,
    CASE
        WHEN v.individual IS NOT NULL OR v.standing = 'restored' THEN NULL
        WHEN v.standing IS NOT NULL THEN v.standing
        WHEN v.example THEN unfit
        WHEN other_species THEN 'other species'
        ELSE unfit
    END AS set_aside_reason,
    coalesce(set_aside_reason IN ('other species', 'not an animal'), false) AS foreign_,
    CASE
        WHEN v.individual IS NOT NULL THEN 'confirmed'
        WHEN set_aside_reason IS NOT NULL THEN 'set_aside'
        WHEN coalesce(t.call, s.call) = 'matched' AND candidate IS NOT NULL THEN 'matched'
        WHEN coalesce(t.call, s.call) = 'new' THEN 'new'
        ELSE 'review'
    END AS own_status,
    CASE own_status WHEN 'confirmed' THEN v.individual WHEN 'matched' THEN candidate END AS own_individual
FROM stored.sightings s
JOIN derived.clocks c ON s.camera_key = c.camera_key AND derived.in_span(camera_time, span_from, span_until)
LEFT JOIN derived.verdicts v ON v.sighting_id = s.sighting_id
LEFT JOIN derived.confirmed r ON r.reference_id = s.reference_id
LEFT JOIN derived.trail_calls t ON t.sighting_id = s.sighting_id;

-- A visit is a station's sightings with no long gap. A track is the part of a visit that shows one animal:
-- it ends when the number of animals in view changes, and among several it is one lane of one burst.
CREATE VIEW derived.tracked AS
WITH
    placed AS (
        SELECT
            *,
            CASE
                WHEN kind = 'print' AND trail IS NOT NULL THEN hash(trail, listed_station, foreign_)
                WHEN kind = 'print' OR clock IS NULL THEN hash(media_id, foreign_)
                ELSE hash(station, foreign_)
            END AS place,
            if(kind = 'print', 0, coalesce(epoch_ms(local_time), (seconds * 1000)::BIGINT, 0)) AS moment
        FROM derived.judged JOIN (SELECT camera_key, listed_station FROM stored.cameras) USING (camera_key)
    ),
    breaks AS (
        SELECT
            *,
            moment - lag(moment) OVER in_time AS gap_ms,
            coalesce(gap_ms > 1000 * stored.encounter_gap_s(), true) AS opens_visit,
            opens_visit OR animals <> lag(animals) OVER in_time OR (animals > 1 AND gap_ms > 10000) AS opens_track
        FROM placed
        WINDOW in_time AS (PARTITION BY place ORDER BY moment, animals)
    )
SELECT
    *,
    hash(place, sum(opens_visit::INTEGER) OVER in_time) AS visit,
    hash(place, sum(opens_track::INTEGER) OVER in_time, lane, if(animals > 1, camera, '')) AS track
FROM breaks
WINDOW in_time AS (PARTITION BY place ORDER BY moment, animals);

-- Where a track has one named animal, its other sightings take that name, unless they speak against it.
CREATE VIEW derived.named AS
WITH
    known AS (SELECT individual, min(decided_in) AS known_since FROM derived.confirmed GROUP BY 1),
    tracks AS (
        SELECT
            *,
            if(min(own_individual) OVER whole = max(own_individual) OVER whole, min(own_individual) OVER whole, NULL)
                AS sole
        FROM derived.tracked
        WINDOW whole AS (PARTITION BY track)
    )
SELECT
    tracks.*,
    CASE
        WHEN own_individual IS NOT NULL THEN own_individual
        WHEN has_exclusions THEN NULL
        WHEN own_status = 'new' AND known_since <= catalog_commit THEN NULL
        WHEN own_status = 'review' AND candidate <> sole AND chance >= 0.5 AND known_since <= catalog_commit THEN NULL
        ELSE sole
    END AS individual,
    if(individual IS NULL, track, hash(visit, individual)) AS encounter
FROM tracks LEFT JOIN (SELECT individual AS sole, known_since FROM known) USING (sole);

CREATE VIEW sightings AS
SELECT
    sighting_id,
    media_id,
    path,
    kind,
    x,
    y,
    w,
    h,
    if(foreign_, NULL, coalesce(species, stored.project_species())) AS species,
    flank AS side,
    'enc-' || min(sighting_id) OVER (PARTITION BY encounter) AS encounter_id,
    CASE
        WHEN own_status IN ('confirmed', 'set_aside') OR poor_trace THEN own_status
        WHEN n.individual IS NOT NULL THEN 'matched'
        ELSE own_status
    END AS status,
    if(status IN ('matched', 'confirmed'), n.individual, NULL) AS individual,
    if(status IN ('review', 'new'), p.proposal, NULL) AS proposal,
    own_status,
    candidate,
    chance AS probability,
    set_aside_reason,
    station,
    camera,
    derived.instant(clock, utc_offset_s, timezone) AS captured_at,
    local_time,
    seconds,
    width * height AS pixels,
    run_id
FROM derived.named n LEFT JOIN stored.proposals p USING (sighting_id);
COMMENT ON VIEW sightings IS 'One row per animal in a frame, or footprint';

CREATE VIEW encounters AS
WITH pooled AS (
    SELECT
        'enc-' || min(sighting_id) AS encounter_id,
        min(kind) AS kind,
        min(station) AS station,
        min(clock) AS first_clock,
        arg_min_null(utc_offset_s, clock) AS utc_offset_s,
        arg_min_null(timezone, clock) AS timezone,
        min(local_time) AS local_start,
        max(local_time) AS local_end,
        any_value(individual) AS individual,
        CASE
            WHEN bool_or(own_status = 'confirmed') THEN 'confirmed'
            WHEN bool_or(own_status = 'matched') THEN 'matched'
            WHEN bool_and(own_status = 'set_aside') THEN 'set_aside'
            WHEN bool_or(own_status = 'new') AND coalesce(max(chance), 0) < 0.5 THEN 'new'
            ELSE 'review'
        END AS status,
        max(chance) AS probability,
        arg_max(candidate, chance) AS candidate,
        count(*) AS sightings,
        any_value(visit) AS visit_id
    FROM derived.named
    GROUP BY encounter
)
SELECT
    encounter_id,
    kind,
    station,
    derived.instant(first_clock, utc_offset_s, timezone) AS started_at,
    started_at + to_microseconds(epoch_us(local_end) - epoch_us(local_start)) AS ended_at,
    local_start,
    local_end,
    status,
    individual,
    probability,
    coalesce(individual, candidate) AS candidate,
    sightings,
    visit_id
FROM pooled;
COMMENT ON VIEW encounters IS 'One row per visit of one animal to a station, or per trail';
