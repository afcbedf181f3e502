"""The footprint in one RGB-D capture, or in one row of a measurement table."""

from wildprint.connectors.rgbd import read_capture
from wildprint.pipeline.ingest.work import Row, Sighting, Task
from wildprint.pipeline.prints import Levelled, PrintModel, level, trace
from wildprint.pipeline.workshop import Workshop
from wildprint.schemas.errors import UnusableForNow
from wildprint.schemas.records import CameraMetadata, Label


def print_sightings(workshop: Workshop, task: Task, data: bytes) -> tuple[CameraMetadata, str | None, list[Sighting]]:
    """With what the capture says of itself, and its trail."""
    label = task.file.labels[0] if task.file.labels else Label()
    row: Row = {"kind": "print", "species": label.species, "side": label.side, "listed_side": label.side}
    if task.measurements is not None:
        measured = {"measurements": task.measurements, "points": []}
        return (
            CameraMetadata(0, 0),
            task.file.trail,
            [Sighting(row | {"poor_trace": False}, None, measured, None, label.individual)],
        )

    capture = read_capture(task.file.path, data)
    metadata = CameraMetadata(capture.depth.shape[1], capture.depth.shape[0], capture.captured_at)
    trail = task.file.trail or capture.trail
    if not (task.file.captured_at or capture.captured_at):
        trail = task.file.undated_trail or trail
    row |= dict.fromkeys(("side", "listed_side"), label.side or capture.foot)
    model = workshop.print_model()
    levelled = level(capture, model)
    if levelled is None:
        return metadata, trail, []
    if model is None:
        raise UnusableForNow("the project has no footprint model yet; learn one with `wildprint train-prints`")
    sighting = traced(row, levelled, model)
    sighting.individual = label.individual
    return metadata, trail, [sighting]


def traced(row: Row, levelled: Levelled, model: PrintModel) -> Sighting:
    found = trace(levelled, model, row["side"])
    points = [
        {"part": outline.part, "point": point, "u": u, "v": v, "x_mm": x_mm, "y_mm": y_mm}
        for outline in found.outlines
        for point, ((u, v), (x_mm, y_mm)) in enumerate(zip(outline.uv.tolist(), outline.mm.tolist(), strict=True))
    ]
    return Sighting(
        row | found.box._asdict() | {"poor_trace": found.poor},
        crop={"image": levelled.to_bytes(), "version": model.version},
        trace={"measurements": found.measurements, "points": points},
    )
