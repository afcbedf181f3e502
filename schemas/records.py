"""What the connectors hand to the pipeline."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from wildprint.schemas.keys import key_of
from wildprint.schemas.trails import trail_name

Profile = Literal["accurate", "fast"]
View = Literal["side", "top"]


class Box(NamedTuple):
    """Left, top, width and height in the upright picture, from 0 to 1."""

    x: float
    y: float
    w: float
    h: float


WHOLE_PICTURE = Box(0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Label:
    """What a listing, a folder's name or a detector says about one animal in a file."""

    box: Box | None = None
    individual: str | None = None
    side: str | None = None  # a flank (left, right) or a foot (left-hind)
    species: str | None = None
    frame: int | None = None  # of a video


@dataclass(frozen=True, slots=True)
class MediaFile:
    """A file as a source lists it, before it is read."""

    path: str  # absolute, or a URL
    size: int
    modified_ns: int
    camera: str | None = None
    station: str | None = None
    trail: str | None = None
    undated_trail: str | None = None  # what the trail is stored as, should the file have no time
    captured_at: datetime | None = None  # naive where the source states no zone
    labels: tuple[Label, ...] = ()
    detected: bool = False  # a detector has seen it: its labels are all its animals, be there none
    private_boxes: tuple[Box, ...] = ()  # people and vehicles, blanked before anything is kept
    problem: str | None = None  # why it cannot be used, where the source already knows

    @property
    def said(self) -> str | None:
        """A digest of what its source says of it, other than its animals' names; None where that is nothing."""
        labels = [(one.box, one.side, one.species, one.frame) for one in self.labels]
        trail = trail_name(self.undated_trail) if self.undated_trail else self.trail
        facts = self.camera, self.station, trail, self.captured_at, self.detected, self.private_boxes
        if not (any(facts) or any(map(any, labels))):
            return None
        return f"{'detected' if self.detected else 'listed'} {key_of(facts, labels)}"


@dataclass(frozen=True, slots=True)
class CameraMetadata:
    """What a picture or video says about itself."""

    width: int  # upright, in pixels
    height: int
    camera_time: datetime | None = None  # naive where the file states no zone
    make: str | None = None
    model: str | None = None
    serial: str | None = None
    burst_index: int | None = None
    burst_length: int | None = None
    station: str | None = None  # from camtrapR's file names
    camera: str | None = None
    individual: str | None = None  # from XMP identity tags
    species: str | None = None


@dataclass(frozen=True, slots=True)
class Deployment:
    """One camera's stay at one station."""

    camera: str  # a serial number, a listing's camera, or a folder's name
    station: str
    latitude: float | None = None
    longitude: float | None = None
    started_at: datetime | None = None  # true local time, naive
    ended_at: datetime | None = None
    timezone: str | None = None  # of the camera's clock: an IANA name, or a fixed offset such as GMT+05:30
    clock_offset_s: int = 0  # added to the camera's time to get true time
    easting: float | None = None  # projected, in metres
    northing: float | None = None
