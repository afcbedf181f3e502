"""A trail with no time is stored as `NAME #KEY`, since the next survey will use its name again. The key is made when
it is first listed, and a listing that has some of its prints under that name continues it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa

from wildprint.connectors.store.store import Store
from wildprint.pipeline.ingest.work import Task
from wildprint.schemas.trails import trail_name

_STORED_TRAILS = """
SELECT DISTINCT media_id, undated_trail, trail
FROM listed JOIN stored.files USING (path, size, modified_ns) JOIN stored.media USING (media_id)
ORDER BY ALL
"""


def continued_trails(pairs: Iterable[tuple[str | None, str | None]]) -> dict[str | None, str]:
    """For each listed trail, the stored one of that name which has most of its prints. A pair is one print's two."""
    votes: dict[str | None, Counter[str]] = defaultdict(Counter)
    for listed, stored in pairs:
        if listed and stored and trail_name(listed) == trail_name(stored):
            votes[listed][stored] += 1
    return {listed: stored.most_common(1)[0][0] for listed, stored in votes.items()}


def on_stored_trails(store: Store, listed: Sequence[Task], new: Sequence[Task]) -> list[Task]:
    """The new tasks, in which each capture has the key that its trail was first given."""
    grown = {task.file.undated_trail for task in new} - {None}
    files = [task.file for task in listed if task.file.undated_trail in grown]
    if not files:
        return list(new)
    columns = {
        name: [getattr(file, name) for file in files] for name in ("path", "size", "modified_ns", "undated_trail")
    }
    stored = store.rows(_STORED_TRAILS, listed=pa.table(columns))
    trails = continued_trails((row["undated_trail"], row["trail"]) for row in stored)
    return [
        replace(task, file=replace(task.file, undated_trail=trails[task.file.undated_trail]))
        if task.file.undated_trail in trails
        else task
        for task in new
    ]
