"""A local pipeline that stays up between batches, since building one takes longer than a picture does."""

import queue
import threading
import uuid
from collections.abc import Iterator

import apache_beam as beam

from wildprint.pipeline.catalog.extraction import in_chunks
from wildprint.pipeline.ingest.work import Job, Task
from wildprint.pipeline.transforms.batch import Batch
from wildprint.pipeline.transforms.runners import Runner
from wildprint.pipeline.transforms.steps import TASKS_PER_BATCH, CommitRows, ExtractSightings, RankSightings

# Beam pickles what a transform holds, so the source finds its queues by a name.
_standing: dict[str, "StandingPipeline"] = {}


class StandingPipeline:
    """One bounded pipeline, whose source waits for tasks until `close`. After an error, the next `run` starts anew."""

    def __init__(self, job: Job, runner: Runner) -> None:
        self._job, self._runner = job, runner
        self._thread: threading.Thread | None = None

    def _start(self) -> None:
        if self._thread is None:
            self._tasks: queue.SimpleQueue[list[Task] | None] = queue.SimpleQueue()
            self._endings: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
            self._thread = threading.Thread(target=self._stand, daemon=True)
            self._thread.start()

    def run(self, tasks: list[Task]) -> None:
        """Returns once they are committed."""
        self._start()
        self._tasks.put(tasks)
        if error := self._endings.get():
            self.close()
            raise error

    def close(self) -> None:
        if self._thread is not None:
            self._tasks.put(None)
            self._thread.join()
            self._thread = None

    def batches(self) -> Iterator[Batch]:
        # The runner fuses the steps, so a batch has passed through them all when `yield` returns.
        while (tasks := self._tasks.get()) is not None:
            yield from map(Batch, in_chunks(tasks, TASKS_PER_BATCH))
            yield Batch()  # makes the sink commit
            self._endings.put(None)

    def _stand(self) -> None:
        name, job = uuid.uuid4().hex, self._job
        _standing[name] = self
        try:
            with self._runner.pipeline() as pipeline:
                tasks = pipeline | beam.Impulse() | beam.FlatMap(_batches, name).with_output_types(Batch)
                tasks | ExtractSightings(job) | RankSightings(job) | CommitRows(job)
        except BaseException as error:
            self._endings.put(error)
        finally:
            del _standing[name]


def _batches(_: bytes, name: str) -> Iterator[Batch]:
    return _standing[name].batches()
