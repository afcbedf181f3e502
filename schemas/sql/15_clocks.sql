-- Cameras, their stations and their clocks. This file runs again whenever the cameras or deployments change.

CREATE VIEW IF NOT EXISTS deployments AS
SELECT row_number() OVER (ORDER BY station, camera, started_at) AS deployment_id, * EXCLUDE (commit_number)
FROM stored.deployments;
COMMENT ON VIEW deployments IS 'One row per stay of a camera at a station; dates are local';

-- A camera known only by its folder goes by the folder's name, or by its whole path where two share a name.
CREATE VIEW IF NOT EXISTS derived.cameras AS
SELECT
    *,
    coalesce(
        listed_camera,
        serial,
        if(count(DISTINCT folder) OVER (PARTITION BY parse_filename(folder)) = 1, parse_filename(folder), folder)
    ) AS camera
FROM stored.cameras;

-- How far up the folder's path a deployment's camera is named; null where it is not.
CREATE MACRO IF NOT EXISTS derived.folder_remoteness(folder, camera) AS
nullif(strpos(reverse(lower(folder) || '/'), reverse('/' || lower(trim(camera, '/')) || '/')), 0);

-- The deployments that name a camera most exactly: by its own name, its serial number, or the nearest folder.
CREATE VIEW IF NOT EXISTS derived.camera_deployments AS
SELECT
    camera_key,
    d.*,
    CASE lower(d.camera)
        WHEN lower(c.listed_station || '/' || c.listed_camera) THEN -1
        WHEN lower(c.listed_camera) THEN 0
        WHEN lower(c.serial) THEN 1
        WHEN lower(c.listed_station) THEN 2
        ELSE 2 + derived.folder_remoteness(c.folder, d.camera)
    END AS remoteness
FROM stored.cameras c, deployments d
WHERE remoteness IS NOT NULL
QUALIFY rank() OVER (PARTITION BY camera_key ORDER BY remoteness, length(d.camera) DESC) = 1;

-- Each camera's clock, cut into spans that cover all time. Files with no time fall into the span from -infinity.
CREATE OR REPLACE TABLE derived.clocks AS
WITH
    stays AS (
        SELECT *, coalesce(started_at - to_seconds(clock_offset_s), TIMESTAMP '0001-01-01') AS opens
        FROM derived.camera_deployments
    ),
    spans AS (
        SELECT
            * EXCLUDE (opens),
            if(row_number() OVER camera = 1, TIMESTAMP '0001-01-01', opens) AS span_from,
            lead(opens, 1, TIMESTAMP 'infinity') OVER camera AS span_until
        FROM stays
        WINDOW camera AS (PARTITION BY camera_key ORDER BY opens, deployment_id)
        UNION ALL BY NAME
        SELECT camera_key, TIMESTAMP '0001-01-01' AS span_from, TIMESTAMP 'infinity' AS span_until
        FROM stored.cameras ANTI JOIN stays USING (camera_key)
        UNION ALL BY NAME
        SELECT
            camera_key,
            if(count(DISTINCT station) = 1, min(station), NULL) AS station,
            if(count(*) = 1, min(deployment_id), NULL) AS deployment_id,
            TIMESTAMP '-infinity' AS span_from,
            TIMESTAMP '0001-01-01' AS span_until
        FROM stored.cameras LEFT JOIN stays USING (camera_key)
        GROUP BY camera_key
    )
SELECT
    camera_key,
    c.camera,
    c.serial,
    c.listed_station,
    coalesce(spans.station, c.listed_station, c.camera) AS station,
    deployment_id,
    started_at AS deployed_at,
    ended_at AS retrieved_at,
    coalesce(spans.timezone, stored.project_timezone()) AS timezone,
    coalesce(clock_offset_s, 0) AS clock_offset_s,
    span_from,
    span_until
FROM spans JOIN derived.cameras c USING (camera_key);
