"""Chooses each whole frame's background frames by a fixed rule, so that batching never changes a result.

A camera's frames are put in order of time and name. A frame's neighbours are the ten before it; the first ten
frames use the camera's first eleven. A stored frame whose neighbours have changed is taken up again.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from wildprint.connectors.pictures import read_metadata
from wildprint.connectors.sources import kind_of
from wildprint.pipeline.ingest.coat_sightings import has_boxes
from wildprint.pipeline.ingest.origin import camera_row, media_row, sequence_key
from wildprint.pipeline.ingest.work import Job, Neighbour, Row, Task
from wildprint.pipeline.workshop import Workshop, in_parallel
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.keys import key_of
from wildprint.schemas.records import Label, MediaFile

NEIGHBOURS = 10

_FRAMES = pa.schema(
    {"sequence": pa.string(), "camera_time": pa.timestamp("us"), "path": pa.string(), "size": pa.int64()}
)

# The stored frames near enough to a listed one to be its neighbour, to have it as one, or to be such a frame's.
_NEARBY = f"""
SELECT * EXCLUDE (is_listed) FROM (
    SELECT media_id, sequence, camera_time, path, size, background, false AS is_listed
    FROM stored.media WHERE sequence IN (SELECT sequence FROM listed)
    UNION ALL BY NAME
    SELECT *, true AS is_listed FROM listed
)
WINDOW ordered AS (
    PARTITION BY sequence ORDER BY camera_time NULLS LAST, parse_filename(path, false, 'forward_slash'), size
)
QUALIFY NOT is_listed
    AND bool_or(is_listed) OVER (ordered ROWS BETWEEN {NEIGHBOURS + 1} PRECEDING AND {2 * NEIGHBOURS + 1} FOLLOWING)
"""


def needs_background(workshop: Workshop, job: Job, task: Task) -> bool:
    file = task.file
    located = has_boxes(job, file) or workshop.settings.detector
    return not (located or file.problem or task.measurements) and kind_of(file.path) == "photo"


def plan(workshop: Workshop, job: Job, tasks: Sequence[Task]) -> list[Task]:
    """The tasks with their neighbours, in the order to do them, after the stored frames that they unsettle."""
    frames = _frames(workshop, job, tasks)
    placed = {frame["path"] for frame in frames}
    return [*_arranged(workshop, frames, frames), *(task for task in tasks if task.file.path not in placed)]


def unsettled_by(workshop: Workshop, job: Job, failed: Sequence[Task]) -> list[Task]:
    """The stored frames that counted on one of these as a neighbour, which then turned out to add no frame."""
    return _arranged(workshop, _frames(workshop, job, failed), [])


def _frames(workshop: Workshop, job: Job, tasks: Sequence[Task]) -> list[Row]:
    def read(task: Task) -> Row | None:
        try:
            with workshop.hands.holding(task.file.path):
                metadata = read_metadata(task.file.path, workshop.settings.name_pattern)
        except (UnusableFile, OSError):
            return None  # examining it gives the reason
        camera = camera_row(task.file, metadata)
        media = media_row(task.file, metadata, camera)
        return {**media, "sequence": sequence_key(camera, media), "task": task}

    return list(filter(None, in_parallel(read, [task for task in tasks if needs_background(workshop, job, task)])))


def _place(frame: Row) -> tuple[datetime, str, int]:
    return frame["camera_time"] or datetime.max, frame["path"].rpartition("/")[2], frame["size"]


def _arranged(workshop: Workshop, around: list[Row], new: list[Row]) -> list[Task]:
    if not around:
        return []
    stored = workshop.store.rows(_NEARBY, listed=pa.Table.from_pylist(around, _FRAMES))
    anchors = {(frame["sequence"], _place(frame)) for frame in around}
    redone, planned = [], []
    everything = sorted([*stored, *new], key=lambda frame: (frame["sequence"], _place(frame)))
    for sequence, members in groupby(everything, itemgetter("sequence")):
        # A card that was copied twice counts once.
        copies = [list(same) for _, same in groupby(members, _place)]
        places = [_place(same[0]) for same in copies]
        neighbours = [_neighbour(same[0]) for same in copies]
        reach = _reach(places, sorted(place for key, place in anchors if key == sequence))
        for position in reach:
            start = max(0, position - NEIGHBOURS)
            chosen = [other for other in range(start, min(start + NEIGHBOURS + 1, len(copies))) if other != position]
            digest = key_of([places[other] for other in chosen])
            background = tuple(neighbours[other] for other in chosen)
            for frame in copies[position]:
                if "task" in frame:
                    planned.append(replace(frame["task"], neighbours=background, background=digest))
                elif frame["background"] != digest:
                    redone.append((frame["media_id"], background, digest))
    rows = workshop.store.fetch("media", [media_id for media_id, _, _ in redone]).to_pylist()
    media = {row["media_id"]: row for row in rows}
    # Stored frames go first: were the run killed between the two, the new files would be planned the same way again.
    return [_again(media[key], background, digest) for key, background, digest in redone] + planned


def _again(media: Row, neighbours: tuple[Neighbour, ...], digest: str) -> Task:
    said = Label(side=media["listed_side"], species=media["listed_species"])
    file = MediaFile(media["path"], media["size"], 0, labels=(said,))
    others = frozenset([media["listed_species"]] if media["listed_as_other"] else [])
    return Task(file, neighbours, digest, redo=media, other_species=others)


def _reach(places: list[tuple[datetime, str, int]], anchors: list[tuple[datetime, str, int]]) -> list[int]:
    """The positions of the frames that have, or would have had, an anchor as a neighbour or are one."""
    positions: set[int] = set()
    for anchor in anchors:
        at = bisect_left(places, anchor)
        positions.update(range(0 if at <= NEIGHBOURS else at, min(at + NEIGHBOURS + 1, len(places))))
    return sorted(positions)


def _neighbour(frame: Row) -> Neighbour:
    modified_ns = frame["task"].file.modified_ns if "task" in frame else 0
    return Neighbour(frame["path"], frame["size"], modified_ns, frame.get("media_id"))
