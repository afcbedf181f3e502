"""A linear graph with one sink and failures carried as rows, which is what every runner handles alike."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import apache_beam as beam

from wildprint.pipeline.catalog.extraction import in_chunks
from wildprint.pipeline.ingest.committing import commit
from wildprint.pipeline.ingest.examining import examine_batch
from wildprint.pipeline.ingest.listing import listed_tasks, tasks_to_do
from wildprint.pipeline.ingest.planning import plan
from wildprint.pipeline.ingest.ranking import rank_batch
from wildprint.pipeline.ingest.work import Job, Outcome, Task
from wildprint.pipeline.transforms.batch import Batch
from wildprint.pipeline.workshop import CORES, workshop_for

TASKS_PER_BATCH = max(32, 8 * CORES)
COMMIT_EVERY_S = 2.0


def batches_of(tasks: Sequence[Task], size: int = TASKS_PER_BATCH) -> Any:
    batches = [Batch(chunk) for chunk in in_chunks(tasks, size)]
    return beam.Create(batches, reshuffle=False).with_output_types(Batch)


class _Step(beam.PTransform):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job


class ReadNewMedia(_Step):
    """Batches of `Task`, for the sources' files that the project has not dealt with. Lists them as it is applied."""

    def __init__(self, job: Job, *sources: str | Path, detections: Path | None = None) -> None:
        super().__init__(job)
        self.sources, self.detections = [str(source) for source in sources], detections

    def expand(self, begin: Any) -> Any:
        workshop = workshop_for(self.job.project)
        tasks = tasks_to_do(workshop.store, self.job, listed_tasks(self.job, self.sources, self.detections))
        return begin | batches_of(plan(workshop, self.job, tasks))


class ExtractSightings(_Step):
    """Batches of `Task` to batches of `Outcome`: decodes, finds and masks animals, levels and traces prints."""

    def expand(self, tasks: Any) -> Any:
        return tasks | beam.Map(_extract, self.job)


class RankSightings(_Step):
    """Joins each outcome's sightings against the catalog, which every worker loads once."""

    def expand(self, outcomes: Any) -> Any:
        return outcomes | beam.Map(_rank, self.job)


class CommitRows(_Step):
    """The sink. Commits every two seconds, on an empty batch and at a bundle's end. A replay adds nothing twice."""

    def expand(self, outcomes: Any) -> Any:
        return outcomes | beam.ParDo(_Commit(self.job))


def _extract(tasks: Batch, job: Job) -> Batch:
    return Batch(examine_batch(job, tasks))


def _rank(outcomes: Batch, job: Job) -> Batch:
    return Batch(rank_batch(job, outcomes))


class _Commit(beam.DoFn):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    def start_bundle(self) -> None:
        self._waiting: list[Outcome] = []
        self._due = time.monotonic() + COMMIT_EVERY_S

    def process(self, outcomes: Batch) -> None:
        self._waiting += outcomes
        if not outcomes or time.monotonic() >= self._due:
            self.finish_bundle()

    def finish_bundle(self) -> None:
        commit(workshop_for(self.job.project).store, self.job, self._waiting)
        self.start_bundle()
