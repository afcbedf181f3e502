"""Which copy of a file says where it was taken. A camera with no serial number is known by its folder, and people copy
frames into folders of favourites, of known animals and of backups."""

from wildprint.connectors.store.store import Store
from wildprint.pipeline.ingest.correcting import add_cameras, sightings_of
from wildprint.pipeline.ingest.origin import CARD_FOLDERS, at_camera, keyed_camera
from wildprint.schemas.tables import ORIGIN

# A folder is the better home if a deployment names it. Where no serial number tells the camera, it is also better if
# it was run and not just enrolled; has empty frames, unlike favourites; or shares files with fewer folders, unlike a
# backup. Among folders with no empty frames, favourites are those with no file of their own.
_BETTER_HOMES = """
WITH
    copies AS (
        SELECT
            media_id,
            regexp_replace(regexp_replace(path, '/[^/]*$', ''), $card_folders, '') AS folder,
            min(path) AS path,
            bool_or(run_id NOT IN (FROM derived.enrolment_runs)) AS was_run,
            media_id IN (SELECT media_id FROM stored.sightings) AS has_sighting
        FROM stored.files WHERE media_id IS NOT NULL GROUP BY ALL
    ),
    shared AS (SELECT media_id, list(folder) AS folders FROM copies GROUP BY 1 HAVING count(*) > 1),
    merits AS (
        SELECT
            folder,
            bool_or(NOT has_sighting) AS has_empty,
            (
                bool_or(was_run),
                has_empty,
                -len(list_distinct(flatten(list(DISTINCT folders)))),
                bool_or(folders IS NULL) AND NOT has_empty
            ) AS merit
        FROM copies LEFT JOIN shared USING (media_id) GROUP BY folder
    ),
    homes AS (
        SELECT *, EXISTS (FROM deployments WHERE derived.folder_remoteness(folder, camera) IS NOT NULL) AS is_deployed
        FROM merits
    )
SELECT media_id, copy.path, better.folder, serial, listed_station, listed_camera
FROM stored.media
SEMI JOIN shared USING (media_id)
JOIN stored.cameras camera USING (camera_key)
JOIN homes present ON present.folder = camera.folder
JOIN copies copy USING (media_id)
JOIN homes better ON better.folder = copy.folder
WHERE kind <> 'measurements' AND listed_station IS NULL AND listed_camera IS NULL AND (
    better.is_deployed > present.is_deployed
    OR (better.is_deployed = present.is_deployed AND serial IS NULL AND better.merit > present.merit)
)
QUALIFY row_number() OVER (PARTITION BY media_id ORDER BY better.is_deployed DESC, better.merit DESC, copy.path) = 1
"""

_HAS_COPIES = "SELECT count(media_id) > (SELECT count(*) FROM stored.media) AS has_copies FROM stored.files"


def move_to_better_homes(store: Store) -> None:
    if not store.rows(_HAS_COPIES)[0]["has_copies"]:
        return
    with store.transaction() as transaction:
        homes = {row["media_id"]: row for row in store.rows(_BETTER_HOMES, {"card_folders": CARD_FOLDERS})}
        cameras = {key: keyed_camera(home) for key, home in homes.items()}
        ids = [row["sighting_id"] for rows in sightings_of(store, [*homes]).values() for row in rows]
        add_cameras(transaction, [*cameras.values()])
        media = {
            key: at_camera(row, cameras[key]) | {"path": homes[key]["path"]}
            for key, row in transaction.rows("media", homes).items()
        }
        sightings = transaction.rows("sightings", ids).values()
        transaction.upsert("media", media.values())
        transaction.upsert(
            "sightings", [row | {name: media[row["media_id"]][name] for name in ORIGIN} for row in sightings]
        )
