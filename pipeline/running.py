"""Runs tasks through the transforms, as a series of bounded pipelines so that memory stays flat."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from wildprint.connectors.credentials import without_credentials
from wildprint.connectors.pictures import check_name_pattern
from wildprint.connectors.sources import kind_of, read_bytes
from wildprint.pipeline.catalog.extraction import in_chunks
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.ingest.listing import new_tasks
from wildprint.pipeline.ingest.planning import plan, unsettled_by
from wildprint.pipeline.ingest.quarantine import set_aside_crashers
from wildprint.pipeline.ingest.work import Job, Task
from wildprint.pipeline.workshop import Workshop, in_parallel, workshop_for
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.keys import content_key

if TYPE_CHECKING:
    from wildprint.pipeline.transforms.runners import Runner

TASKS_PER_PIPELINE = 4096
PARTITIONS_PER_WORKER = 4
FEWEST_PER_PARTITION, MOST_PER_PARTITION = 8, 128  # each ends in a commit

Run = Callable[[list[Task]], None]  # has committed the tasks when it returns

_ADDED_NO_FRAME = """
SELECT path FROM stored.files ANTI JOIN (SELECT path FROM stored.media WHERE run_id = $run) USING (path)
WHERE run_id = $run AND commit_number > $since
"""


def begin_run(job: Job, command: str, sources: Sequence[str], tasks: Sequence[Task] = ()) -> None:
    """Load what the tasks need, so that a missing model is a plain error, and put the run on record."""
    workshop = workshop_for(job.project)
    pictures = any(task.measurements is None and kind_of(task.file.path) != "depth" for task in tasks)
    if workshop.settings.name_pattern:
        check_name_pattern(workshop.settings.name_pattern)
    models = [workshop.appraiser.version] if pictures else []
    models += [workshop.finder.version] if pictures and not job.cropped else []
    if workshop.store.log.head().last_change("print_model") and (print_model := workshop.print_model()):
        models.append(f"prints-{print_model.version}")
    row = {
        "run_id": job.run_id,
        "command": command,
        "sources": [without_credentials(source) for source in sources],
        "started_at": datetime.now(UTC),
        "settings": workshop.settings.model_dump_json(),
        "wildprint_version": version("wildprint"),
        "catalog_version": None if job.enrolling else current_catalog(workshop).version,
        "features_version": workshop.matcher.version,
        "models_version": " ".join(models),
    }
    with workshop.store.transaction() as transaction:
        transaction.append("runs", [row])


@cache
def runner_for(*beam_options: str) -> "Runner":
    """Raises WildprintError for options that Beam would ignore or that are unsafe."""
    # Beam takes a second to import, which a run with nothing to do need not pay.
    from wildprint.pipeline.transforms.runners import Runner

    return Runner(beam_options)


def process(job: Job, tasks: Sequence[Task], beam_options: Sequence[str] = (), run: Run | None = None) -> None:
    """Extract, rank and commit these tasks, and any stored frames whose background they change.

    `run` stands in for a new pipeline with those options.
    """
    from wildprint.pipeline.transforms.runners import WorkerDied

    workshop, runner = workshop_for(job.project), runner_for(*beam_options)
    workers = runner.call_up_workers(partial(_prepare_worker, job))
    run = run or (partial(_run_serial, job, runner) if runner.is_serial else partial(_run_spread, job, runner, workers))
    crashers = set_aside_crashers(workshop, job, tasks)
    size = max(TASKS_PER_PIPELINE, workers * PARTITIONS_PER_WORKER * MOST_PER_PARTITION)
    # Files that were saved again go first, so that their copies are known for what they are.
    again, first_time = [task for task in tasks if task.earlier], [task for task in tasks if not task.earlier]
    for chunk in (*in_chunks(again, size), *in_chunks(first_time, size)):
        while chunk := [task for task in chunk if task.file.path not in crashers]:
            try:
                plan_and_run(workshop, job, chunk, run)
                break
            except WorkerDied:
                if not (found := set_aside_crashers(workshop, job, tasks)):
                    raise
                crashers |= found
                chunk = new_tasks(workshop.store, job, chunk)


def plan_and_run(workshop: Workshop, job: Job, tasks: Sequence[Task], run: Run) -> None:
    since = workshop.store.log.head().number
    planned = plan(workshop, job, tasks)
    run(planned)
    if failed := _added_no_frame(workshop, job, planned, since):
        run(unsettled_by(workshop, job, failed))


def _prepare_worker(job: Job) -> None:
    runner_for()
    current_catalog(workshop_for(job.project))


def _added_no_frame(workshop: Workshop, job: Job, planned: list[Task], since: int) -> list[Task]:
    frames = {task.file.path: task for task in planned if task.background and not task.redo}
    rows = workshop.store.rows(_ADDED_NO_FRAME, {"run": job.run_id, "since": since}) if frames else []
    return [frames[row["path"]] for row in rows if row["path"] in frames]


def _run_serial(job: Job, runner: "Runner", tasks: list[Task]) -> None:
    from wildprint.pipeline.transforms.steps import TASKS_PER_BATCH

    _run_pipeline(job, runner, tasks, TASKS_PER_BATCH)


def _run_spread(job: Job, runner: "Runner", workers: int, tasks: list[Task]) -> None:
    """Workers commit in any order, so the tasks whose order matters go into pipelines of their own."""
    firsts, copies = _without_copies([task for task in tasks if not task.redo])
    for part in ([task for task in tasks if task.redo], firsts, copies):
        partitions = workers * max(PARTITIONS_PER_WORKER, math.ceil(len(part) / workers / MOST_PER_PARTITION))
        _run_pipeline(job, runner, part, max(FEWEST_PER_PARTITION, math.ceil(len(part) / partitions)))


def _without_copies(tasks: list[Task]) -> tuple[list[Task], list[Task]]:
    """The first task with each content, and the later ones. Only files that share a size are read."""
    sizes = Counter(task.file.size for task in tasks)

    def content(task: Task) -> str:
        if task.row_id:
            return task.row_id
        with suppress(UnusableFile, OSError):
            if sizes[task.file.size] > 1 and not task.file.problem:
                return content_key(read_bytes(task.file.path))
        return task.file.path

    firsts: dict[str, Task] = {}
    keys = in_parallel(content, tasks)
    copies = [task for key, task in zip(keys, tasks, strict=True) if firsts.setdefault(key, task) is not task]
    return list(firsts.values()), copies


def _run_pipeline(job: Job, runner: "Runner", tasks: list[Task], batch_size: int) -> None:
    from wildprint.pipeline.transforms.steps import CommitRows, ExtractSightings, RankSightings, batches_of

    if tasks:
        with runner.pipeline() as pipeline:
            pipeline | batches_of(tasks, batch_size) | ExtractSightings(job) | RankSightings(job) | CommitRows(job)
