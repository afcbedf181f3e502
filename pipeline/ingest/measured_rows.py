"""The rows of measurement tables as tasks. People edit a table, copy it and save the next survey over it, so a row is
known neither by its line nor by its exact values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from wildprint.connectors.measurements import read_measurements
from wildprint.connectors.store.store import Store
from wildprint.pipeline.ingest.row_pairing import SELF_EVIDENT, TableRow, Version, pair_rows
from wildprint.pipeline.ingest.trail_names import continued_trails
from wildprint.pipeline.ingest.work import Task
from wildprint.schemas.keys import key_of
from wildprint.schemas.records import Label, MediaFile
from wildprint.schemas.trails import keyed_trail, trail_name

_ROWS = """
SELECT media_id, path, trail, measurements FROM stored.traces JOIN stored.sightings USING (sighting_id)
SEMI JOIN (FROM stored.media WHERE kind = 'measurements') USING (media_id)
ORDER BY media_id
"""

_VERSIONS = r"""
SELECT regexp_replace(path, '#\d+$', '') AS source, modified_ns, list(DISTINCT media_id) AS ids
FROM stored.files SEMI JOIN (FROM stored.media WHERE kind = 'measurements') USING (media_id)
GROUP BY ALL ORDER BY ALL
"""


def measured_tasks(table: Path) -> list[Task]:
    """As if the project had none of its prints."""
    found, rows = table.stat(), read_measurements(table)
    content, tasks = key_of(rows), []
    for row in rows:
        # Tables also reuse a trail's name for other animals. The views part the days of prints that have times.
        trail = row.trail and keyed_trail(row.trail, content, None if row.captured_at else row.day, row.individual)
        label = Label(individual=row.individual, side=row.side)
        file = MediaFile(
            f"{table}#{row.line}",
            found.st_size,
            found.st_mtime_ns,
            station=row.station,
            trail=trail,
            captured_at=row.captured_at,
            labels=(label,),
        )
        # Two prints may well have the same few measurements.
        row_id = key_of(sorted(row.values.items())) if len(row.values) >= SELF_EVIDENT else key_of(content, row.line)
        tasks.append(Task(file, measurements=row.values, row_id=row_id))
    return tasks


def tied_to_earlier_rows(store: Store, listed: Sequence[Task], new: Sequence[Task]) -> list[Task]:
    """The new tasks, in which each row of a table has the id and trail of the stored print that it is, if any."""
    tables: dict[str, list[Task]] = {_table(task): [] for task in new if task.row_id}
    if not tables:
        return list(new)
    for task in listed:
        if task.row_id and _table(task) in tables:
            tables[_table(task)].append(task)
    known = {row["media_id"]: _row(row["path"], row["trail"], dict(row["measurements"])) for row in store.rows(_ROWS)}
    versions = [Version(row["source"], row["modified_ns"], set(row["ids"])) for row in store.rows(_VERSIONS)]

    wanted, tied = {task.file.path for task in new}, []
    for table, tasks in sorted(tables.items(), key=lambda item: item[1][0].file.modified_ns):
        tasks = list(_tied(tasks, known, versions))
        versions.append(Version(table, tasks[0].file.modified_ns, {str(task.row_id) for task in tasks}))
        known |= {str(task.row_id): _row_of(task) for task in tasks if task.corrects or task.row_id not in known}
        tied += [task for task in tasks if task.file.path in wanted]
    return [task for task in new if not task.row_id] + tied


def _tied(tasks: list[Task], known: dict[str, TableRow], versions: list[Version]) -> Iterator[Task]:
    ids = pair_rows([*map(_row_of, tasks)], known, versions, _table(tasks[0]))
    repeated = {tasks[at].row_id: key for at, key in ids.items()}  # a row that stands twice is one print
    correctable = _correctable(tasks[0], set(ids.values()), versions)
    trails = continued_trails((tasks[at].file.trail, known[key].trail) for at, key in ids.items())
    for at, task in enumerate(tasks):
        file, key = replace(task.file, trail=trails.get(task.file.trail, task.file.trail)), ids.get(at)
        yield replace(
            task,
            file=file,
            row_id=key or repeated.get(task.row_id, task.row_id),
            earlier=key,
            corrects=key in correctable,
        )


def _correctable(task: Task, paired: set[str], versions: list[Version]) -> set[str]:
    """The prints of which the task's table is the latest word: neither an old copy nor an excerpt."""
    earlier: set[str] = set()
    later: set[str] = set()
    for source, modified_ns, ids in versions:
        if source != _table(task) and modified_ns > task.file.modified_ns and 2 * len(ids) > len(paired):
            later |= ids
        elif source == _table(task) or 2 * len(ids & paired) > len(ids):
            earlier |= ids
    return earlier - later


def _table(task: Task) -> str:
    return task.file.path.rpartition("#")[0]


def _row_of(task: Task) -> TableRow:
    return _row(task.file.path, task.file.trail, task.measurements or {})


def _row(path: str, trail: str | None, values: dict[str, float]) -> TableRow:
    name = trail and trail_name(trail).rpartition("/")[2]
    return TableRow(path.rpartition("#")[2], trail, name, values)
