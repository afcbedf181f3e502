"""Runs tasks through the transforms, as a series of bounded pipelines so that memory stays flat."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from wildprint.connectors.pictures import check_name_pattern
from wildprint.connectors.sources import kind_of
from wildprint.pipeline.catalog.extraction import in_chunks
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.ingest.planning import plan, unsettled_by
from wildprint.pipeline.ingest.work import Job, Task
from wildprint.pipeline.workshop import Workshop, workshop_for

TASKS_PER_PIPELINE = 4096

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
        "sources": list(sources),
        "started_at": datetime.now(UTC),
        "settings": workshop.settings.model_dump_json(),
        "wildprint_version": version("wildprint"),
        "catalog_version": None if job.enrolling else current_catalog(workshop).version,
        "features_version": workshop.matcher.version,
        "models_version": " ".join(models),
    }
    with workshop.store.transaction() as transaction:
        transaction.append("runs", [row])


def process(job: Job, tasks: Sequence[Task], beam_options: Sequence[str] = ()) -> None:
    """Extract, rank and commit these tasks, and any stored frames whose background they change."""
    workshop = workshop_for(job.project)
    for chunk in in_chunks(tasks, TASKS_PER_PIPELINE):
        since = workshop.store.log.head().number
        planned = plan(workshop, job, chunk)
        _run_pipeline(job, planned, beam_options)
        if failed := _added_no_frame(workshop, job, planned, since):
            _run_pipeline(job, unsettled_by(workshop, job, failed), beam_options)


def _added_no_frame(workshop: Workshop, job: Job, planned: list[Task], since: int) -> list[Task]:
    frames = {task.file.path: task for task in planned if task.background and not task.redo}
    rows = workshop.store.rows(_ADDED_NO_FRAME, {"run": job.run_id, "since": since}) if frames else []
    return [frames[row["path"]] for row in rows if row["path"] in frames]


def _run_pipeline(job: Job, tasks: Sequence[Task], beam_options: Sequence[str]) -> None:
    if not tasks:
        return
    # Beam takes a second to import, which a run with nothing to do need not pay.
    from wildprint.pipeline.transforms.runners import new_pipeline
    from wildprint.pipeline.transforms.steps import CommitRows, ExtractSightings, RankSightings, batches_of

    with new_pipeline(beam_options) as pipeline:
        pipeline | batches_of(tasks) | ExtractSightings(job) | RankSightings(job) | CommitRows(job)
