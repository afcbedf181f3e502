"""What a watch tells other processes, through a note in the project."""

from pathlib import Path
from typing import NamedTuple

from wildprint.connectors.store.notes import read_notes

NOTES = "watching"


class WatchState(NamedTuple):
    backlog: int
    problem: str | None
    sources: dict[str, str | None]  # each with why it is out of reach


def watches(store_folder: Path) -> list[tuple[bool, WatchState]]:
    """Whether each watch is alive, and its last state. One that stopped in good order has left no note."""
    return [(note.alive, WatchState(*note.content)) for note in read_notes(store_folder / NOTES) if note.content]
