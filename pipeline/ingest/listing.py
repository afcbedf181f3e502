"""From sources to tasks for the files that the project has not dealt with. No file is opened for this."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from wildprint.connectors.detections import apply_detections
from wildprint.connectors.measurements import is_measurement_table
from wildprint.connectors.sources import list_source
from wildprint.connectors.store.store import Store
from wildprint.pipeline.catalog.names import Names
from wildprint.pipeline.ingest.measured_rows import measured_tasks, tied_to_earlier_rows
from wildprint.pipeline.ingest.work import Job, Task
from wildprint.schemas.records import MediaFile

_DEALT_WITH = """
SELECT position, media_id
FROM listed
JOIN (
    SELECT * FROM stored.files SEMI JOIN listed USING (path)
    QUALIFY row_number() OVER (PARTITION BY path ORDER BY commit_number DESC, reason) = 1
) USING (path, size, modified_ns)
WHERE if(problem IS NULL, settled, reason = problem)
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
    return list({task.file.path: task for task in tasks}.values())


def tasks_to_do(store: Store, job: Job, listed: Sequence[Task]) -> list[Task]:
    """Of whole sources, as `listed_tasks` gives them."""
    return tied_to_earlier_rows(store, listed, new_tasks(store, job, listed))


def new_tasks(store: Store, job: Job, tasks: Sequence[Task]) -> list[Task]:
    """Those whose path, size and age are not on record; when enrolling, also those that name a further animal."""
    files = [task.file for task in tasks]
    listed = pa.table(
        {
            "position": pa.array(range(len(files)), pa.int64()),
            "path": pa.array([file.path for file in files], pa.string()),
            "size": pa.array([file.size for file in files], pa.int64()),
            "modified_ns": pa.array([file.modified_ns for file in files], pa.int64()),
            "problem": pa.array([file.problem for file in files], pa.string()),
        }
    )
    known = dict(zip(*store.query(_DEALT_WITH, listed=listed).to_pydict().values(), strict=True))
    if job.enrolling and known:
        names, enrolled = Names(store), {row["media_id"]: set(row["animals"]) for row in store.rows(_ENROLLED)}
        for position, media_id in list(known.items()):
            named = {names.ever_called(label.individual) for label in files[position].labels if label.individual}
            if media_id and not (media_id in enrolled and named <= enrolled[media_id]):
                del known[position]
    return [task for position, task in enumerate(tasks) if position not in known]


def _is_measurements(source: str) -> bool:
    path = Path(source)
    return path.suffix.lower() in (".csv", ".tsv", ".txt") and path.is_file() and is_measurement_table(path)
