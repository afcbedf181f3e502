"""Walking a folder without opening its files."""

import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

from wildprint.connectors.sources.access import unreadable
from wildprint.connectors.sources.names import PROJECT_MARKER, folder_labels, is_junk_folder, is_media, stored_path
from wildprint.schemas.records import MediaFile


def list_folder(root: str, enrolling: bool) -> Iterator[MediaFile]:
    """Each folder's files by name, then its sub-folders by name. Links are followed, to each folder once."""
    seen: set[tuple[int, int]] = set()
    waiting: list[tuple[str, tuple[str, ...]]] = [(root, ())]
    while waiting:
        folder, below_root = waiting.pop()
        try:
            status = Path(folder).stat()
            if (status.st_dev, status.st_ino) in seen:
                continue
            if status.st_ino:  # some network shares number nothing
                seen.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=attrgetter("name"))
        except OSError as error:
            yield unreadable(folder, error)
            continue
        if below_root and any(entry.name == PROJECT_MARKER for entry in entries):
            continue

        labels = folder_labels(below_root) if enrolling else ()
        folders = []
        for entry in entries:
            try:
                if entry.is_dir():
                    if not is_junk_folder(entry.name):
                        folders.append((entry.path, (*below_root, entry.name)))
                elif is_media(entry.name):
                    status = entry.stat()
                    if entry.is_file():
                        yield MediaFile(stored_path(entry.path), status.st_size, status.st_mtime_ns, labels=labels)
            except OSError as error:
                if is_media(entry.name):
                    yield unreadable(entry.path, error)
        waiting += reversed(folders)
