"""Pictures of sightings, and drawings of why two match. All come from the store, and none from a source file."""

from base64 import b64encode

import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.pictures import encode_crop
from wildprint.connectors.pictures.picture import RGB
from wildprint.pipeline.catalog.evidence import load_coats
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.ingest.work import Row
from wildprint.pipeline.prints import Levelled, draw
from wildprint.pipeline.stripecodes.heat_map import heat_map
from wildprint.pipeline.workshop import Workshop
from wildprint.schemas.errors import WildprintError

PATCHES_SHOWN = 60
PRINT_ZOOM = 2

_JPEG = b"\xff\xd8"


def picture(workshop: Workshop, sighting_id: str, *, boxed: bool) -> bytes | None:
    """A JPEG: the stored crop, the part of it that a person has `boxed`, or a print's shaded depth."""
    stored = _stored(workshop, sighting_id)
    if stored is not None and not stored.startswith(_JPEG):
        return encode_crop(draw(Levelled.from_bytes(stored), (), zoom=PRINT_ZOOM))
    return encode_crop(_coats(workshop, sighting_id)[0].image) if stored and boxed else stored


def patches(workshop: Workshop, query: str, reference: str) -> Row:
    """The strongest corresponding patches: x and y in each picture, then strength, all from 0 to 1."""
    found = workshop.pattern_matcher.correspondences(*_coats(workshop, query, reference))
    strongest = np.argsort(-found.strength)[:PATCHES_SHOWN]
    return {"patches": np.column_stack([found.query, found.reference, found.strength])[strongest].tolist()}


def stripes(workshop: Workshop, query: str, reference: str) -> Row:
    ours, theirs = _coats(workshop, query, reference)
    return {"pictures": list(map(_data_url, heat_map(ours, theirs)))}


def outlines(workshop: Workshop, query: str, reference: str) -> Row:
    """Each print with its outlines as lines and the other's as dots, and the measurements that both have."""
    keys = query, reference
    traces = {row["sighting_id"]: row for row in workshop.store.fetch("traces", keys).to_pylist()}
    if traces.keys() != set(keys):
        raise WildprintError("outlines compare two prints")
    ours, theirs = (dict(traces[key]["measurements"]) for key in keys)
    shared = [(name, value, theirs.get(name)) for name, value in ours.items()]
    drawn = [
        _overlaid(Levelled.from_bytes(stored), traces[key]["points"], traces[other]["points"])
        if (stored := _stored(workshop, key))
        else None
        for key, other in (keys, keys[::-1])
    ]
    return {"pictures": drawn, "measurements": [row for row in shared if np.isfinite(np.array(row[1:], float)).all()]}


def _overlaid(levelled: Levelled, own: list[Row], other: list[Row]) -> str:
    parts = dict.fromkeys(point["part"] for point in own)
    lines = [levelled.from_mm(_mm([point for point in own if point["part"] == part])) for part in parts]
    dots = (
        [levelled.from_mm(moved_onto(_mm(other), _mm(own)) if len(other) == len(own) else _mm(other))] if other else []
    )
    return _data_url(draw(levelled, lines, dots, PRINT_ZOOM))


def moved_onto(points: NDArray[np.float64], target: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turned and shifted to lie nearest their counterparts (both n x 2). Never scaled, since size is evidence."""
    ours, theirs = ((xy - xy.mean(axis=0)) @ [1, 1j] for xy in (points, target))
    turned = ours * np.exp(1j * np.angle(np.vdot(ours, theirs)))
    return np.asarray(np.column_stack([turned.real, turned.imag]) + target.mean(axis=0))


def _mm(points: list[Row]) -> NDArray[np.float64]:
    return np.array([(point["x_mm"], point["y_mm"]) for point in points])


def _stored(workshop: Workshop, sighting_id: str) -> bytes | None:
    return next(iter(workshop.store.fetch("crops", [sighting_id], ["image"])["image"].to_pylist()), None)


def _coats(workshop: Workshop, *sighting_ids: str) -> list[Coat]:
    coats = load_coats(workshop, sighting_ids)
    if missing := set(sighting_ids) - coats.keys():
        raise WildprintError(f"no sighting of a coat has the id {min(missing)}")
    return [coats[key] for key in sighting_ids]


def _data_url(rgb: RGB) -> str:
    return "data:image/jpeg;base64," + b64encode(encode_crop(rgb)).decode()
