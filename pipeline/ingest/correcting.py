"""Gives stored files what is said of them now: by a corrected listing, a detector, or their own new metadata."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from wildprint.connectors.store.store import Store
from wildprint.connectors.store.transaction import Transaction
from wildprint.pipeline.ingest.origin import at_camera, keyed_camera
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
    earlier = sightings_of(store, [str(outcome.media_id) for outcome in outcomes])
    turns: dict[int, dict[str, Outcome]] = defaultdict(dict)  # the copies of one file are heard in turn
    heard: Counter[str | None] = Counter()
    for outcome in outcomes:
        turns[heard[outcome.media_id]][str(outcome.media_id)] = outcome
        heard[outcome.media_id] += 1
    for by_media in turns.values():
        for row in added:
            if all(row["sighting_id"] != other["sighting_id"] for other in earlier[row["media_id"]]):
                earlier[row["media_id"]].append(row | {"decided": False, "confirmed": False})
        added = _correct(transaction, by_media, earlier)


def _correct(transaction: Transaction, by_media: dict[str, Outcome], earlier: dict[str, list[Row]]) -> list[Row]:
    """Returns the sightings that it wrote."""
    media = transaction.rows("media", by_media)
    cameras = transaction.rows("cameras", {row["camera_key"] for row in media.values()})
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
            kept = {name: sightings[row["sighting_id"]][name] for row in own if row["confirmed"] for name in _RANKING}
            rows["sightings"].append(fresh.row | kept | {"accompanied": False})
            rows["traces"] += filter(None, [fresh.trace])
        elif any(row["decided"] for row in own):
            rows["sightings"] += [sightings[row["sighting_id"]] | origin for row in own]
        elif outcome.is_reread:
            replaced += [row["sighting_id"] for row in own]
            unsearched.append(key)
            facts |= {"sequence": None, "background": None, "waiting": False}
            found = [one.row | origin | {"accompanied": len(outcome.sightings) > 1} for one in outcome.sightings]
            rows["sightings"] += _labelled(found, facts, keep_own=True)
            rows["crops"] += filter(None, (one.crop for one in outcome.sightings))
            rows["traces"] += filter(None, (one.trace for one in outcome.sightings))
        else:
            stored = [sightings[row["sighting_id"]] | origin for row in own]
            rows["sightings"] += _labelled(stored, outcome.media or {}, keep_own=False)
        rows["media"].append(facts)
        rows["cameras"].append(camera)

    transaction.delete("thumbnails", unsearched)
    for table in ("sightings", "crops", "traces"):
        transaction.delete(table, replaced)
    add_cameras(transaction, rows.pop("cameras", []))
    for table, changed in rows.items():
        transaction.upsert(table, changed)
    return rows["sightings"]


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
    names = [name for name, given in {"listed_side": fresh.get("listed_side"), "trail": file.trail}.items() if given]
    if fresh.get("listed_species"):
        names += ["listed_species", "listed_as_other"]
    if file.captured_at or not media["time_is_listed"]:
        names += ["camera_time", "utc_offset_s", "time_is_listed"]
    return camera, at_camera(media | {name: fresh[name] for name in names}, camera)


def _labelled(sightings: list[Row], media: Row, *, keep_own: bool) -> list[Row]:
    """What is said of a whole file holds for its animals where no frame shows two."""
    side, species = media.get("listed_side"), media.get("listed_species")
    if len({row.get("seconds") for row in sightings}) < len(sightings):
        return sightings
    for row in sightings:
        if side and side != row["listed_side"] and not (keep_own and row["listed_side"]):
            row |= {"side": side, "listed_side": side, "catalog_version": None}
        if species and species != row["species"] and not (keep_own and row["species"]):
            poor = None if row["unfit"] == OTHER_SPECIES else row["unfit"]
            unfit = OTHER_SPECIES if media["listed_as_other"] else poor
            row |= {"species": species, "unfit": unfit, "catalog_version": None}
    return sightings
