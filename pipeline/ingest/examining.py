"""Reads one task's file and finds its sightings. Whatever goes wrong with the file becomes its outcome."""

import logging

from wildprint.connectors.pictures import Picture, open_picture
from wildprint.connectors.sources import kind_of, read_bytes
from wildprint.connectors.store.log import Snapshot
from wildprint.connectors.store.parts import Parts
from wildprint.pipeline.ingest.coat_sightings import coat_sightings, has_boxes, said_of_whole_file
from wildprint.pipeline.ingest.origin import camera_row, media_row, sequence_key
from wildprint.pipeline.ingest.work import Job, Outcome, Row, Sighting, Task
from wildprint.pipeline.workshop import Workshop, in_parallel, workshop_for
from wildprint.schemas.errors import UnusableFile, UnusableForNow, WildprintError
from wildprint.schemas.keys import content_key, key_of
from wildprint.schemas.records import CameraMetadata
from wildprint.schemas.tables import ORIGIN

logger = logging.getLogger(__name__)


def examine_batch(job: Job, tasks: list[Task]) -> list[Outcome]:
    workshop = workshop_for(job.project)
    head = workshop.store.log.head()  # once will do, since the commit looks again

    def examine_in_hand(task: Task) -> Outcome:
        with workshop.hands.holding(task.file.path):
            return examine(workshop, job, task, head)

    return in_parallel(examine_in_hand, tasks)


def examine(workshop: Workshop, job: Job, task: Task, head: Snapshot) -> Outcome:
    if task.file.problem:
        return Outcome(task, reason=task.file.problem, settled=False)
    try:
        return _examine(workshop, job, task, head)
    except UnusableFile as error:
        # What a capture lacks is often in the calibration file beside it.
        settled = not isinstance(error, UnusableForNow) and kind_of(task.file.path) != "depth"
        return Outcome(task, reason=str(error), settled=settled)
    except OSError as error:
        return Outcome(task, reason=f"cannot be read: {error.strerror or error}", settled=False)
    except WildprintError:
        raise
    except Exception as error:  # one odd file must not end a night's run
        logger.debug("could not process %s", task.file.path, exc_info=True)
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return Outcome(task, reason=f"could not be processed ({cause})", settled=False)


def _examine(workshop: Workshop, job: Job, task: Task, head: Snapshot) -> Outcome:
    file, parts = task.file, workshop.store.parts
    data = b"" if task.row_id else read_bytes(file.path)
    outcome = Outcome(task, task.row_id or _media_id(parts, head, content_key(data)))
    corrects = task.corrects and outcome.media_id == task.earlier
    if task.redo is not None:
        if outcome.media_id != task.redo["media_id"]:
            raise UnusableFile("it has changed since it was first read")
    elif not (job.enrolling or corrects) and parts.locate(head, "media", [str(outcome.media_id)]):
        return outcome

    if not task.row_id and kind_of(file.path) != "depth":
        _examine_picture(workshop, job, outcome, open_picture(data, file.path, workshop.settings.name_pattern))
    else:
        from wildprint.pipeline.ingest.print_sightings import print_sightings

        metadata, trail, outcome.sightings = print_sightings(workshop, task, data)
        _describe_media(job, outcome, metadata)["trail"] = trail
        outcome.is_reread = not job.enrolling
    if job.enrolling and task.redo is None:
        _check_enrolment(outcome.sightings)
    _stamp(job, outcome)
    return outcome


def _media_id(parts: Parts, head: Snapshot, content: str) -> str:
    if not parts.locate(head, "aliases", [content]):
        return content
    return str(parts.fetch(head, "aliases", [content], None)["media_id"][0].as_py())


def _examine_picture(workshop: Workshop, job: Job, outcome: Outcome, picture: Picture) -> None:
    task = outcome.task
    # Cards reuse their file names, so a path holds the same picture only if it has the same pixels.
    if picture.pixels_key and task.earlier and task.earlier != outcome.media_id:
        before = workshop.store.fetch("media", [task.earlier], ["pixels_key"])["pixels_key"].to_pylist()
        if before == [picture.pixels_key]:
            outcome.alias, outcome.media_id = outcome.media_id, task.earlier
    said = said_of_whole_file(task.file, picture.metadata)
    media = _describe_media(job, outcome, picture.metadata)
    media |= {"pixels_key": picture.pixels_key, "listed_side": said.side, "listed_species": said.species}
    media["listed_as_other"] = said.species in task.other_species
    outcome.is_reread = task.corrects and has_boxes(job, task.file) and not job.enrolling
    if job.enrolling or outcome.is_reread or not outcome.is_correction:
        coat_sightings(workshop, job, outcome, picture)


def _describe_media(job: Job, outcome: Outcome, metadata: CameraMetadata) -> Row:
    task = outcome.task
    if task.redo is not None:
        outcome.media = {**task.redo}
    else:
        outcome.camera = camera_row(task.file, metadata)
        outcome.media = {"media_id": outcome.media_id, **media_row(task.file, metadata, outcome.camera)}
        outcome.media["run_id"] = job.run_id
        if task.background:
            outcome.media["sequence"] = sequence_key(outcome.camera, outcome.media)
        if task.measurements is not None:
            outcome.media |= {"kind": "measurements", "width": None, "height": None}
    outcome.media |= {"background": task.background, "waiting": False}
    return outcome.media


def _check_enrolment(sightings: list[Sighting]) -> None:
    if not sightings:
        raise UnusableForNow("no animal or print was found in it; give its box, or enrol it with --cropped")
    if not any(sighting.individual for sighting in sightings):
        raise UnusableForNow("no individual is named for it; put it in that animal's folder, or in a listing")
    named = {(one.row.get("seconds"), one.individual, *map(one.row.get, "xywh")) for one in sightings if one.individual}
    if len({place[:2] for place in named}) < len(named):
        raise UnusableForNow("two of its boxes have the same individual; keep one")


def _stamp(job: Job, outcome: Outcome) -> None:
    """Give each sighting its file's facts, and an id that depends only on the file's content and the place in it."""
    assert outcome.media is not None
    shared = {name: outcome.media[name] for name in ("media_id", *ORIGIN)}
    for sighting in outcome.sightings:
        row = sighting.row
        place = [round(row[name], 4) for name in ("seconds", *"xywh")] if row["kind"] == "coat" else None
        row |= {**shared, "sighting_id": key_of(outcome.media_id, place), "run_id": job.run_id}
        for other in filter(None, (sighting.crop, sighting.trace)):
            other["sighting_id"] = row["sighting_id"]
    outcome.sightings = list({sighting.row["sighting_id"]: sighting for sighting in outcome.sightings}.values())
