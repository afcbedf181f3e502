"""Work that decisions call for, done while nobody is deciding: ranking the backlog again, and proposing individuals."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wildprint.pipeline.catalog.extraction import in_chunks
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.catalog.reprocessing import rank_again, ranked_before
from wildprint.pipeline.ingest.work import Row
from wildprint.pipeline.population.proposals import refresh_proposals
from wildprint.pipeline.workshop import workshop_for

QUIET_S = 3.0
SIGHTINGS_AT_ONCE = 64
# A larger backlog is left to `wildprint reprocess`. Whatever a page shows is ranked afresh in any case.
LARGEST_BACKLOG = 2000

_CHANGE_THE_ANIMALS = ("new", "split", "merge", "link", "undo", "pick")


class _Interrupted(Exception):
    pass


class Upkeep:
    """Runs in a thread of its own for as long as it is entered."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)
        self._stopping = threading.Event()
        self._decided_at = -QUIET_S
        self._done_at_commit = -1
        self._causes: list[str] = []
        self._report: Row = {}

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def report(self) -> Row:
        """The `activity` under way with how much is `done` of its `total`, or the last `problem`."""
        return self._report

    @contextmanager
    def paused_for(self, action: str) -> Iterator[None]:
        self._decided_at = time.monotonic()
        yield
        self._decided_at = time.monotonic()
        if action in _CHANGE_THE_ANIMALS:
            self._causes.append(action)

    def _run(self) -> None:
        while True:
            try:
                with suppress(_Interrupted):
                    self._catch_up()
            except Exception as error:  # shown on every page, and tried again after the next commit
                self._report = {"problem": str(error)}
            if self._stopping.wait(QUIET_S / 3):
                return

    def _catch_up(self) -> None:
        workshop, causes = workshop_for(self._root), list(self._causes)
        commit = workshop.store.log.head().last_change("sightings", "decisions", "deployments")
        if commit == self._done_at_commit and not causes:
            return
        try:
            self._progress("Loading the catalog", 0, 0)
            self._done_at_commit = commit
            current_catalog(workshop)
            behind = ranked_before(workshop) if causes else []
            if len(behind) <= LARGEST_BACKLOG or "pick" in causes:
                for number, chunk in enumerate(in_chunks(behind, SIGHTINGS_AT_ONCE)):
                    self._progress("Ranking again", number * SIGHTINGS_AT_ONCE, len(behind))
                    rank_again(workshop, chunk)
            self._progress("Proposing", 0, 0)
            refresh_proposals(workshop, self._progress)
        except _Interrupted:
            self._done_at_commit, causes = -1, []
            raise
        finally:
            del self._causes[: len(causes)]
            self._report = {}

    def _progress(self, activity: str, done: int, total: int) -> None:
        if self._stopping.is_set() or time.monotonic() < self._decided_at + QUIET_S:
            raise _Interrupted
        self._report = {"activity": activity, "done": done, "total": total}
