"""The labelled coats of a source, ready for any matcher."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.pictures import decode_crop, encode_crop, open_picture
from wildprint.connectors.sources import kind_of, read_bytes
from wildprint.pipeline.coats.coat import Coat
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import Box, Label, MediaFile

# Far longer than a project's gap between encounters: what must not be shared is the light, the place and the pose.
ENCOUNTER_GAP = timedelta(minutes=30)
MOST_OF_ONE_FLANK = 20  # where a source has too many pictures
_FRAME_SIDE = 512

Listed = tuple[MediaFile, Label]
Flank = tuple[str | None, str | None]


@dataclass(frozen=True, slots=True)
class Sample:
    path: str
    individual: str
    side: str | None  # as labelled
    time: datetime | None
    crop: bytes  # JPEG, as a project keeps it
    appraisal: Coat  # without its picture

    def coat(self) -> Coat:
        return replace(self.appraisal, image=decode_crop(self.crop))


def labelled(files: Iterable[MediaFile], most: int, random: np.random.Generator) -> tuple[list[Listed], int]:
    """The named animals in these files, and how many there are. Past `most`, those of flanks drawn at random."""
    flanks: dict[Flank, list[Listed]] = {}
    for file in files:
        for label in file.labels:
            if label.individual is not None and kind_of(file.path) != "depth":
                flanks.setdefault((label.individual, label.side), []).append((file, label))
    groups, total = list(flanks.values()), sum(map(len, flanks.values()))
    if total > most:
        each = min(MOST_OF_ONE_FLANK, max(most // 8, 2))
        shuffled = [groups[group] for group in random.permutation(len(groups))]
        groups = [[group[row] for row in random.permutation(len(group))[:each]] for group in shuffled]
    return [listed for group in groups for listed in group][:most], total


def load(
    listed: Listed,
    find: Callable[[NDArray[np.uint8]], Box],
    appraise: Callable[[NDArray[np.uint8]], Coat],
    crop_side: int,
) -> Sample | str:
    """The sample, or why its file cannot be used. `find` gives the animal's box where the label has none."""
    file, label = listed
    if file.problem:
        return file.problem
    if label.box is None and len({other.individual for other in file.labels} - {None}) > 1:
        return f"several individuals are listed for it, and {label.individual} has no box"
    try:
        picture = open_picture(read_bytes(file.path), file.path)
        frames = picture.frames(_FRAME_SIDE, None if label.frame is None else [label.frame])
        if not frames:
            return f"the video has no frame {label.frame}"
        frame = frames[len(frames) // 2]
        coat = appraise(picture.crop(frame.index, label.box or find(frame.rgb), crop_side))
    except (UnusableFile, OSError) as error:
        return str(error)
    time = file.captured_at or picture.metadata.camera_time
    appraisal = replace(coat, image=np.empty((0, 0, 3), np.uint8), side=label.side or coat.side)
    local_time = time.replace(tzinfo=None) if time else None
    return Sample(file.path, str(label.individual), label.side, local_time, encode_crop(coat.image), appraisal)


def usable(listed: Sequence[Listed], loaded: Iterable[Sample | str]) -> tuple[list[Sample], list[tuple[str, str]]]:
    """The samples, and the path and reason of each reject. Copies are rejected: each would find itself."""
    samples: dict[bytes, Sample] = {}
    rejects = []
    for (file, _), sample in zip(listed, loaded, strict=True):
        if isinstance(sample, str):
            rejects.append((file.path, sample))
        elif (first := samples.setdefault(hashlib.sha256(sample.crop).digest(), sample)) is not sample:
            rejects.append(
                (file.path, f"labelled {sample.individual}, and a copy of {first.path} ({first.individual})")
            )
    return list(samples.values()), rejects


def encounters(samples: Sequence[Sample]) -> NDArray[np.intp]:
    """A number for each sample, shared by an individual's pictures with no gap over ENCOUNTER_GAP between them."""
    numbers = np.arange(len(samples))
    timed = sorted((sample.individual, sample.time, row) for row, sample in enumerate(samples) if sample.time)
    for (name, time, row), (next_name, next_time, next_row) in pairwise(timed):
        if name == next_name and next_time - time <= ENCOUNTER_GAP:
            numbers[next_row] = numbers[row]
    return numbers
