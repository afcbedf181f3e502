"""From sources to tasks for the files that the project has not dealt with. No file is opened for this."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from wildprint.connectors.detections import apply_detections
from wildprint.connectors.measurements import is_measurement_table
from wildprint.connectors.sources import list_source
from wildprint.connectors.store.store import Store
from wildprint.pipeline.catalog.names import Names
from wildprint.pipeline.ingest.measured_rows import measured_tasks, tied_to_earlier_rows
from wildprint.pipeline.ingest.trail_names import on_stored_trails
from wildprint.pipeline.ingest.work import Job, Task
from wildprint.schemas.records import MediaFile

_BINOMIAL = re.compile(r"[A-Z][a-z]+ (?!spp?\b|species)[a-z]+")

# An enrolment, a run and a detector may each say their own of a file, and each is heard only when that changes.
_ON_RECORD = """
WITH
    known AS (
        SELECT *, run_id IN (FROM derived.enrolment_runs) AS enrolling
        FROM stored.files SEMI JOIN listed USING (path)
    ),
    latest AS (
        SELECT * EXCLUDE (said) FROM known
        QUALIFY row_number() OVER (PARTITION BY path ORDER BY commit_number DESC, reason) = 1
    ),
    held AS (SELECT path, arg_max(media_id, commit_number) AS earlier FROM known GROUP BY path),
    waiting AS (SELECT media_id FROM stored.media ANTI JOIN stored.sightings USING (media_id) WHERE waiting),
    said_before AS (
        SELECT path, arg_max(said, commit_number) AS said FROM known
        WHERE said IS NOT NULL AND reason IS NULL GROUP BY path, enrolling, split_part(known.said, ' ', 1)
    )
SELECT
    position,
    latest.media_id,
    earlier,
    (listed.size, listed.modified_ns) = (latest.size, latest.modified_ns)
        AND coalesce(if(problem IS NULL, settled, reason = problem), false) AS is_unchanged,
    earlier IS NOT NULL AND (latest.reason IS NULL OR NOT is_unchanged) AND (
        (said IS NOT NULL AND NOT EXISTS (FROM said_before b WHERE (b.path, b.said) = (listed.path, listed.said)))
        OR (NOT is_unchanged AND earlier IN (SELECT media_id FROM stored.aliases))
        OR ($cropped AND earlier IN (FROM waiting))
    ) AS corrects
FROM listed JOIN latest USING (path) JOIN held USING (path)
"""

_ENROLLED = """
SELECT media_id, list(root) AS animals
FROM derived.effects JOIN derived.animals USING (animal) JOIN stored.sightings USING (sighting_id)
WHERE effect = 'identity' GROUP BY media_id
"""


def listed_tasks(job: Job, sources: Sequence[str], detections: Path | None = None) -> list[Task]:
    """One task for each file of the sources, or for each row of a measurement table."""
    tables = [source for source in sources if _is_measurements(source)]
    files: Iterable[MediaFile] = [
        file for source in sources if source not in tables for file in list_source(source, enrolling=job.enrolling)
    ]
    if detections is not None:
        files = apply_detections(files, detections)
    tasks = [*map(Task, files), *(task for table in tables for task in measured_tasks(Path(table).resolve()))]
    by_path: dict[str, Task] = {}
    for task in tasks:  # a listing says more of a file than its folder does
        if task.file.path not in by_path or task.file.said or not by_path[task.file.path].file.said:
            by_path[task.file.path] = task
    return list(by_path.values())


def tasks_to_do(store: Store, job: Job, listed: Sequence[Task]) -> list[Task]:
    """Of whole sources, as `listed_tasks` gives them."""
    tasks = tied_to_earlier_rows(store, listed, on_stored_trails(store, listed, new_tasks(store, job, listed)))
    others = _other_species(store.settings.species, listed)
    return [replace(task, other_species=others) for task in tasks] if others else tasks


def _other_species(species: str | None, listed: Sequence[Task]) -> frozenset[str]:
    """Only scientific names are sure to differ, and only in a source that also uses the project's own."""
    names = {label.species for task in listed for label in task.file.labels if label.species}
    binomials = {name: found[0] for name in names if (found := _BINOMIAL.match(name))}
    ours = _BINOMIAL.match(species or "")
    if not ours or ours[0] not in binomials.values():
        return frozenset()
    return frozenset(name for name, binomial in binomials.items() if binomial != ours[0])


def new_tasks(store: Store, job: Job, tasks: Sequence[Task]) -> list[Task]:
    """Those whose path, size and age are not on record, or of which something else is said now.

    When enrolling, also those that name a further animal.
    """
    files = [task.file for task in tasks]
    listed = pa.table(
        {
            "position": pa.array(range(len(files)), pa.int64()),
            "path": pa.array([file.path for file in files], pa.string()),
            "size": pa.array([file.size for file in files], pa.int64()),
            "modified_ns": pa.array([file.modified_ns for file in files], pa.int64()),
            "problem": pa.array([file.problem for file in files], pa.string()),
            "said": pa.array([None if task.row_id else task.file.said for task in tasks], pa.string()),
        }
    )
    on_record = store.query(_ON_RECORD, {"cropped": job.cropped and not job.enrolling}, listed=listed).to_pydict()
    known, changed = {}, {}
    for position, media_id, earlier, is_unchanged, corrects in zip(*on_record.values(), strict=True):
        if is_unchanged and not corrects:
            known[position] = media_id
        elif not tasks[position].row_id:
            changed[position] = replace(tasks[position], earlier=earlier, corrects=corrects)
    if job.enrolling and known:
        names, enrolled = Names(store), {row["media_id"]: set(row["animals"]) for row in store.rows(_ENROLLED)}
        for position, media_id in list(known.items()):
            named = {names.ever_called(label.individual) for label in files[position].labels if label.individual}
            if media_id and not (media_id in enrolled and named <= enrolled[media_id]):
                del known[position]
    return [changed.get(position, task) for position, task in enumerate(tasks) if position not in known]


def _is_measurements(source: str) -> bool:
    path = Path(source)
    return path.suffix.lower() in (".csv", ".tsv", ".txt") and path.is_file() and is_measurement_table(path)
