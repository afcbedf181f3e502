"""Keeps the number of files small, and deletes those that no reader can still need."""

import math
import time
from collections import defaultdict
from pathlib import Path

from wildprint.connectors.store.log import Part, Snapshot

FILES_PER_MERGE = 6
SMALLEST_TIER_BYTES = 256 * 1024
FULL_BYTES = 24 * 1024 * 1024
KEEP_REPLACED_S = 24 * 3600  # an open connection goes on reading the files of its commit


def merges_due(snapshot: Snapshot) -> list[list[Part]]:
    """Groups of files of like size to merge. A row is rewritten once a tier, so only a few times in all."""
    tiers = defaultdict(list)
    for part in snapshot.parts.values():
        if part.size < FULL_BYTES:
            tiers[part.table, max(0, math.ceil(math.log(part.size / SMALLEST_TIER_BYTES, FILES_PER_MERGE)))].append(
                part
            )
    return [parts[:FILES_PER_MERGE] for parts in tiers.values() if len(parts) >= FILES_PER_MERGE]


def delete_replaced(folder: Path, snapshot: Snapshot) -> None:
    """Delete what was replaced, or left by a killed writer, over a day ago. Replacing a file touches it."""
    expired = time.time() - KEEP_REPLACED_S
    for path in folder.glob("*/*.parquet"):
        if path.name not in snapshot.parts and path.stat().st_mtime < expired:
            path.unlink()
