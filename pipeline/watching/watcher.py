"""The loop: take the files that are ready, run one bounded pipeline over them, and only then answer their feeds."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import duckdb

from wildprint.connectors.credentials import without_credentials
from wildprint.connectors.feeds import Feed
from wildprint.connectors.feeds.feed import LONGEST_RECONNECT_S, back_off_s
from wildprint.connectors.sources import kind_of
from wildprint.connectors.store.notes import Note, read_notes
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.ingest.homes import move_to_better_homes
from wildprint.pipeline.ingest.listing import new_tasks
from wildprint.pipeline.ingest.work import Job, Task, new_run_id
from wildprint.pipeline.running import begin_run, process, runner_for
from wildprint.pipeline.transforms.standing import StandingPipeline
from wildprint.pipeline.watching.late_colors import LateColors
from wildprint.pipeline.watching.readiness import is_stalled_video, look_at
from wildprint.pipeline.watching.room import Entry, WaitingRoom
from wildprint.pipeline.watching.state import NOTES, WatchState
from wildprint.pipeline.workshop import Workshop, in_parallel, workshop_for

STALLED_VIDEO_PATIENCES = 20
BATCH_S = 5.0  # long enough to hide a pipeline's fixed cost, and short enough to stop on
CLUSTER_BATCH_S = 30.0
FEWEST_IN_BATCH = 64
SOONEST_LOOK_S, LATEST_LOOK_S = 0.1, 2.0
TICK_S = 0.5

_COMMITTED = """
SELECT
    path, media_id, reason, settled,
    (SELECT count(*) FROM stored.sightings WHERE commit_number > $since AND run_id = $run) AS sightings
