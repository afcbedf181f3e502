-- Each camera's record, and what looks wrong with it.

CREATE VIEW cameras AS
WITH
    seen AS (
        SELECT
            station,
            camera,
            count(*) AS media,
            min(local_time) AS first_frame,
            max(local_time) AS last_frame,
            count(local_time) AS timed,
            count(captured_at) AS zoned,
            count(*) FILTER (outside_deployment) AS outside,
            count(*) FILTER (infrared AND hour(local_time) BETWEEN 9 AND 14) AS dark_by_day,
            count(*) FILTER (NOT infrared AND (hour(local_time) + 3) % 24 < 6) AS bright_by_night,
            count(*) FILTER (infrared IS NOT NULL AND (hour(local_time) + 3) % 12 < 6) AS near_noon_or_midnight,
            count(*) FILTER (waiting) AS waiting
        FROM media
        -- A folder of known animals is no camera.
        WHERE kind IN ('photo', 'video')
            AND (deployment_id IS NOT NULL OR run_id NOT IN (FROM derived.enrolment_runs))
        GROUP BY ALL
    ),
    others AS (
        SELECT
            *,
            first_frame > median(last_frame) OVER () + INTERVAL 180 DAY
                OR last_frame < median(first_frame) OVER () - INTERVAL 180 DAY AS apart
        FROM seen
    )
SELECT
    station,
    camera,
    media,
    first_frame,
    last_frame,
    waiting,
    timed > zoned AS zone_unknown,
    CASE
        WHEN last_frame > now()::TIMESTAMP + INTERVAL 2 DAY THEN 'has pictures dated in the future'
        WHEN outside > 0 THEN format('has {} files dated outside its deployment', outside)
        WHEN year(first_frame) <= 2000 THEN 'has pictures dated ' || year(first_frame) || ', as after a reset'
        WHEN bright_by_night >= 3 AND dark_by_day + bright_by_night > 0.8 * near_noon_or_midnight
            THEN 'shows daylight near midnight, as if 12 hours off'
        WHEN apart AND avg(apart::INTEGER) OVER () < 0.5
            AND NOT EXISTS (FROM deployments d WHERE d.station = others.station AND d.started_at IS NOT NULL)
            THEN 'is dated over half a year apart from the other cameras'
    END AS clock_doubt
FROM others;
COMMENT ON VIEW cameras IS 'One row per camera at a station, with any doubt about its clock';
