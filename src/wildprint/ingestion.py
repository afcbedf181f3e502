"""What `run` and `enroll` share: list, process with a progress bar, and sum up."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from wildprint.connectors.store.store import Store
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.catalog.reprocessing import Progress
from wildprint.pipeline.ingest.homes import move_to_better_homes
from wildprint.pipeline.ingest.listing import listed_tasks, tasks_to_do
from wildprint.pipeline.ingest.work import Job
from wildprint.pipeline.running import begin_run, process, runner_for
from wildprint.pipeline.workshop import Workshop, workshop_for
from wildprint.progress import polling, progress_bar
from wildprint.schemas.settings import Settings

_SUMMARY = """
SELECT *
FROM (
    SELECT
        $run AS run_id,
        $listed::BIGINT AS listed,
        count(*) AS files,
        count(reason) AS rejected,
        count(*) FILTER (corrected) AS corrected,
        count(*) FILTER (NOT settled) AS to_retry
    FROM stored.files WHERE run_id = $run
), (
    SELECT
        count(*) FILTER (waiting) AS waiting,
        count(*) FILTER (NOT waiting) AS empty
    FROM stored.media ANTI JOIN stored.sightings USING (media_id) WHERE run_id = $run
), (
    SELECT
        count(*) FILTER (status = 'matched') AS matched,
        count(*) FILTER (status = 'review') AS review,
        count(*) FILTER (status = 'new') AS new,
        count(*) FILTER (status = 'set_aside') AS set_aside,
        count(DISTINCT proposal) AS proposals
    FROM sightings WHERE run_id = $run AND $ranked
), (
    SELECT count(*) AS enrolled FROM derived.effects
    WHERE action = 'enroll' AND effect = 'identity' AND commit_number > $since
), (
    SELECT count(DISTINCT individual) AS individuals FROM derived.confirmed
)
"""


def ingest(job: Job, sources: Sequence[str], detections: Path | None, beam_options: Sequence[str]) -> pa.Table:
    if not job.enrolling:
        workshop_for(job.project)  # a mistyped project is told before a long listing
    if beam_options:
        runner_for(*beam_options)
    with progress_bar("Listing") as show:
        listed = listed_tasks(job, sources, detections)
        if job.enrolling:  # only now, so that swapped arguments leave nothing in the folder of pictures
            Store.create(Path(job.project), Settings())
        workshop = workshop_for(job.project)
        store, since = workshop.store, workshop.store.log.head().number
        tasks = tasks_to_do(store, job, listed)
        if tasks:
            show("Loading", 0, None)
            begin_run(job, "enroll" if job.enrolling else "run", sources, tasks)
            before, activity = _files_on_record(store), "Enrolling" if job.enrolling else "Identifying"
            # The log is the one thing that tells of progress on every runner.
            with polling(lambda: show(activity, _files_on_record(store) - before, len(tasks))):
                process(job, tasks, beam_options)
        move_to_better_homes(store)
        if tasks:
            if job.enrolling:
                show("Describing references", 0, None)
                current_catalog(workshop)
            elif not store.rows("FROM derived.confirmed LIMIT 1"):
                _propose(workshop, show)  # with a catalog, `reprocess` and `review` do this
    ranked = bool(tasks) and not job.enrolling
    return store.query(_SUMMARY, {"run": job.run_id, "listed": len(listed), "since": since, "ranked": ranked})


def _propose(workshop: Workshop, progress: Progress) -> None:
    from wildprint.pipeline.population.proposals import refresh_proposals

    refresh_proposals(workshop, progress)


def _files_on_record(store: Store) -> int:
    return sum(part.rows for part in store.log.head().of("files"))
