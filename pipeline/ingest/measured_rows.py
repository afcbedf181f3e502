"""The rows of measurement tables as tasks. People edit a table and save the next survey over it, so a row is known
neither by its line nor by its exact values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from wildprint.connectors.measurements import read_measurements
from wildprint.connectors.store.store import Store
from wildprint.pipeline.ingest.work import Row, Task
from wildprint.schemas.keys import content_key, key_of
from wildprint.schemas.records import Label, MediaFile

# An edited row keeps this share of its values, to three digits. Two prints of one foot may share a few by chance.
SHARE_KEPT = 2 / 3
FEWEST_KEPT = 8
FEWEST_KEPT_AMONG_UNCHANGED = 2  # where most rows are as they were, the table is plainly no other survey's

# The prints of this table, and of any with which it shares a row.
_EARLIER = r"""
WITH listed AS (
    SELECT media_id, regexp_replace(path, '#\d+$', '') AS source
    FROM stored.files SEMI JOIN (FROM stored.media WHERE kind = 'measurements') USING (media_id)
)
SELECT media_id, trail, measurements FROM stored.sightings JOIN stored.traces USING (sighting_id)
WHERE media_id IN (
    SELECT media_id FROM listed
    WHERE source = $table OR source IN (SELECT source FROM listed WHERE media_id IN (SELECT unnest($keys)))
)
ORDER BY media_id
"""

Cells = dict[str, str]


def measured_tasks(table: Path) -> list[Task]:
    tasks = []
    for row in read_measurements(table):
        # Tables reuse trail names from one animal, and one survey, to the next.
        trail = row.trail and "/".join(filter(None, (str(table), row.individual, row.trail)))
        label = Label(individual=row.individual, side=row.side)
        # A row has no age of its own, so its content stands in: an edited table redoes only the edited rows.
        age = int(key_of(row.values), 16) >> 1
        file = MediaFile(f"{table}#{row.line}", len(row.values), age, trail=trail, labels=(label,))
        tasks.append(Task(file, measurements=row.values))
    return tasks


def row_key(measurements: dict[str, float]) -> str:
    return content_key(repr(sorted(measurements.items())).encode())


def tied_to_earlier_rows(store: Store, listed: Sequence[Task], new: Sequence[Task]) -> list[Task]:
    """The new tasks, in which each row of a table names the stored print that it revises, and its stored trail."""
    tables: dict[str, list[Task]] = {_table(task): [] for task in new if task.measurements}
    for task in listed:
        if task.measurements and _table(task) in tables:
            tables[_table(task)].append(task)
    tied = {task.file.path: task for table, rows in tables.items() for task in _tied(store, table, rows)}
    return [tied.get(task.file.path, task) for task in new]


def _table(task: Task) -> str:
    return task.file.path.rpartition("#")[0]


def _tied(store: Store, table: str, tasks: list[Task]) -> Iterator[Task]:
    keys = [row_key(task.measurements or {}) for task in tasks]
    earlier = {row_key(dict(row["measurements"])): row for row in store.rows(_EARLIER, {"table": table, "keys": keys})}
    prints = {at: earlier[key] for at, key in enumerate(keys) if key in earlier}
    fewest = FEWEST_KEPT_AMONG_UNCHANGED if 2 * len(prints) > len(tasks) else FEWEST_KEPT
    gone = [earlier[key] for key in sorted(earlier.keys() - keys)]
    edited = _edited(table, tasks, [at for at in range(len(tasks)) if at not in prints], gone, fewest)
    prints |= edited

    trails = {tasks[at].file.trail: row["trail"] for at, row in prints.items() if _on_trail(table, tasks[at], row)}
    taken = {row["trail"] for row in earlier.values()}
    for at, task in enumerate(tasks):
        if (trail := task.file.trail) and trail not in trails:
            numbered = (trail.replace(table, f"{table} ({number})", 1) for number in count(2))
            trails[trail] = next(name for name in numbered if name not in taken) if trail in taken else trail
        was_edited = at in edited or (at in prints and prints[at]["media_id"] != keys[at])
        revises = prints[at]["media_id"] if was_edited else None
        yield replace(task, file=replace(task.file, trail=trails.get(trail)), revises=revises)


def _on_trail(table: str, task: Task, stored: Row) -> bool:
    """Whether the two have one trail's name, or none, whatever their tables are called."""
    trail = task.file.trail
    return (stored["trail"] or "").endswith(trail.removeprefix(table)) if trail else stored["trail"] is None


def _edited(table: str, tasks: list[Task], unknown: list[int], gone: list[Row], fewest: int) -> dict[int, Row]:
    """Pairs unknown rows, by position, with the stored prints that have left the table."""
    if not (unknown and gone):
        return {}
    now, before = [_cells(task.measurements or {}) for task in tasks], [_cells(dict(r["measurements"])) for r in gone]
    often = Counter(cell for cells in now for cell in cells.items())
    constant = {name for (name, _), rows in often.items() if rows > max(1, len(now) / 2)}
    names = sorted(set().union(*now) & set().union(*before) - constant)

    # Only rows that agree on a whole band of columns are compared, which keeps large tables quick.
    by_band = defaultdict(list)
    for number, cells in enumerate(before):
        for band in _bands(cells, names):
            by_band[band].append(number)
    pairs = []
    for at in unknown:
        for number in {number for band in _bands(now[at], names) for number in by_band.get(band, ())}:
            same = [
                now[at][name] == before[number][name] for name in names if name in now[at] and name in before[number]
            ]
            if sum(same) >= max(fewest, SHARE_KEPT * len(same)) and _on_trail(table, tasks[at], gone[number]):
                pairs.append((-sum(same), at, number))
    paired: dict[int, Row] = {}
    free = dict(enumerate(gone))
    for _, at, number in sorted(pairs):
        if at not in paired and number in free:
            paired[at] = free.pop(number)
    return paired


def _cells(measurements: dict[str, float]) -> Cells:
    return {name: f"{value:.3g}" for name, value in measurements.items()}


def _bands(cells: Cells, names: list[str]) -> Iterator[tuple[object, ...]]:
    width = min(max(len(names) // 3, 1), 4)
    for start in range(0, len(names) - width + 1, width):
        if any(values := [cells.get(name) for name in names[start : start + width]]):
            yield start, *values
