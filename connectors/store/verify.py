"""Checks a store against its commit log, and takes an unfinished copy back to its last whole commit."""

from collections.abc import Iterator

from wildprint.connectors.store.log import Part
from wildprint.connectors.store.parts import checksum
from wildprint.connectors.store.store import Store
from wildprint.schemas.errors import WildprintError


def fault(store: Store, part: Part) -> str | None:
    path = store.parts.path(part)
    if not path.is_file():
        return "missing"
    if path.stat().st_size != part.size:
        return f"{path.stat().st_size:,} bytes long instead of {part.size:,}"
    return None if checksum(path) == part.sha256 else "its content has changed"


def faults(store: Store) -> Iterator[dict[str, str]]:
    """Each file of the latest commit that is not as the log says."""
    for part in store.log.head().parts.values():
        if problem := fault(store, part):
            yield {"file": str(store.parts.path(part)), "problem": problem}


def restore(store: Store) -> int:
    """Commit the latest state whose files are all sound, and return how many commits that goes back."""
    sound: dict[Part, bool] = {}

    def is_sound(part: Part) -> bool:
        if part not in sound:
            sound[part] = fault(store, part) is None
        return sound[part]

    with store.transaction() as transaction:
        for snapshot in store.log.history():
            if store.is_whole(snapshot) and all(map(is_sound, snapshot.parts.values())):
                transaction.return_to(snapshot)
                return transaction.head.number - snapshot.number
    raise WildprintError(f"no commit of {store.root} is whole; bring the project back from a backup")
