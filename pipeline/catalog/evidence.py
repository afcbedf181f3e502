"""What the store keeps of a sighting, so that review and re-ranking need no source file."""

import io
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.connectors.pictures import decode_crop, encode_crop
from wildprint.connectors.pictures.crops import cut
from wildprint.pipeline.boxes import within
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.ingest.work import Row
from wildprint.pipeline.locate.screening import OTHER_SPECIES, detail, unfit
from wildprint.pipeline.workshop import Workshop, in_parallel
from wildprint.schemas.records import Box

_CORRECTIONS = """
SELECT sighting_id, side, box FROM derived.verdicts SEMI JOIN wanted USING (sighting_id)
WHERE side IS NOT NULL OR box IS NOT NULL
"""


def to_npy(array: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def from_npy(data: bytes) -> NDArray[Any]:
    return np.asarray(np.load(io.BytesIO(data)))


def crop_row(workshop: Workshop, coat: Coat, image: bytes | None = None) -> Row:
    return {
        "image": image or encode_crop(coat.image),
        "mask": None if coat.mask is None else to_npy(coat.mask),
        "embedding": None if coat.embedding is None else coat.embedding.astype("<f2").tobytes(),
        "version": workshop.appraiser.version,
    }


def stored_embedding(data: bytes | None) -> NDArray[np.float32] | None:
    return None if data is None else np.frombuffer(data, "<f2").astype(np.float32)


def appraisal_columns(sighting: Row, coat: Coat) -> Row:
    its_detail = detail(coat.image)
    poor = unfit(its_detail, sighting["width"], sighting["height"])
    listed_as_other = sighting.get("unfit") == OTHER_SPECIES
    return {
        "side": sighting["listed_side"] or coat.side,
        "detail": its_detail,
        "unfit": OTHER_SPECIES if listed_as_other else poor,
    }


def corrections(workshop: Workshop, sighting_ids: Collection[str]) -> dict[str, Row]:
    """The sides and boxes that people have set on these sightings."""
    wanted = pa.table({"sighting_id": pa.array(list(sighting_ids), pa.string())})
    return {row["sighting_id"]: row for row in workshop.store.rows(_CORRECTIONS, wanted=wanted)}


def corrected_side(sighting: Row, correction: Row | None) -> str | None:
    side: str | None = (correction and correction["side"]) or sighting["side"]
    return None if side == "unknown" else side


def load_coats(workshop: Workshop, sighting_ids: Collection[str]) -> dict[str, Coat]:
    """Coat sightings as the present model sees them, with people's corrections. Each holds its picture in memory."""
    store, corrected = workshop.store, corrections(workshop, sighting_ids)
    columns = ["sighting_id", "kind", "side", "listed_side", *"xywh"]
    rows = {row["sighting_id"]: row for row in store.fetch("sightings", sighting_ids, columns).to_pylist()}
    crops = store.fetch("crops", [key for key, row in rows.items() if row["kind"] == "coat"]).to_pylist()

    def load(crop: Row) -> Coat:
        row, correction = rows[crop["sighting_id"]], corrected.get(crop["sighting_id"])
        image = decode_crop(crop["image"])
        part = correction and correction["box"] and within(Box(**correction["box"]), Box(*(row[at] for at in "xywh")))
        if part or crop["version"] != workshop.appraiser.version:
            coat = workshop.appraiser.appraise(cut(image, part, max(image.shape)) if part else image)
            row["side"] = row["listed_side"] or coat.side
        else:
            coat = Coat(image, crop["mask"] and from_npy(crop["mask"]), stored_embedding(crop["embedding"]))
        return replace(coat, side=corrected_side(row, correction))

    return {crop["sighting_id"]: coat for crop, coat in zip(crops, in_parallel(load, crops), strict=True)}
