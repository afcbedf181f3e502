"""The three tables of Camtrap DP as queries. Its schemas want every column, in order, even an empty one."""


def _empty(columns: str) -> str:
    return ", ".join(f"NULL AS {column}" for column in columns.split())


SELECTION = r"""
CREATE TEMP TABLE frames AS
SELECT *, lower(regexp_extract(path, '\.(\w+)$', 1)) AS suffix FROM media WHERE kind IN ('photo', 'video');

CREATE TEMP TABLE stays AS
SELECT
    deployment_id,
    station,
    camera,
    places.latitude,
    places.longitude,
    coalesce(timezone, stored.project_timezone()) AS zone,
    coalesce(started_at, first_frame) AS opens,
    coalesce(ended_at, last_frame) AS closes,
    started_at IS NULL OR ended_at IS NULL AS dated_by_files,
    camera_model
FROM deployments LEFT JOIN places USING (deployment_id) LEFT JOIN (
    SELECT
        deployment_id,
        min(local_time) AS first_frame,
        max(local_time) AS last_frame,
        min(nullif(concat_ws('-', make, model), '')) AS camera_model
    FROM frames WHERE NOT outside_deployment GROUP BY 1
) USING (deployment_id)
"""

DEPLOYMENTS = f"""
SELECT
    'dep-' || deployment_id AS deploymentID,
    station_code AS locationID,
    station_code AS locationName,
    latitude,
    longitude,
    ?::INTEGER AS coordinateUncertainty,
    iso(opens, timezone(zone, opens)) AS deploymentStart,
    iso(closes, timezone(zone, closes)) AS deploymentEnd,
    NULL AS setupBy,
    camera_code AS cameraID,
    camera_model AS cameraModel,
    {_empty("cameraDelay cameraHeight cameraDepth cameraTilt cameraHeading detectionDistance timestampIssues")},
    {_empty("baitUse featureType habitat deploymentGroups deploymentTags")},
    if(dated_by_files, 'Its first or last file stands in for a date that was not recorded.', NULL) AS deploymentComments
FROM stays JOIN station_codes USING (station) JOIN camera_codes USING (camera)
ORDER BY deployment_id
"""

# A filePath may not hold two dots in a row.
MEDIA = rf"""
SELECT
    media_id AS mediaID,
    'dep-' || deployment_id AS deploymentID,
    NULL AS captureMethod,
    iso(local_time, captured_at) AS timestamp,
    'media/' || regexp_replace(ltrim(path[length(?) + 1:], '/'), '\.\.+|[\r\n]', '_', 'g') AS filePath,
    'false' AS filePublic,
    parse_filename(path, 'forward_slash') AS fileName,
    CASE
        WHEN regexp_matches(media_type, '^(image|video)/') THEN media_type
        ELSE if(kind = 'video', 'video/', 'image/') || suffix
    END AS fileMediatype,
    {_empty("exifData favorite mediaComments")}
FROM frames JOIN media_types USING (suffix)
ORDER BY deployment_id, local_time, path
"""

# Only a match or a person says that an animal is of the project's species.
SPECIES = "if(kept.status IN ('matched', 'confirmed'), coalesce(stored.project_species(), kept.species), NULL)"

OBSERVATIONS = f"""
WITH
    pictured AS (FROM seen SEMI JOIN frames USING (media_id)),
    observed AS (
        SELECT
            sighting_id AS id,
            'media' AS level,
            encounter_id,
            deployment_id,
            media_id,
            iso(local_time, captured_at) AS opens,
            opens AS closes,
            status AS own_status,
            side,
            x, y, w, h
        FROM pictured
        UNION ALL BY NAME
        SELECT
            encounter_id AS id,
            'event' AS level,
            encounter_id,
            arg_min(deployment_id, (local_time, sighting_id)) AS deployment_id,
            arg_min(iso(local_time, captured_at), local_time) AS opens,
            arg_max(iso(local_time, captured_at), local_time) AS closes
        FROM pictured GROUP BY encounter_id
    )
SELECT
    id AS observationID,
    'dep-' || deployment_id AS deploymentID,
    media_id AS mediaID,
    encounter_id AS eventID,
    opens AS eventStart,
    closes AS eventEnd,
    level AS observationLevel,
    'animal' AS observationType,
    NULL AS cameraSetupType,
    {SPECIES} AS scientificName,
    1 AS count,
    {_empty("lifeStage sex behavior")},
    individual_code AS individualID,
    {_empty("individualPositionRadius individualPositionAngle individualSpeed")},
    round(x, 5) AS bboxX,
    round(y, 5) AS bboxY,
    if(w IS NULL, NULL, greatest(round(w, 5), 1e-5)) AS bboxWidth,
    if(h IS NULL, NULL, greatest(round(h, 5), 1e-5)) AS bboxHeight,
    if(coalesce(own_status, status) = 'confirmed', 'human', 'machine') AS classificationMethod,
    if(classificationMethod = 'machine', $2, NULL) AS classifiedBy,
    NULL AS classificationTimestamp,
    if(status = 'matched' AND individual IS NOT NULL, round(probability, 4), NULL) AS classificationProbability,
    concat_ws(
        '|',
        'status:' || coalesce(own_status, status),
        'side:' || side,
        if(individual IN (SELECT unnest($1::VARCHAR[])), 'countable:false', NULL)
    ) AS observationTags,
    NULL AS observationComments
FROM observed JOIN kept USING (encounter_id) LEFT JOIN individual_codes USING (individual)
ORDER BY local_start, encounter_id, level, opens, id
"""
