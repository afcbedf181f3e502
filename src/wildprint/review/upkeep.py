"""Work that decisions call for, done while nobody is deciding: ranking the backlog again, and proposing individuals."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.catalog.reprocessing import rank_again, ranked_before
from wildprint.pipeline.ingest.work import Row
from wildprint.pipeline.population.proposals import refresh_proposals
from wildprint.pipeline.workshop import workshop_for
from wildprint.schemas.errors import WildprintError

QUIET_S = 3.0
LONGEST_REST_S = 60.0
# Storing rankings rewrites files, so in a larger project that is left to `wildprint reprocess`.
# Whatever a page shows is ranked afresh in any case.
SMALL_PROJECT = 10_000  # sightings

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
        self._rests_until = 0.0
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
        while not self._stopping.is_set():
            with suppress(WildprintError, OSError):  # a project that cannot be opened fails every page's request too
                self._catch_up()
            self._stopping.wait(QUIET_S / 3)

    def _catch_up(self) -> None:
        workshop, causes, started = workshop_for(self._root), list(self._causes), time.monotonic()
        head = workshop.store.log.head()
        commit = head.last_change("sightings", "decisions", "deployments")
        if not causes and (commit == self._done_at_commit or started < self._rests_until):
            return
        try:
            self._progress("Loading the catalog", 0, 0)
            current_catalog(workshop)
            if "pick" in causes or (causes and sum(part.rows for part in head.of("sightings")) <= SMALL_PROJECT):
                rank_again(workshop, ranked_before(workshop), progress=self._progress)
            self._progress("Proposing", 0, 0)
            refresh_proposals(workshop, self._progress)
            self._report = {}
        except _Interrupted:
            self._report = {}
            return
        except Exception as error:  # shown on every page, and tried again after the next commit
            self._report = {"problem": str(error)}
        del self._causes[: len(causes)]
        # Beside a busy `watch` there is always a new commit, so it rests for longer than it has worked.
        now = time.monotonic()
        self._done_at_commit, self._rests_until = commit, now + min(3 * (now - started), LONGEST_REST_S)

    def _progress(self, activity: str, done: int, total: int) -> None:
        if self._stopping.is_set() or time.monotonic() < self._decided_at + QUIET_S:
            raise _Interrupted
        self._report = {"activity": activity, "done": done, "total": total}
