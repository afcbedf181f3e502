"""Keeps a note of the files that this process is decoding, which names the suspects should it crash."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wildprint.connectors.store.notes import Note

NOTES = "decoding"


class Hands:
    def __init__(self, store_folder: Path) -> None:
        self._note = Note(store_folder / NOTES)
        self._paths: list[str] = []
        self._lock = threading.Lock()

    @contextmanager
    def holding(self, path: str) -> Iterator[None]:
        with self._lock:
            self._paths.append(path)
            self._note.write(self._paths)
        try:
            yield
        finally:
            with self._lock:
                self._paths.remove(path)
                self._note.write(self._paths)

    def __del__(self) -> None:
        self._note.remove()
