"""Follows any source that can be listed, by listing it again and again."""

import threading
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from wildprint.connectors.feeds.feed import Arrival, Feed, Inbox, back_off_s
from wildprint.connectors.sources import list_source, s3
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import MediaFile

SHORTEST_PAUSE_S = 0.5
SHORTEST_S3_PAUSE_S = 5.0  # each request is paid for
CPU_SHARE = 1 / 250  # of one core, which sets the pause after a long listing
FILES_AT_A_TIME = 1024


def _fingerprint(file: MediaFile) -> int:
    return hash((file.path, file.size, file.modified_ns))


class PolledFeed(Feed):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        list_source(source)  # a misspelt local source is an error now, and not an outage
        self._shortest_pause_s = SHORTEST_S3_PAUSE_S if s3.is_url(source) else SHORTEST_PAUSE_S
        self._listed = np.zeros(1, np.int64)  # sorted fingerprints: eight bytes a file
        self._offered: set[int] = set()  # since that listing
        self._failed: dict[int, tuple[int, float]] = {}  # how often, and when to offer it again
        self._list_now = threading.Event()

    def stop(self) -> None:
        super().stop()
        self._list_now.set()

    def _follow(self, inbox: Inbox) -> None:
        while not self.stopping.is_set():
            self._list_now.clear()
            started = time.thread_time()
            try:
                self._list(inbox)
            except (OSError, WildprintError):
                self._listed = np.zeros(1, np.int64)  # what comes back may not be what went away
                raise
            spent_s = time.thread_time() - started
            self.stopping.wait(self._shortest_pause_s)
            self._list_now.wait(spent_s / CPU_SHARE - self._shortest_pause_s)

    def _list(self, inbox: Inbox) -> None:
        offered, failed, listed = set(self._offered), dict(self._failed), [np.zeros(1, np.int64)]
        for files in self._chunks():
            prints = np.fromiter(map(_fingerprint, files), np.int64)
            listed.append(prints)
            known = self._listed[np.searchsorted(self._listed, prints).clip(max=len(self._listed) - 1)] == prints
            for file, fingerprint, is_known in zip(files, prints.tolist(), known.tolist(), strict=True):
                failures, due = failed.pop(fingerprint, (0, np.inf))
                if due <= time.monotonic():
                    self._failed[fingerprint] = failures, np.inf
                elif is_known or fingerprint in self._offered:
                    continue
                if not inbox.put(Arrival(file, partial(self._settle, fingerprint))):
                    return
        self._listed = np.sort(np.concatenate(listed))
        self._offered -= offered
        for gone in failed:
            self._failed.pop(gone, None)

    def _chunks(self) -> Iterator[list[MediaFile]]:
        files = list_source(self.name)
        while True:
            chunk = list(islice(files, FILES_AT_A_TIME))
            self._reached()
            if not chunk or self.stopping.is_set():
                return
            yield chunk

    def _offer(self, inbox: Inbox, file: MediaFile, *, closed: bool) -> None:
        """Ahead of the next listing, which also makes up for it if the inbox is full."""
        fingerprint = _fingerprint(file)
        if inbox.put(Arrival(file, partial(self._settle, fingerprint), closed), wait=False):
            self._offered.add(fingerprint)
        else:
            self._list_now.set()

    def _settle(self, fingerprint: int, done: bool) -> None:
        failures, _ = self._failed.pop(fingerprint, (0, 0.0))
        if not done:
            self._failed[fingerprint] = failures + 1, time.monotonic() + back_off_s(failures + 1)
