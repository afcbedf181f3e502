"""Extracts stored sightings again after a change of model, keeping their ids."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import TypeVar

from wildprint.connectors.pictures import decode_crop
from wildprint.connectors.sources import read_bytes
from wildprint.pipeline.catalog.evidence import appraisal_columns, corrected_side, corrections, crop_row
from wildprint.pipeline.ingest.work import Row, Sighting
from wildprint.pipeline.workshop import Workshop, in_parallel
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.keys import content_key

SIGHTINGS_PER_COMMIT = 256

Item = TypeVar("Item")


def in_chunks(items: Sequence[Item], size: int = SIGHTINGS_PER_COMMIT) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def model_version(workshop: Workshop, kind: str) -> str | None:
    if kind == "coat":
        return str(workshop.appraiser.version)
    model = workshop.print_model()
    return model.version if model else None


def outdated(workshop: Workshop, kind: str, sighting_ids: Collection[str]) -> list[str]:
    crops = workshop.store.fetch("crops", sighting_ids, ["sighting_id", "version"]).to_pylist()
    present = model_version(workshop, kind) if crops else None
    return [crop["sighting_id"] for crop in crops if crop["version"] != present]


def extract_again(workshop: Workshop, sighting_ids: Collection[str]) -> int:
    """One commit. Returns how many sightings changed; those have to be ranked again."""
    store, corrected = workshop.store, corrections(workshop, sighting_ids)
    rows = {row["sighting_id"]: row for row in store.fetch("sightings", sighting_ids).to_pylist()}
    crops = store.fetch("crops", rows).to_pylist()
    changed = list(filter(None, in_parallel(partial(_extract, workshop, rows, corrected), crops)))
    with store.transaction() as transaction:
        changed = [one for one in changed if store.has("sightings", one.row["sighting_id"])]
        transaction.upsert("sightings", [one.row | {"catalog_version": None} for one in changed])
        transaction.upsert("crops", [one.crop | _key(one) for one in changed if one.crop])
        transaction.upsert("traces", [one.trace | _key(one) for one in changed if one.trace])
    return len(changed)


def _key(sighting: Sighting) -> Row:
    return {"sighting_id": sighting.row["sighting_id"]}


def _extract(workshop: Workshop, rows: dict[str, Row], corrected: dict[str, Row], crop: Row) -> Sighting | None:
    row = rows[crop["sighting_id"]]
    if row["kind"] == "coat":
        coat = workshop.appraiser.appraise(decode_crop(crop["image"]))
        return Sighting(row | appraisal_columns(row, coat), crop_row(workshop, coat, crop["image"]))

    from wildprint.connectors.rgbd import read_capture
    from wildprint.pipeline.ingest.print_sightings import traced
    from wildprint.pipeline.prints import Levelled, level

    model = workshop.print_model()
    # Levelling the source again, where it is still there, takes in a corrected calibration.
    try:
        data = read_bytes(row["path"])
        levelled = level(read_capture(row["path"], data), model) if content_key(data) == row["media_id"] else None
    except (UnusableFile, OSError):
        levelled = None
    if model is None or (crop["version"] == model.version and (not levelled or levelled.to_bytes() == crop["image"])):
        return None
    side = corrected_side(row, corrected.get(row["sighting_id"]))
    sighting = traced(row | {"side": side}, levelled or Levelled.from_bytes(crop["image"]), model)
    sighting.row["side"] = row["side"]
    return sighting
