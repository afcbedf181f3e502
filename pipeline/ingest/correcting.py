"""Gives stored files what is said of them now: by a corrected listing, a detector, or their own new metadata."""

from collections import defaultdict
from collections.abc import Sequence

from wildprint.connectors.store.store import Store
from wildprint.connectors.store.transaction import Transaction
from wildprint.pipeline.ingest.origin import keyed_camera
from wildprint.pipeline.ingest.work import Outcome, Row
from wildprint.pipeline.locate.screening import OTHER_SPECIES
from wildprint.schemas.tables import ORIGIN

_RANKING = ("call", "reference_id", "probability", "candidates", "catalog_version", "catalog_commit")

_SIGHTINGS_OF = """
SELECT media_id, sighting_id, v.sighting_id IS NOT NULL AS decided, individual IS NOT NULL AS confirmed
FROM stored.sightings LEFT JOIN derived.verdicts v USING (sighting_id) WHERE media_id IN (SELECT unnest(?))
"""


def sightings_of(store: Store, media_ids: Sequence[str]) -> dict[str, list[Row]]:
    """For each media, its sightings' ids and whether each is `decided` on and `confirmed`."""
    found = defaultdict(list)
    for row in store.rows(_SIGHTINGS_OF, [list(media_ids)]) if media_ids else ():
        found[row["media_id"]].append(row)
    return found


def correct(store: Store, transaction: Transaction, outcomes: Sequence[Outcome], added: Sequence[Row]) -> None:
    """Sightings that a person has decided on keep their ids and pictures. `added` are those of this transaction."""
    by_media = {str(outcome.media_id): outcome for outcome in outcomes}
    earlier, media = sightings_of(store, [*by_media]), transaction.rows("media", by_media)
    cameras = transaction.rows("cameras", {row["camera_key"] for row in media.values()})
    for row in added:
        earlier[row["media_id"]].append(row | {"decided": False, "confirmed": False})
    sightings = transaction.rows("sightings", [row["sighting_id"] for key in by_media for row in earlier[key]])
    rows: dict[str, list[Row]] = defaultdict(list)
    replaced, unsearched = [], []
    for key, outcome in by_media.items():
        camera, facts = _corrected_origin(outcome, cameras[media[key]["camera_key"]], media[key])
        origin = {name: facts[name] for name in ORIGIN}
        own = [row for row in earlier[key] if row["sighting_id"] in sightings]
        if outcome.task.row_id:
            (fresh,) = outcome.sightings
            # A reference has been ranked against itself.
            kept = [sightings[row["sighting_id"]] for row in own if row["confirmed"]]
            rows["sightings"].append(fresh.row | {name: row[name] for row in kept for name in _RANKING})
            rows["sightings"][-1]["accompanied"] = False
            rows["traces"] += filter(None, [fresh.trace])
        elif outcome.is_reread and not any(row["decided"] for row in own):
            replaced += [row["sighting_id"] for row in own]
            unsearched.append(key)
            facts |= {"sequence": None, "background": None, "waiting": False}
            for fresh in outcome.sightings:
                rows["sightings"].append(fresh.row | origin | {"accompanied": len(outcome.sightings) > 1})
                rows["crops"] += filter(None, [fresh.crop])
                rows["traces"] += filter(None, [fresh.trace])
        else:
            for row in own:
                stored = sightings[row["sighting_id"]]
                rows["sightings"].append(stored | origin | _relabelled(outcome, stored, row["decided"]))
        rows["media"].append(facts)
        rows["cameras"].append(camera)

    transaction.delete("thumbnails", unsearched)
    for table in ("sightings", "crops", "traces"):
        transaction.delete(table, replaced)
    add_cameras(transaction, rows.pop("cameras", []))
    for table, changed in rows.items():
        transaction.upsert(table, changed)


def add_cameras(transaction: Transaction, cameras: Sequence[Row]) -> None:
    by_key = {row["camera_key"]: row for row in cameras}
    lacking = by_key.keys() - transaction.rows("cameras", by_key).keys()
    transaction.append("cameras", [by_key[key] for key in sorted(lacking)])


def _corrected_origin(outcome: Outcome, camera: Row, media: Row) -> tuple[Row, Row]:
    """The stored camera and media, under what is now stated. A listing that omits a fact does not take it back."""
    assert outcome.media is not None and outcome.camera is not None
    file, fresh = outcome.task.file, outcome.media
    if outcome.task.row_id:
        return outcome.camera, fresh | {"run_id": media["run_id"]}
    stated = {"listed_station": file.station, "listed_camera": file.camera, "serial": outcome.camera["serial"]}
    camera = keyed_camera(camera | {name: value for name, value in stated.items() if value})
    names = [name for name in ("listed_side", "listed_species") if fresh.get(name)] + ["trail"] * bool(file.trail)
    if file.captured_at or not media["time_is_listed"]:
        names += ["camera_time", "utc_offset_s", "time_is_listed"]
    return camera, media | {name: fresh[name] for name in names} | {"camera_key": camera["camera_key"]}


def _relabelled(outcome: Outcome, sighting: Row, decided: bool) -> Row:
    """What is said of a whole file holds for its only animal."""
    assert outcome.media is not None
    side, species = outcome.media.get("listed_side"), outcome.media.get("listed_species")
    if sighting["accompanied"] or decided:
        return {}
    changes: Row = {}
    if side and side != sighting["listed_side"]:
        changes |= {"side": side, "listed_side": side, "catalog_version": None}
    if species and species != sighting["species"]:
        poor = None if sighting["unfit"] == OTHER_SPECIES else sighting["unfit"]
        unfit = OTHER_SPECIES if species in outcome.task.other_species else poor
        changes |= {"species": species, "unfit": unfit, "catalog_version": None}
    return changes
