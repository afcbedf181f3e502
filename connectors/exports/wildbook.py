"""Sheets and photos for Wildbook's bulk import (https://wildbook.docs.wildme.org)."""

import re
from itertools import count

from wildprint.connectors.exports.codes import recode, survives_guessing
from wildprint.connectors.exports.draft import Draft
from wildprint.connectors.exports.flanks import possible_doubles
from wildprint.connectors.exports.places import register_shared_places
from wildprint.schemas.errors import WildprintError

ROWS_PER_SHEET = 200  # what Wildbook asks for; it takes no more than 1,000
PHOTOS_PER_ENCOUNTER = 10

# The largest of each flank in turn.
_PHOTOS = """
CREATE TEMP TABLE photos AS
SELECT encounter_id, sighting_id, deployment_id, row_number() OVER (
    PARTITION BY encounter_id ORDER BY of_its_flank, sighting_id
) AS position
FROM (
    SELECT *, row_number() OVER (PARTITION BY encounter_id, side ORDER BY pixels DESC, sighting_id) AS of_its_flank
    FROM seen SEMI JOIN kept USING (encounter_id)
)
QUALIFY position <= ?
"""

_ENCOUNTERS = """
SELECT
    list(sighting_id || '.jpg' ORDER BY position) AS files,
    ? AS "Encounter.genus",
    ? AS "Encounter.specificEpithet",
    year(local_start) AS "Encounter.year",
    month(local_start) AS "Encounter.month",
    day(local_start) AS "Encounter.day",
    hour(local_start) AS "Encounter.hour",
    minute(local_start) AS "Encounter.minutes",
    station_code AS "Encounter.verbatimLocality",
    arg_min(latitude, position) AS "Encounter.decimalLatitude",
    arg_min(longitude, position) AS "Encounter.decimalLongitude",
    individual_code AS "MarkedIndividual.individualID",
    if(status = 'confirmed', 'approved', 'unapproved') AS "Encounter.state",
    encounter_id AS "Encounter.otherCatalogNumbers"
FROM kept JOIN photos USING (encounter_id) LEFT JOIN places USING (deployment_id)
JOIN individual_codes USING (individual) JOIN station_codes USING (station)
GROUP BY encounter_id, local_start, station_code, individual_code, status
ORDER BY local_start, encounter_id
"""


def write(draft: Draft) -> None:
    taxon = _genus_and_epithet(draft)
    draft.drop("trails of footprints", "kind = 'print'")
    draft.drop_unplaced()
    draft.drop_unnamed()
    if not draft.count("kept"):
        raise draft.refuse("no encounter has an identity, a date and a station, so there is nothing to import")
    register_shared_places(draft)
    recode(draft, individual=survives_guessing, station=survives_guessing)
    if doubles := possible_doubles(draft):
        draft.note(f"Individuals that may be the unlinked flank of another, so do not count them: {len(doubles):,}.")
    draft.rows(_PHOTOS, PHOTOS_PER_ENCOUNTER)

    # The project's crops are bare pixels: no GPS tag, no camera's info strip, and no person.
    (draft.folder / "photos").mkdir()
    crops = draft.connection.sql("SELECT sighting_id, image FROM stored.crops SEMI JOIN photos USING (sighting_id)")
    for sighting_id, image in crops.iter_rows():
        (draft.folder / "photos" / f"{sighting_id}.jpg").write_bytes(image)

    encounters = draft.connection.sql(_ENCOUNTERS, params=taxon).to_arrow_table()
    for number, start in zip(count(1), range(0, len(encounters), ROWS_PER_SHEET)):
        rows = [
            {f"Encounter.mediaAsset{position}": file for position, file in enumerate(row.pop("files"))} | row
            for row in encounters.slice(start, ROWS_PER_SHEET).to_pylist()
        ]
        # A column with no data makes the import fail.
        header = [name for name in max(rows, key=len) if any(row.get(name) is not None for row in rows)]
        draft.write_table(f"encounters-{number}.csv", header, (map(row.get, header) for row in rows))
    draft.wrote(len(encounters), "encounters")
    draft.wrote(draft.count("photos"), "photos")


def _genus_and_epithet(draft: Draft) -> list[str]:
    listed = draft.rows("SELECT DISTINCT species FROM kept WHERE individual IS NOT NULL")
    species = draft.settings.species or (listed[0][0] if len(listed) == 1 else None)
    if not (words := re.fullmatch(r"([A-Za-z]+)[ _]+([A-Za-z]+(?:[ -][A-Za-z]+)?)", species or "")):
        raise WildprintError(
            'Wildbook needs the scientific name; set it as in `wildprint init PROJECT --species "Panthera tigris"`'
        )
    return [words[1].capitalize(), words[2].lower()]
