"""What a process is doing, in a small file that it keeps locked. A note that nobody holds was left by a dead one."""

import fcntl
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple


class Note:
    def __init__(self, folder: Path) -> None:
        self._path = folder / f"{uuid.uuid4().hex}.json"
        self._descriptor: int | None = None
        self._length = 0

    def write(self, content: object) -> None:
        """One thread at a time. No work depends on a note, so a full disk is no error here."""
        with suppress(OSError):
            if self._descriptor is None or not os.fstat(self._descriptor).st_nlink:
                self.remove()
                self._path.parent.mkdir(exist_ok=True)
                self._descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o666)
                fcntl.flock(self._descriptor, fcntl.LOCK_EX)
            text = json.dumps(content).ljust(self._length).encode()  # one write, so that no death leaves half
            self._length = os.pwrite(self._descriptor, text, 0)

    def remove(self) -> None:
        if self._descriptor is not None:
            self._path.unlink(missing_ok=True)
            os.close(self._descriptor)
            self._descriptor = None


class FoundNote(NamedTuple):
    path: Path
    alive: bool
    content: Any  # None where it cannot be read


def read_notes(folder: Path) -> Iterator[FoundNote]:
    for path in sorted(folder.glob("*.json")):
        alive, content = False, None
        with suppress(OSError, ValueError), path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                alive = True
            content = json.load(file)
        yield FoundNote(path, alive, content)
