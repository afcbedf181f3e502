"""The animals in one photo or video: where they are, and a crop of each."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wildprint.connectors.pictures import Frame, Picture, open_picture
from wildprint.connectors.pictures.picture import RGB
from wildprint.connectors.sources import kind_of, read_bytes
from wildprint.pipeline.boxes import within
from wildprint.pipeline.catalog.evidence import appraisal_columns, crop_row, from_npy, to_npy
from wildprint.pipeline.ingest.thumbnails import Thumbnail
from wildprint.pipeline.ingest.work import Job, Neighbour, Outcome, Row, Sighting, Task
from wildprint.pipeline.locate.finder import thumbnail
from wildprint.pipeline.locate.screening import OTHER_SPECIES
from wildprint.pipeline.workshop import Workshop
from wildprint.schemas.errors import UnusableFile, UnusableForNow
from wildprint.schemas.records import WHOLE_PICTURE, Box, CameraMetadata, Label, MediaFile

VIDEO_FRAMES = 8
BLANK_GREY = 128


class Located(NamedTuple):
    frame: int | None
    seconds: float
    box: Box
    label: Label
    private_boxes: tuple[Box, ...]


def has_boxes(job: Job, file: MediaFile) -> bool:
    """Whether its animals need no search."""
    return job.cropped or file.detected or any(label.box for label in file.labels)


def said_of_whole_file(file: MediaFile, metadata: CameraMetadata) -> Label:
    said = next((label for label in file.labels if label.box is None), Label())
    return replace(said, individual=said.individual or metadata.individual, species=said.species or metadata.species)


def coat_sightings(workshop: Workshop, job: Job, outcome: Outcome, picture: Picture) -> None:
    file = outcome.task.file
    said, boxed = said_of_whole_file(file, picture.metadata), [label for label in file.labels if label.box is not None]
    if job.enrolling and len({label.individual for label in file.labels if label.box is None} - {None}) > 1:
        raise UnusableForNow("several individuals are listed for it; give each one's box")

    if outcome.task.redo is None and has_boxes(job, file):
        labels = boxed if boxed or file.detected else [Label(WHOLE_PICTURE)]
        animals = _given(workshop, picture, labels, file.private_boxes, is_video=kind_of(file.path) == "video")
    else:
        animals = _searched(workshop, outcome, picture)

    # What is said of the whole file holds for an animal only where no frame shows two.
    if len({animal.frame for animal in animals}) == len(animals):
        animals = [animal._replace(label=_filled(animal.label, said)) for animal in animals]
    elif job.enrolling and outcome.task.redo is None and not any(label.individual for label in boxed):
        raise UnusableForNow("it shows several animals; list it with the box of the one to enrol, or use --cropped")
    outcome.sightings = [_sighting(workshop, outcome.task, picture, animal) for animal in animals]


def _filled(label: Label, said: Label) -> Label:
    return Label(label.box, label.individual or said.individual, label.side or said.side, label.species or said.species)


def _given(
    workshop: Workshop, picture: Picture, labels: list[Label], private: tuple[Box, ...], *, is_video: bool
) -> list[Located]:
    if not is_video or not labels:
        return [Located(None, 0.0, label.box, label, private) for label in labels if label.box]
    numbers = sorted({label.frame for label in labels if label.frame is not None})
    frames = picture.frames(
        workshop.pattern_matcher.crop_side, numbers[:: -(-len(numbers) // VIDEO_FRAMES)] if numbers else None
    )
    middle = frames[len(frames) // 2]
    return [
        Located(frame.index, frame.seconds, label.box, label, private)
        for frame in frames
        for label in labels
        if label.box and frame.index == (middle.index if label.frame is None else label.frame)
    ]


def _searched(workshop: Workshop, outcome: Outcome, picture: Picture) -> list[Located]:
    task, finder = outcome.task, workshop.finder
    assert outcome.media is not None
    if task.background is None:
        frames = picture.frames(finder.frame_side)
        small = [thumbnail(frame.rgb) for frame in frames]
        backgrounds = [small[:position] + small[position + 1 :] for position in range(len(frames))]
    else:
        own = Neighbour(task.file.path, task.file.size, task.file.modified_ns, outcome.media_id if task.redo else None)
        workshop.thumbnails.get(own, lambda: thumbnail(_first_frame(workshop, picture).rgb))
        frames = [_first_frame(workshop, picture)]
        outcome.thumbnail = to_npy(thumbnail(frames[0].rgb))
        others = [
            workshop.thumbnails.get(other, partial(_load_thumbnail, workshop, other)) for other in task.neighbours
        ]
        backgrounds = [[other for other in others if other is not None]]
    outcome.media["infrared"] = _is_grey(frames[0].rgb)
    animals = []
    for frame, background in zip(frames, backgrounds, strict=True):
        found = finder.find(frame.rgb, background)
        outcome.media["waiting"] = task.background is not None and not found.settled
        animals += [Located(frame.index, frame.seconds, one.box, Label(), found.private_boxes) for one in found.animals]
    return animals


def _is_grey(rgb: RGB) -> bool:
    return bool(np.median(np.ptp(rgb[::32, ::32], axis=2)) <= 2)


def _first_frame(workshop: Workshop, picture: Picture) -> Frame:
    return picture.frames(workshop.finder.frame_side)[0]


def _load_thumbnail(workshop: Workshop, frame: Neighbour) -> Thumbnail:
    if frame.media_id is not None:
        stored = workshop.store.fetch("thumbnails", [frame.media_id], ["pixels"])["pixels"].to_pylist()
        return from_npy(stored[0]) if stored else None
    try:
        with workshop.hands.holding(frame.path):
            return thumbnail(_first_frame(workshop, open_picture(read_bytes(frame.path), frame.path)).rgb)
    except (UnusableFile, OSError):
        return None


def _sighting(workshop: Workshop, task: Task, picture: Picture, animal: Located) -> Sighting:
    box, label = animal.box, animal.label
    image = picture.crop(animal.frame, box, workshop.pattern_matcher.crop_side)
    _blank(image, [part for private in animal.private_boxes if (part := within(private, box))])
    coat = workshop.appraiser.appraise(image)
    row: Row = {
        "kind": "coat",
        "seconds": animal.seconds,
        **{name: float(value) for name, value in box._asdict().items()},
        "species": label.species,
        "listed_side": label.side,
        "width": round(box.w * picture.metadata.width),
        "height": round(box.h * picture.metadata.height),
        "poor_trace": False,
        "unfit": OTHER_SPECIES if label.species in task.other_species else None,
    }
    row |= appraisal_columns(row, coat)
    return Sighting(row, crop_row(workshop, coat), coat=replace(coat, side=row["side"]), individual=label.individual)


def _blank(image: RGB, boxes: list[Box]) -> None:
    height, width = image.shape[:2]
    for x, y, w, h in boxes:
        image[int(y * height) : int((y + h) * height) + 1, int(x * width) : int((x + w) * width) + 1] = BLANK_GREY
