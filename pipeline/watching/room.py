"""Where arrivals wait for their turn. It holds a fixed number, so a flood stays at its source."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from wildprint.connectors.feeds import Arrival
from wildprint.pipeline.ingest.work import Task
from wildprint.pipeline.watching.readiness import Look

CAPACITY = 8192


@dataclass(eq=False, slots=True)
class Entry:
    """One path. A later arrival of it makes a new entry, which takes over what this one has left unanswered."""

    arrival: Arrival
    answers: list[Callable[[bool], None]]
    arrived: float
    changed: float
    due: float = 0.0  # for the next look
    task: Task | None = None  # once it is found not to be on record
    look: Look | None = None

    @property
    def path(self) -> str:
        return self.arrival.file.path


class WaitingRoom:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._changed = threading.Condition()
        self._closed = False

    def __len__(self) -> int:
        return len(self._entries)

    def put(self, arrival: Arrival, *, wait: bool = True) -> bool:
        path = arrival.file.path
        with self._changed:
            while len(self._entries) >= CAPACITY and path not in self._entries and not self._closed:
                if not wait:
                    return False
                self._changed.wait()
            if self._closed:
                return False
            now = time.monotonic()
            entry = Entry(arrival, [arrival.settle], now, now)
            if earlier := self._entries.get(path):
                entry.answers += earlier.answers
                entry.arrived = earlier.arrived
                if earlier.arrival.closed and earlier.arrival.file == arrival.file:
                    entry.arrival = earlier.arrival
            self._entries[path] = entry
            self._changed.notify_all()
            return True

    def due(self, timeout_s: float) -> list[Entry]:
        """The entries that are due for a look, once there are any or the time is up."""
        with self._changed:
            soonest = min((entry.due for entry in self._entries.values()), default=float("inf"))
            if not self._closed:
                self._changed.wait(min(timeout_s, soonest - time.monotonic()))
            now = time.monotonic()
            return [entry for entry in self._entries.values() if entry.due <= now]

    def release(self, entries: Iterable[Entry], *, done: bool) -> None:
        """Tell the feeds that these are dealt with, or are to be offered again later."""
        with self._changed:
            for entry in entries:
                if self._entries.get(entry.path) is entry:
                    del self._entries[entry.path]
                    for answer in entry.answers:
                        answer(done)
            self._changed.notify_all()

    def longest_wait_s(self) -> float:
        with self._changed:
            return time.monotonic() - min((entry.arrived for entry in self._entries.values()), default=time.monotonic())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
