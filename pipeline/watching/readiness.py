"""Decides whether a file that has arrived is all there, with the files that belong to it."""

from typing import NamedTuple

from wildprint.connectors.feeds.uploads import Upload, upload_state
from wildprint.connectors.rgbd.calibration import read_rig
from wildprint.connectors.sources import kind_of, s3
from wildprint.connectors.sources.access import look_up
from wildprint.connectors.sources.names import COLOR_SUFFIXES, capture_stem
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import MediaFile


class Look(NamedTuple):
    """A file as it is now."""

    file: MediaFile
    color: MediaFile | None
    ready: bool  # where it is not, only staying unchanged for long makes it so


def look_at(file: MediaFile, *, closed: bool, earlier: Look | None = None) -> Look:
    """`closed` says that the writer of `file`, as it was listed, had let go. Raises OSError where S3 is down."""
    now = file if s3.is_url(file.path) and not file.problem else look_up(file.path)
    if now.problem:
        return Look(file if file.problem else now, None, False)
    closed = closed and (file.problem is not None or (now.size, now.modified_ns) == (file.size, file.modified_ns))
    if kind_of(file.path) != "depth":
        # Reading a growing video at every look would take time in the square of its size.
        if earlier and not closed and (earlier.file == now or kind_of(file.path) == "video"):
            return Look(now, None, earlier.ready and earlier.file == now)
        return Look(now, None, _is_whole(now, closed))
    color = color_of(file.path)
    # Bytes after a colour picture's end change nothing, since a capture is known by its depth file.
    ready = color is not None and _is_whole(now, closed) and _is_whole(color, True) and _has_calibration(file.path)
    return Look(now, color, ready)


def color_of(depth_path: str) -> MediaFile | None:
    colors = (look_up(capture_stem(depth_path) + suffix) for suffix in COLOR_SUFFIXES)
    return next((found for found in colors if not found.problem), None)


def is_stalled_video(file: MediaFile) -> bool:
    """Unlike a picture, a video that lacks its last part may well play."""
    return kind_of(file.path) == "video" and not file.problem and upload_state(file.path) is Upload.UNFINISHED


def _is_whole(file: MediaFile, closed: bool) -> bool:
    if s3.is_url(file.path):  # an object appears all at once
        return True
    state = upload_state(file.path)
    return state is Upload.ENDED or (state is Upload.PLAUSIBLE and closed)


def _has_calibration(path: str) -> bool:
    try:
        read_rig(path.rpartition("/")[0])
    except UnusableFile:
        return False
    return True
