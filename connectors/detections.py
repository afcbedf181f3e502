"""Boxes from a user's own detector, as MegaDetector JSON 1.x."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from pydantic import FiniteFloat

from wildprint.connectors.documents import read_json
from wildprint.connectors.sources import kind_of
from wildprint.connectors.sources.listings import inside_picture
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import Box, Label, MediaFile

MAX_DETECTIONS_BYTES = 512 * 2**20
THRESHOLD = 0.2
DOUBTFUL_PERSON = 0.05  # blanking a bush costs less than keeping a face
_SURE_ANIMAL = 0.5
_SAME_OBJECT = 0.5  # intersection over union
_FRAMES_A_VIDEO = 8
_PEOPLE = ("person", "human")
_CATEGORIES = {"1": "animal", "2": "person", "3": "vehicle"}

_Parts = tuple[str, ...]


@dataclass(slots=True)
class _Detection:
    category: str | int
    conf: FiniteFloat
    bbox: tuple[float, float, float, float]
    frame_number: int | None = None


@dataclass(slots=True)
class _Image:
    file: str
    detections: list[_Detection] | None = None
    failure: str | None = None


@dataclass
class _Results:
    images: list[_Image]
    detection_categories: dict[str, str] = field(default_factory=dict)


class _Seen(NamedTuple):
    what: str
    confidence: float
    box: Box
    frame: int | None


def apply_detections(files: Iterable[MediaFile], json_path: str | Path) -> Iterator[MediaFile]:
    """The files with the detector's animals and people. One that it did not see, or failed on, stays as it is.

    Give it all of a run's files at once: which folder the detector's paths start from is decided on them all.
    """
    json_path = Path(json_path).absolute()
    results = read_json(json_path, _Results, "MegaDetector JSON", MAX_DETECTIONS_BYTES)
    categories = _CATEGORIES | {key: name.lower() for key, name in results.detection_categories.items()}
    files = list(files)
    image_of = _match(files, results.images, json_path) if files else {}
    for at, file in enumerate(files):
        image = image_of.get(file.path)
        if image and image.detections is not None and not image.failure:
            files[at] = _with_boxes(file, list(_seen(image, categories, json_path)))
    return iter(files)


def _parts(path: str) -> _Parts:
    # Letter case and the spelling of accents change on the way between Windows, macOS and Linux.
    written = unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
    return tuple(part for part in written.split("/") if part not in ("", "."))


def _shared_start(paths: list[_Parts]) -> _Parts:
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False)))


def _match(files: list[MediaFile], images: list[_Image], json_path: Path) -> dict[str, _Image]:
    """Each file's entry. Cards repeat their names, so entries are matched a whole folder tree at a time."""
    names = [_parts(image.file) for image in images]
    absolute = all(re.match(r"[/\\]|\w+:[/\\]", image.file) for image in images)
    old_root = _shared_start([name[:-1] for name in names]) if absolute else ()
    entries = {name[len(old_root) :]: image for name, image in zip(names, images, strict=True) if name}
    depths = set(map(len, entries))

    trees: dict[_Parts, dict[_Parts, str]] = defaultdict(dict)  # by root: the file that each entry would be
    for file in files:
        parts = _parts(file.path)
        for depth in depths:
            if depth <= len(parts) and parts[-depth:] in entries:
                trees[parts[:-depth]][parts[-depth:]] = file.path
    if not trees:
        example = f"it has {images[0].file!r}" if images else "it lists no images"
        raise WildprintError(f"{json_path} describes none of these files: {example}, and the first is {files[0].path}")

    beside = _parts(str(json_path.parent))

    def evidence(root: _Parts) -> tuple[bool, int]:
        return root == (old_root if absolute else beside), len(_shared_start([root[::-1], old_root[::-1]]))

    root_of: dict[_Parts, _Parts] = {}
    for root in sorted(trees, key=lambda root: (evidence(root), len(trees[root])), reverse=True):
        taken = next((entry for entry in trees[root] if entry in root_of), None)
        if taken is None:
            root_of |= dict.fromkeys(trees[root], root)
        elif evidence(root) == evidence(rival := root_of[taken]) and 2 * len(trees[root]) >= len(trees[rival]):
            raise WildprintError(
                f"{json_path}: {entries[taken].file!r} could be {trees[rival][taken]} or {trees[root][taken]}; "
                "move the JSON file into the folder that the detector was run on"
            )
    return {trees[root][entry]: entries[entry] for entry, root in root_of.items()}


def _seen(image: _Image, categories: dict[str, str], json_path: Path) -> Iterator[_Seen]:
    for found in image.detections or ():
        if found.conf < DOUBTFUL_PERSON or min(found.bbox[2:]) == 0:
            continue
        box = inside_picture(*found.bbox)
        if box is None:
            raise WildprintError(
                f"{json_path}: {image.file!r} has the bbox {list(found.bbox)}; it must run from 0 to 1"
            )
        yield _Seen(categories.get(str(found.category), "animal"), found.conf, box, found.frame_number)


def _with_boxes(file: MediaFile, seen: list[_Seen]) -> MediaFile:
    by_frame = defaultdict(list)
    for one in seen:
        by_frame[one.frame].append(one)
    animals, private = {}, []
    for frame, together in by_frame.items():
        animals[frame], hidden = _animals_and_private(together)
        private += hidden
    file = replace(file, private_boxes=tuple(dict.fromkeys([*file.private_boxes, *private])))

    if kind_of(file.path) != "video":
        labels = [Label(one.box) for found in animals.values() for one in found]
    elif animals.get(None):  # boxes with no frame to put them on
        return file
    else:
        labels = [Label(one.box, frame=frame) for frame in _best_frames(animals) for one in animals[frame]]
    if not file.labels:
        return replace(file, labels=tuple(labels), detected=True)
    # What a person wrote stands. A name with no box takes the detector's only where no frame has two animals.
    alone = labels and len({label.frame for label in labels}) == len(labels)
    if alone and len(file.labels) == 1 and file.labels[0].box is None:
        named = tuple(replace(file.labels[0], box=label.box, frame=label.frame) for label in labels)
        return replace(file, labels=named, detected=True)
    return file


def _animals_and_private(seen: list[_Seen]) -> tuple[list[_Seen], list[Box]]:
    animals = [one for one in seen if one.what not in (*_PEOPLE, "vehicle") and one.confidence >= THRESHOLD]
    sure = [animal.box for animal in animals if animal.confidence >= _SURE_ANIMAL]
    private = [
        one.box
        for one in seen
        if (one.what in (*_PEOPLE, "vehicle") and one.confidence >= THRESHOLD)
        or (one.what in _PEOPLE and not _is_among(one.box, sure))
    ]
    return [animal for animal in animals if not _is_among(animal.box, private)], private


def _is_among(box: Box, others: list[Box]) -> bool:
    for other in others:
        wide = max(0, min(box.x + box.w, other.x + other.w) - max(box.x, other.x))
        shared = wide * max(0, min(box.y + box.h, other.y + other.h) - max(box.y, other.y))
        if shared > _SAME_OBJECT * (box.w * box.h + other.w * other.h - shared):
            return True
    return False


def _best_frames(animals: dict[int | None, list[_Seen]]) -> list[int]:
    """From each eighth of the frames with animals, the one where the detector is surest."""
    frames = sorted(frame for frame, found in animals.items() if found and frame is not None)
    spans = defaultdict(list)
    for at, frame in enumerate(frames):
        spans[at * _FRAMES_A_VIDEO // len(frames)].append(frame)
    return [max(span, key=lambda frame: sum(one.confidence for one in animals[frame])) for span in spans.values()]
