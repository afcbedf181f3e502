"""Sets aside a file that crashes the process, so that it cannot stop every later run.

Any kill leaves suspects. Each is examined again in a process of its own, which first proves on a simulated picture
that it works. Only a file on which that process dies twice is rejected.
"""

import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from wildprint.connectors.pictures import read_metadata
from wildprint.connectors.sources import kind_of
from wildprint.connectors.sources.access import look_up
from wildprint.connectors.store.notes import read_notes
from wildprint.pipeline.ingest.committing import commit
from wildprint.pipeline.ingest.examining import examine
from wildprint.pipeline.ingest.hands import NOTES
from wildprint.pipeline.ingest.work import Job, Outcome, Task
from wildprint.pipeline.workshop import Workshop, workshop_for
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.signals import CRASHES

DEATHS_NEEDED = 2


def set_aside_crashers(workshop: Workshop, job: Job, tasks: Sequence[Task]) -> set[str]:
    """Try the suspects that dead processes have left, and return the paths of those that are now rejected."""
    left = [note for note in read_notes(workshop.store.folder / NOTES) if not note.alive]
    paths = sorted({str(path) for note in left for path in note.content or ()})
    listed = {task.file.path: task for task in tasks} if paths else {}
    suspects, guilty = [], []
    for path in paths:
        with suppress(OSError):  # out of reach, so it can do no harm for now
            suspects.append(listed.get(path) or Task(look_up(path)))
    while suspects:
        survived, cause = _trial(job, suspects)
        if cause and all(_trial(job, [suspects[survived]])[1] for _ in range(DEATHS_NEEDED - 1)):
            guilty.append(Outcome(suspects[survived], reason=f"it crashes the process that reads it ({cause})"))
        suspects = suspects[survived + 1 :]
    commit(workshop.store, job, guilty)
    for note in left:
        note.path.unlink(missing_ok=True)
    return {outcome.task.file.path for outcome in guilty}


def _trial(job: Job, tasks: list[Task]) -> tuple[int, str | None]:
    """How many of the tasks a new process gets through, and what it then died of."""
    ended = subprocess.run(
        [sys.executable, "-P", "-m", __name__], input=pickle.dumps((job, tasks)), capture_output=True, check=False
    )
    steps = ended.stdout.count(b"\n")
    if steps > len(tasks):
        return len(tasks), None
    if -ended.returncode not in CRASHES or not steps:
        last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise TrialFailed(f"cannot check the files of an interrupted run: {last_words or f'exit {ended.returncode}'}")
    return steps - 1, "out of memory" if ended.returncode == -signal.SIGKILL else signal.strsignal(-ended.returncode)


class TrialFailed(WildprintError, OSError):
    """The machine or the installation is at fault, or the trial was interrupted: no file is to blame."""


def _stand_trial(job: Job, tasks: list[Task]) -> None:
    """Prints a line once it works, and one after each task."""
    from wildprint.pipeline.simulate.coats import photograph

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    workshop = workshop_for(job.project)
    if any(kind_of(task.file.path) != "depth" and task.measurements is None for task in tasks):
        picture = photograph(0, 0, "left")
        workshop.appraiser.appraise(picture)
        if not job.cropped:
            workshop.finder.find(picture, [])
    print(flush=True)
    for task in tasks:
        with suppress(UnusableFile, OSError):
            read_metadata(task.file.path)
        examine(workshop, job, task, workshop.store.log.head())
        print(flush=True)


if __name__ == "__main__":
    _stand_trial(*pickle.load(sys.stdin.buffer))
