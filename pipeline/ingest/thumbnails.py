"""Recent frames' thumbnails, shared between threads so that each frame is decoded once."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.ingest.work import Neighbour

KEPT = 512

Thumbnail = NDArray[np.uint8] | None  # None for a frame that cannot be read


class Thumbnails:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: dict[Neighbour, Future[Thumbnail]] = {}

    def get(self, frame: Neighbour, make: Callable[[], Thumbnail]) -> Thumbnail:
        """The first thread to ask makes it, and the others wait for that one. `make` must not ask for another."""
        mine: Future[Thumbnail] = Future()
        with self._lock:
            promised = self._recent.setdefault(frame, mine)
            if len(self._recent) > KEPT:
                del self._recent[next(iter(self._recent))]
        if promised is not mine:
            return promised.result()
        made = None
        try:
            made = make()
            return made
        finally:
            mine.set_result(made)
            if made is None:
                with self._lock:
                    self._recent.pop(frame, None)
