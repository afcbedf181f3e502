"""Captures that went in without a colour picture. Should theirs still come, they are traced again with it."""

import time
from contextlib import suppress
from dataclasses import replace

from wildprint.connectors.store.store import Store
from wildprint.pipeline.ingest.work import Task
from wildprint.pipeline.watching.readiness import color_of, look_at

KEPT, KEPT_S = 4096, 86_400
LOOK_AFTER_SHARE = 0.25  # of the time that it has waited so far


class LateColors:
    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Task, float, float]] = {}  # each with since when, and its next look

    def expect(self, task: Task) -> None:
        self._waiting[task.file.path] = task, time.monotonic(), 0.0
        if len(self._waiting) > KEPT:
            del self._waiting[next(iter(self._waiting))]

    def arrived(self, store: Store) -> list[Task]:
        """Tasks that take up again the captures whose colour is now there. They come again until `forget`."""
        now, found = time.monotonic(), {}
        for path, (task, since, due) in list(self._waiting.items()):
            if now - since > KEPT_S:
                del self._waiting[path]
            elif due <= now:
                self._waiting[path] = task, since, now + max(1.0, LOOK_AFTER_SHARE * (now - since))
                with suppress(OSError):
                    if color_of(path) and look_at(task.file, closed=True).ready:
                        found[path] = task
        stored = store.rows("FROM stored.media WHERE list_contains(?, path)", [[*found]]) if found else []
        self.forget([found[path] for path in found.keys() - {row["path"] for row in stored}])  # copies of others
        return [replace(found[row["path"]], redo=row) for row in stored]

    def forget(self, tasks: list[Task]) -> None:
        for task in tasks:
            self._waiting.pop(task.file.path, None)
