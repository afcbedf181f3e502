"""What flows through the pipeline: tasks in, outcomes out."""

import getpass
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from wildprint.schemas.records import MediaFile

if TYPE_CHECKING:
    from wildprint.pipeline.coats.coat import Coat

Row = dict[str, Any]


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"


def this_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


@dataclass(frozen=True)
class Job:
    """What all of a run's files have in common."""

    project: str  # its folder, which every worker sees at this path
    cropped: bool = False
    enrolling: bool = False
    run_id: str = field(default_factory=new_run_id)
    by: str = field(default_factory=this_user)


class Neighbour(NamedTuple):
    """A frame that shows another's background."""

    path: str
    size: int
    modified_ns: int
    media_id: str | None  # where it is stored already


@dataclass(frozen=True, slots=True)
class Task:
    file: MediaFile
    neighbours: tuple[Neighbour, ...] = ()
    background: str | None = None  # a digest of the neighbours
    redo: Row | None = None  # the stored media row, where it is taken up again with another background
    measurements: dict[str, float] | None = None  # where the "file" is one row of a measurement table
    row_id: str | None = None  # the media id of such a row
    earlier: str | None = None  # the media that this path held when it was last read
    corrects: bool = False  # something else is said of the file than was then
    other_species: frozenset[str] = frozenset()  # those of its labels' species that are surely not the project's


@dataclass(slots=True)
class Sighting:
    row: Row
    crop: Row | None = None
    trace: Row | None = None
    coat: "Coat | None" = None  # until it is ranked
    individual: str | None = None  # when enrolling


@dataclass(slots=True)
class Outcome:
    """Everything that one task adds to the store. A failure is an outcome too."""

    task: Task
    media_id: str | None = None
    reason: str | None = None  # why the file is rejected
    settled: bool = True  # false where the same file may do better next time
    camera: Row | None = None
    media: Row | None = None  # None for a reject, and for content that is stored already
    thumbnail: bytes | None = None
    sightings: list[Sighting] = field(default_factory=list)
    alias: str | None = None  # the file's content, where that is its stored picture under other metadata
    is_reread: bool = False  # the sightings take the place of the stored ones

    @property
    def is_correction(self) -> bool:
        task = self.task
        return self.media is not None and self.media_id == task.earlier and (task.corrects or self.alias is not None)
