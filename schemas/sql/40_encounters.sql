-- From sightings to encounters. Every step depends on the set of sightings alone, never on the order they came in.

CREATE VIEW derived.placed AS
SELECT
    *,
    CASE
        WHEN trail_key IS NOT NULL THEN hash(trail_key, is_foreign)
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
        opens_visit OR gap_ms > 10000 AS opens_burst,
        opens_visit OR animals <> lag(animals) OVER in_time OR (animals > 1 AND opens_burst) AS opens_stretch
    FROM derived.placed
    WINDOW in_time AS (PARTITION BY place ORDER BY moment, animals)
    QUALIFY opens_stretch OR gap_ms > 0
)
SELECT
    tick,
    last_value(if(opens_visit, tick, NULL) IGNORE NULLS) OVER so_far AS visit,
    last_value(if(opens_stretch, tick, NULL) IGNORE NULLS) OVER so_far AS stretch,
    last_value(if(opens_burst, tick, NULL) IGNORE NULLS) OVER so_far AS burst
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
    own_status = 'review' AND candidate IS NOT NULL AND detail >= 0.5 AND width * height >= 100 * 100 AS is_clear,
    hash(track, burst, camera, own_individual, has_exclusions, leaning, if(leaning IS NULL, 0, catalog_commit)) AS piece
FROM derived.placed JOIN derived.ticks USING (tick);

-- Where a track has one named animal, its other pieces take that name, unless they were ranked against that animal
-- and leaned elsewhere, or are in a doubtful burst. An encounter is one named animal's pieces of a visit, or else the
-- rest of a track.
CREATE VIEW derived.pieces AS
WITH
    pieces AS (
        SELECT
            piece,
            any_value(visit) AS visit,
            any_value(scene) AS scene,
            any_value(track) AS track,
            any_value(burst) AS burst,
            any_value(hash(camera)) AS camera,
            max(catalog_commit) FILTER (is_clear) AS clear_at,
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
        SELECT track, min(own_individual) AS sole, list(camera) AS cameras
        FROM pieces ANTI JOIN crossed USING (scene) WHERE own_individual IS NOT NULL
        GROUP BY track HAVING sole = max(own_individual)
    ),
    -- A camera that knew the animal has a clear picture, and nothing in the burst looks like it: another may follow it.
    doubtful AS (
        SELECT track, burst, true AS is_doubtful
        FROM pieces JOIN tracks USING (track) JOIN derived.known k ON k.individual = sole
        GROUP BY track, burst
        HAVING bool_or(clear_at >= known_since AND list_contains(cameras, camera))
            AND bool_or(coalesce(own_individual, candidate) = sole AND chance >= 0.2) IS NOT true
    )
SELECT
    pieces.*,
    CASE
        WHEN own_individual IS NOT NULL THEN own_individual
        WHEN has_exclusions OR is_doubtful OR (leaning <> sole AND known_since <= catalog_commit) THEN NULL
        ELSE sole
    END AS name,
    if(name IS NULL, track, hash(visit, name)) AS encounter
FROM pieces
LEFT JOIN (tracks JOIN derived.known k ON k.individual = sole) USING (track)
LEFT JOIN doubtful USING (track, burst);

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
