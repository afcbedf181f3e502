"""The commit log: one JSON line for each commit. A commit has happened once its line is whole.

The log is cut into segments, whose first line lists every live file, so that opening reads one short file.
"""

import json
import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from wildprint.schemas.errors import WildprintError
from wildprint.schemas.format import FORMAT_VERSION

COMMITS_PER_SEGMENT = 500


class Part(NamedTuple):
    """One Parquet file of a table."""

    table: str
    name: str
    rows: int
    size: int
    sha256: str
    newest: int  # the last commit that it has rows of


@dataclass(frozen=True)
class Snapshot:
    number: int = -1
    parts: dict[str, Part] = field(default_factory=dict)

    def of(self, table: str) -> list[Part]:
        return [part for part in self.parts.values() if part.table == table]

    def last_change(self, *tables: str) -> int:
        return max((part.newest for part in self.parts.values() if part.table in tables), default=0)

    def after(self, added: Iterable[Part], removed: Iterable[Part]) -> "Snapshot":
        gone = {part.name for part in removed}
        kept = {name: part for name, part in self.parts.items() if name not in gone}
        return Snapshot(self.number + 1, kept | {part.name: part for part in added})


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Log:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reading = threading.Lock()
        self._head = Snapshot()
        self._segment: Path | None = None
        self._offset = 0  # just past the segment's last whole line

    def head(self) -> Snapshot:
        """The latest commit. Reads only the lines that are new since the last call."""
        with self._reading:
            for segment in self._segments_newest_first():
                known, offset = (self._head, self._offset) if segment == self._segment else (Snapshot(), 0)
                number, parts = known.number, dict(known.parts)
                for line in _whole_lines(segment, offset):
                    number = _apply(line, parts, segment)
                    offset += len(line)
                if offset:
                    self._head, self._segment, self._offset = Snapshot(number, parts), segment, offset
                    break
            return self._head

    def history(self) -> Iterator[Snapshot]:
        """Every commit, from the latest back."""
        for segment in self._segments_newest_first():
            parts: dict[str, Part] = {}
            yield from reversed([Snapshot(_apply(line, parts, segment), dict(parts)) for line in _whole_lines(segment)])

    def append(self, snapshot: Snapshot) -> None:
        """Commit `snapshot`, which follows the head. The caller holds the store's lock."""
        head = self.head()
        if self._segment is None or snapshot.number % COMMITS_PER_SEGMENT == 0:
            segment, offset, before = self.folder / f"{snapshot.number:012}.jsonl", 0, {}
        else:
            segment, offset, before = self._segment, self._offset, head.parts
        entry = {
            "format": FORMAT_VERSION,
            "number": snapshot.number,
            "added": [part for name, part in snapshot.parts.items() if name not in before],
            "removed": [name for name in before if name not in snapshot.parts],
        }
        with segment.open("ab") as file:
            file.truncate(offset)  # a line that a killed writer left unfinished
            file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        sync(segment)
        if not offset:
            sync(self.folder)

    def _segments_newest_first(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*.jsonl"), reverse=True)


def _whole_lines(segment: Path, offset: int = 0) -> list[bytes]:
    with segment.open("rb") as file:
        file.seek(offset)
        return [line for line in file.read().splitlines(keepends=True) if line.endswith(b"\n")]


def _apply(line: bytes, parts: dict[str, Part], segment: Path) -> int:
    try:
        entry = json.loads(line)
        if entry["format"] > FORMAT_VERSION:
            raise WildprintError(
                f"the project has format {entry['format']}; upgrade wildprint, which reads up to {FORMAT_VERSION}"
            )
        for name in entry["removed"]:
            del parts[name]
        parts.update((part.name, part) for part in map(Part._make, entry["added"]))
        return int(entry["number"])
    except (ValueError, KeyError, TypeError):
        raise WildprintError(f"the commit log {segment} is damaged; bring it back from a backup") from None
