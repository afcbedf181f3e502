"""Where and when a file was taken, from its listing first and its own metadata second."""

import re

from wildprint.connectors.sources import kind_of
from wildprint.pipeline.ingest.work import Row
from wildprint.schemas.keys import key_of
from wildprint.schemas.records import CameraMetadata, MediaFile

# The folders that cameras make on a card (DCIM/100RECNX, DCIM/101RECNX) say nothing about which camera it was.
CARD_FOLDERS = r"(?i:/DCIM(/[^/]+)?)$|/[1-9]\d\d[A-Z_][A-Z0-9_]{4}$"


def camera_row(file: MediaFile, metadata: CameraMetadata) -> Row:
    facts = {
        "listed_station": file.station or metadata.station,
        "listed_camera": file.camera or (None if metadata.serial else metadata.camera),
        "serial": metadata.serial,
        "folder": re.sub(CARD_FOLDERS, "", file.path.rpartition("/")[0]),
    }
    return keyed_camera(facts)


def keyed_camera(facts: Row) -> Row:
    facts = {name: facts[name] for name in ("listed_station", "listed_camera", "serial", "folder")}
    return {"camera_key": key_of(*facts.values()), **facts}


def media_row(file: MediaFile, metadata: CameraMetadata, camera: Row) -> Row:
    time = file.captured_at or metadata.camera_time
    offset = time.utcoffset() if time else None
    return {
        "path": file.path,
        "camera_key": camera["camera_key"],
        "trail": file.trail,
        "camera_time": time and time.replace(tzinfo=None),
        "utc_offset_s": None if offset is None else int(offset.total_seconds()),
        "time_is_listed": file.captured_at is not None,
        "kind": kind_of(file.path),
        "size": file.size,
        "width": metadata.width,
        "height": metadata.height,
        "make": metadata.make,
        "model": metadata.model,
        "burst_index": metadata.burst_index,
        "burst_length": metadata.burst_length,
    }


def sequence_key(camera: Row, media: Row) -> str:
    """Equal for the frames of one camera that have one size."""
    name = camera["listed_camera"] or camera["serial"] or camera["folder"]
    return key_of(camera["listed_station"], name, media["width"], media["height"])


def at_camera(media: Row, camera: Row) -> Row:
    """A stored media row, moved to another camera and among its frames."""
    return media | {"camera_key": camera["camera_key"], "sequence": media["sequence"] and sequence_key(camera, media)}
