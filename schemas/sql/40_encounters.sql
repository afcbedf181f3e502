-- From sightings to encounters. Every step depends on the set of sightings alone, never on the order they came in.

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
    c.listed_station,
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

CREATE VIEW derived.placed AS
SELECT
    *,
    CASE
        WHEN kind = 'print' AND trail IS NOT NULL THEN hash(derived.trail_key(listed_station, trail, camera_time), is_foreign)
        WHEN kind = 'print' OR clock IS NULL THEN hash(media_id, is_foreign)
        ELSE hash(station, is_foreign)
    END AS place,
    if(kind = 'print', 0, coalesce(epoch_ms(local_time), (seconds * 1000)::BIGINT, 0)) AS moment,
    hash(place, moment, animals) AS tick
FROM derived.judged;

-- A visit is a place's sightings with no long gap. A stretch of it ends when the number of animals in view changes
-- or, among several, with the burst. Only these few columns are sorted, which keeps large projects quick.
CREATE VIEW derived.ticks AS
WITH breaks AS (
    SELECT
        place,
        moment,
        animals,
        tick,
        moment - lag(moment) OVER in_time AS gap_ms,
        coalesce(gap_ms > 1000 * stored.encounter_gap_s(), true) AS opens_visit,
        opens_visit OR animals <> lag(animals) OVER in_time OR (animals > 1 AND gap_ms > 10000) AS opens_stretch
    FROM derived.placed
    WINDOW in_time AS (PARTITION BY place ORDER BY moment, animals)
    QUALIFY opens_stretch OR gap_ms > 0
)
SELECT
    tick,
    last_value(if(opens_visit, tick, NULL) IGNORE NULLS) OVER so_far AS visit,
    last_value(if(opens_stretch, tick, NULL) IGNORE NULLS) OVER so_far AS stretch
FROM breaks
WINDOW so_far AS (PARTITION BY place ORDER BY moment, animals ROWS UNBOUNDED PRECEDING);

-- A track is one animal's lane through a stretch. A piece is those of a track's sightings that say the same thing.
CREATE VIEW derived.tracked AS
SELECT
    *,
    hash(stretch, if(animals > 1, camera, '')) AS scene,
    hash(scene, lane) AS track,
    CASE
        WHEN own_status IN ('new', 'review') AND looked_new THEN ''
        WHEN own_status = 'review' AND chance >= 0.5 THEN candidate
    END AS leaning,
    hash(track, own_individual, has_exclusions, leaning, if(leaning IS NULL, 0, catalog_commit)) AS piece
FROM derived.placed JOIN derived.ticks USING (tick);

-- Where a track has one named animal, its other pieces take that name, unless they were ranked against that animal
-- and leaned elsewhere. An encounter is one named animal's pieces of a visit, or else the rest of a track.
CREATE VIEW derived.pieces AS
WITH
    pieces AS (
        SELECT
            piece,
            any_value(visit) AS visit,
            any_value(scene) AS scene,
            any_value(track) AS track,
            any_value(own_individual) AS own_individual,
            bool_or(has_exclusions) AS has_exclusions,
            any_value(leaning) AS leaning,
            max(catalog_commit) AS catalog_commit,
            list(hash(sighting_id)) AS members,
            min(sighting_id) AS first_id,
            min(kind) AS kind,
            min(station) AS station,
            min(clock) AS first_clock,
            min(utc_offset_s) AS utc_offset_s,
            min(timezone) AS timezone,
            min(local_time) AS local_start,
            max(local_time) AS local_end,
            min(list_position(['confirmed', 'matched', 'new', 'review', 'set_aside'], own_status)) AS precedence,
            max(chance) AS chance,
            arg_max(candidate, chance) AS candidate,
            count(*) AS sightings
        FROM derived.tracked
        GROUP BY piece
    ),
    -- An animal named in two lanes has passed another, so those lanes say nothing of who is who.
    crossed AS (
        SELECT scene FROM pieces WHERE own_individual IS NOT NULL
        GROUP BY scene, own_individual HAVING min(track) <> max(track)
    ),
    tracks AS (
        SELECT track, min(own_individual) AS sole FROM pieces ANTI JOIN crossed USING (scene)
        GROUP BY track HAVING sole = max(own_individual)
    )
SELECT
    pieces.*,
    CASE
        WHEN own_individual IS NOT NULL THEN own_individual
        WHEN has_exclusions OR (leaning <> sole AND known_since <= catalog_commit) THEN NULL
        ELSE sole
    END AS name,
    if(name IS NULL, track, hash(visit, name)) AS encounter
FROM pieces LEFT JOIN (tracks JOIN derived.known k ON k.individual = sole) USING (track);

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
    if(is_foreign, NULL, coalesce(species, stored.project_species())) AS species,
    flank AS side,
    encounter_id,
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
FROM derived.judged
JOIN (
    SELECT unnest(members) AS member, name AS individual, encounter_id
    FROM (SELECT *, 'enc-' || min(first_id) OVER (PARTITION BY encounter) AS encounter_id FROM derived.pieces)
) n ON member = hash(sighting_id)
LEFT JOIN stored.proposals p USING (sighting_id);
COMMENT ON VIEW sightings IS 'One row per animal in a frame, or footprint';

CREATE VIEW encounters AS
WITH pooled AS (
    SELECT
        'enc-' || min(first_id) AS encounter_id,
        min(kind) AS kind,
        min(station) AS station,
        min(first_clock) AS first_clock,
        arg_min_null(utc_offset_s, first_clock) AS utc_offset_s,
        arg_min_null(timezone, first_clock) AS timezone,
        min(local_start) AS local_start,
        max(local_end) AS local_end,
        any_value(name) AS individual,
        CASE min(precedence)
            WHEN 1 THEN 'confirmed'
            WHEN 2 THEN 'matched'
            WHEN 3 THEN if(max(chance) >= 0.5, 'review', 'new')
            WHEN 4 THEN 'review'
            ELSE 'set_aside'
        END AS status,
        max(chance) AS probability,
        arg_max(candidate, chance) AS candidate,
        sum(sightings)::BIGINT AS sightings,
        any_value(visit) AS visit_id
    FROM derived.pieces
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
