-- Files and their times. No corrected time is stored, so a corrected deployment corrects every view.

-- A file's own UTC offset outranks the deployment's zone. With neither, the instant is unknown.
CREATE MACRO derived.instant(clock, utc_offset_s, zone) AS CASE
    WHEN utc_offset_s IS NOT NULL THEN make_timestamptz(epoch_us(clock) - utc_offset_s * 1000000::BIGINT)
    ELSE timezone(zone, clock)
END;

CREATE MACRO derived.wall_time(clock, utc_offset_s, zone) AS CASE
    WHEN utc_offset_s IS NOT NULL AND zone IS NOT NULL THEN timezone(zone, derived.instant(clock, utc_offset_s, zone))
    ELSE clock
END;

CREATE MACRO derived.later(clock, seconds) AS make_timestamp(epoch_us(clock) + (seconds * 1000000)::BIGINT);

CREATE MACRO derived.in_span(clock, span_from, span_until) AS
coalesce(clock, TIMESTAMP '-infinity') >= span_from AND coalesce(clock, TIMESTAMP '-infinity') < span_until;

CREATE VIEW derived.enrolment_runs AS SELECT run_id FROM stored.runs WHERE command = 'enroll';

CREATE VIEW media AS
SELECT
    media_id,
    path,
    kind,
    station,
    camera,
    serial,
    make,
    model,
    burst_index,
    burst_length,
    camera_time,
    derived.instant(derived.later(camera_time, clock_offset_s), utc_offset_s, timezone) AS captured_at,
    derived.wall_time(derived.later(camera_time, clock_offset_s), utc_offset_s, timezone) AS local_time,
    deployment_id,
    coalesce(local_time < deployed_at OR local_time > retrieved_at, false) AS outside_deployment,
    trail,
    width,
    height,
    infrared,
    waiting,
    run_id
FROM stored.media m
JOIN derived.clocks c ON m.camera_key = c.camera_key AND derived.in_span(camera_time, span_from, span_until);
COMMENT ON VIEW media IS 'One row per distinct file content';

CREATE VIEW rejects AS
SELECT path, reason, run_id
FROM stored.files
WHERE path IN (SELECT path FROM stored.files WHERE reason IS NOT NULL)
QUALIFY row_number() OVER (PARTITION BY path ORDER BY commit_number DESC, reason) = 1 AND reason IS NOT NULL;
COMMENT ON VIEW rejects IS 'One row per file that could not be used';
