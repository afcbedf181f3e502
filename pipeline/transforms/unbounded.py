"""The pipeline for a stream of messages that name files, on a streaming runner such as Flink or Dataflow.

Encounters are derived in SQL, so nothing is windowed by time, and no message is too late.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from wildprint.connectors.feeds.messages import AllowedPaths, RefusedMessage, named_file, parse_message
from wildprint.pipeline.ingest.committing import commit
from wildprint.pipeline.ingest.examining import examine_batch
from wildprint.pipeline.ingest.listing import new_tasks
from wildprint.pipeline.ingest.ranking import rank_batch
from wildprint.pipeline.ingest.work import Job, Outcome, Task
from wildprint.pipeline.running import plan_and_run
from wildprint.pipeline.transforms.steps import TASKS_PER_BATCH
from wildprint.pipeline.workshop import workshop_for


class Receipt(NamedTuple):
    """What became of one message. It is emitted after its file's commit."""

    message: bytes
    reason: str | None = None  # why the message or its file could not be used
    retry: bool = False  # publish it again later: the cause may pass


class IdentifyStream(beam.PTransform):
    """Messages (bytes, as `wildprint watch` takes from NATS) to one `Receipt` each.

    A folder's messages are gathered for at most `gather_s` seconds, then extracted, ranked and committed.
    """

    def __init__(self, job: Job, allow: Sequence[str], gather_s: float = 1) -> None:
        super().__init__()
        self.job, self.allowed, self.gather_s = job, AllowedPaths(allow), gather_s

    def expand(self, messages: Any) -> Any:
        return (
            messages
            | beam.WindowInto(GlobalWindows())
            | beam.Map(_by_folder, self.allowed).with_output_types(tuple[str, bytes])
            | beam.GroupIntoBatches(TASKS_PER_BATCH, self.gather_s)
            | beam.FlatMap(_identify, self.job, self.allowed).with_output_types(Any)
        )


def _by_folder(message: bytes, allowed: AllowedPaths) -> tuple[str, bytes]:
    """A runner works on one key at a time, so a camera's frames find the ones before them stored."""
    try:
        return allowed.resolve(parse_message(message).path).rpartition("/")[0], message
    except RefusedMessage:
        return "", message


def _identify(batch: tuple[str, Iterable[bytes]], job: Job, allowed: AllowedPaths) -> Iterator[Receipt]:
    """One step and not three, since each batch is planned from what the one before it has committed."""
    named = []
    for message in batch[1]:
        try:
            named.append((message, named_file(message, allowed)))
        except (RefusedMessage, OSError) as error:
            yield Receipt(message, str(error), retry=isinstance(error, OSError))
    workshop = workshop_for(job.project)
    listed = {file.path: Task(file) for _, file in named if file}
    outcomes: dict[str, Outcome] = {}
    plan_and_run(workshop, job, new_tasks(workshop.store, job, [*listed.values()]), partial(_commit, job, outcomes))
    for message, file in named:
        if file and (outcome := outcomes.get(file.path)):
            yield Receipt(message, outcome.reason, retry=not outcome.settled)
        else:
            yield Receipt(message, problem := file.problem if file else None, retry=problem is not None)


def _commit(job: Job, outcomes: dict[str, Outcome], tasks: list[Task]) -> None:
    made = rank_batch(job, examine_batch(job, tasks))
    commit(workshop_for(job.project).store, job, made)
    outcomes |= {outcome.task.file.path: outcome for outcome in made if not outcome.task.redo}