FROM stored.files WHERE commit_number > $since AND run_id = $run
"""

logger = logging.getLogger(__name__)


class Watcher:
    def __init__(self, job: Job, feeds: Sequence[Feed], beam_options: Sequence[str], patience_s: float) -> None:
        self.job, self.feeds, self.room = job, feeds, WaitingRoom()
        self.counts = Counter(files=0, rejected=0, sightings=0, failed_batches=0)
        self.problem: str | None = "starting"  # why nothing can be committed
        self._warm = False
        self.turned = time.monotonic()  # when the loop last came round
        self.last_commit: float | None = None  # seconds since 1970
        self._beam_options, self._patience_s = beam_options, patience_s
        self._standing = self._standing_pipeline()
        self._batch_s = BATCH_S if self._standing else CLUSTER_BATCH_S
        self._batch_size = FEWEST_IN_BATCH
        self._on_record: Workshop | None = None
        self._late_colors = LateColors()

    @property
    def backlog(self) -> int:
        return len(self.room) + sum(feed.backlog for feed in self.feeds)

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set and the batch in hand is committed."""
        workshop = workshop_for(self.job.project)
        for left in read_notes(workshop.store.folder / NOTES):
            if not left.alive:
                left.path.unlink(missing_ok=True)
        note = Note(workshop.store.folder / NOTES)
        threads = [threading.Thread(target=feed.follow, args=(self.room,), daemon=True) for feed in self.feeds]
        for thread in threads:
            thread.start()
        try:
            self._loop(stop, note)
            note.remove()
        finally:
            self._close_pipeline()
            self.room.close()
            for feed in self.feeds:
                feed.stop()
            deadline = time.monotonic() + BATCH_S
            for thread in threads:
                thread.join(max(0.0, deadline - time.monotonic()))

    def _loop(self, stop: threading.Event, note: Note) -> None:
        failures, noted = 0, None
        while not stop.is_set():
            self.turned = time.monotonic()
            if noted != (noted := self._state()):
                note.write(noted)
            try:
                if not self._warm:
                    self._warm_up()
                elif entries := self.room.due(TICK_S):
                    self._take(entries)
                self._add_late_colors()
                self.problem, failures = None, 0
            except (OSError, duckdb.IOException) as error:
                # A full disk, or a cluster out of reach. The files stay where they are, unanswered.
                self.problem, failures = without_credentials(str(error)), failures + 1
                self.counts["failed_batches"] += 1
                logger.error("cannot commit", extra={"reason": self.problem})
                note.write(noted := self._state())
                stop.wait(back_off_s(failures, LONGEST_RECONNECT_S))

    def _standing_pipeline(self) -> StandingPipeline | None:
        runner = runner_for(*self._beam_options)
        return StandingPipeline(self.job, runner) if runner.is_serial else None

    def _close_pipeline(self) -> None:
        if self._standing:
            self._standing.close()

    def _state(self) -> WatchState:
        return WatchState(self.backlog, self.problem, {feed.name: feed.problem for feed in self.feeds})

    def _warm_up(self) -> None:
        """So that the first file is as quick as the rest."""
        workshop = workshop_for(self.job.project)
        if len(current_catalog(workshop).features) and not self.job.cropped:
            _ = workshop.finder
        if self._standing:
            self._standing.run([])
        self._warm = True
        logger.info("watching", extra={"project": self.job.project, "sources": [feed.name for feed in self.feeds]})

    def _take(self, entries: list[Entry]) -> None:
        workshop = workshop_for(self.job.project)
        if unchecked := [entry for entry in entries if not entry.task or self.problem]:
            new = new_tasks(workshop.store, self.job, [Task(entry.arrival.file) for entry in unchecked])
            by_path = {task.file.path: task for task in new}
            for entry in unchecked:
                entry.task = by_path.get(entry.path)
                if not entry.task:
                    self.room.release([entry], done=not entry.arrival.file.problem)
        # In the order of their names, a camera's frames find their backgrounds stored. None waits long for that.
        entries = sorted((one for one in entries if one.task), key=lambda one: (one.arrived // 60, one.path))
        ready: dict[Entry, Task] = {}
        while entries and len(ready) < self._batch_size:
            some, entries = entries[: self._batch_size - len(ready)], entries[self._batch_size - len(ready) :]
            ready |= {entry: task for entry, task in zip(some, in_parallel(self._task, some), strict=True) if task}
        if ready:
            self._commit(workshop, ready)

    def _task(self, entry: Entry) -> Task | None:
        """Where the entry's file is ready; otherwise the entry is put off or handed back."""
        listed, now = entry.arrival.file, time.monotonic()
        try:
            look = look_at(listed, closed=entry.arrival.closed, earlier=entry.look)
        except OSError:
            self.room.release([entry], done=False)
            return None
        if look.file.problem and not listed.problem:  # renamed, removed, or on a share that has dropped
            self.room.release([entry], done=False)
            return None
        if look != entry.look:
            entry.changed = now
        entry.look = look
        found, quiet_s = look.file, now - entry.changed
        if not look.ready and quiet_s < self._patience_s:
            entry.due = now + min(max(SOONEST_LOOK_S, quiet_s / 4), LATEST_LOOK_S)
        elif not look.ready and quiet_s < STALLED_VIDEO_PATIENCES * self._patience_s and is_stalled_video(found):
            entry.due = now + self._patience_s
        else:
            assert entry.task is not None
            file = replace(listed, size=found.size, modified_ns=found.modified_ns, problem=found.problem)
            return replace(entry.task, file=file)
        return None

    def _process(self, tasks: list[Task]) -> None:
        process(self.job, tasks, self._beam_options, self._standing.run if self._standing else None)

    def _add_late_colors(self) -> None:
        if self._on_record and (tasks := self._late_colors.arrived(self._on_record.store)):
            self._process(tasks)
            self._late_colors.forget(tasks)
            logger.info("traced again with colour", extra={"captures": len(tasks)})

    def _commit(self, workshop: Workshop, ready: dict[Entry, Task]) -> None:
        tasks, started = list(ready.values()), time.monotonic()
        if self._on_record not in (None, workshop):  # changed settings make a new run
            self._close_pipeline()
            self.job, self._on_record = replace(self.job, run_id=new_run_id()), None
            self._standing = self._standing_pipeline()
        if self._on_record is None:
            begin_run(self.job, "watch", [feed.name for feed in self.feeds], tasks)
            self._on_record = workshop
        since = workshop.store.log.head().number
        self._process(tasks)
        rows = workshop.store.rows(_COMMITTED, {"since": since, "run": self.job.run_id})
        read = {row["path"]: row["media_id"] for row in rows if row["media_id"]}
        if read.keys() - workshop.store.fetch("media", read.values(), ["path"])["path"].to_pylist():  # some are copies
            move_to_better_homes(workshop.store)
        settled = {row["path"] for row in rows if row["settled"]}
        self.room.release([entry for entry in ready if entry.path in settled], done=True)
        self.room.release([entry for entry in ready if entry.path not in settled], done=False)
        for entry, task in ready.items():
            if entry.path in settled and kind_of(entry.path) == "depth" and entry.look and not entry.look.color:
                self._late_colors.expect(task)

        seconds = time.monotonic() - started
        if len(tasks) >= self._batch_size or seconds > self._batch_s:
            self._batch_size = max(FEWEST_IN_BATCH, round(len(tasks) * min(self._batch_s / seconds, 4)))
        rejects = [row for row in rows if row["reason"]]
        for row in rejects:
            logger.warning("rejected", extra={"path": row["path"], "reason": row["reason"], "final": row["settled"]})
        counts = {"files": len(rows), "rejected": len(rejects), "sightings": rows[0]["sightings"] if rows else 0}
        self.counts.update(counts)
        self.last_commit = time.time()
        logger.info("committed", extra={**counts, "seconds": round(seconds, 3), "backlog": self.backlog})
