"""Turns the names on enrolled files into decisions, within the commit that stores them."""

from collections import defaultdict
from datetime import UTC, datetime

from wildprint.connectors.store.store import Store
from wildprint.pipeline.boxes import overlap
from wildprint.pipeline.catalog.names import Names
from wildprint.pipeline.ingest.work import Job, Outcome, Row, Sighting
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import WHOLE_PICTURE, Box
from wildprint.schemas.tables import ORIGIN

SAME_ANIMAL_OVERLAP = 0.5

_EARLIER = """
SELECT
    media_id, sighting_id, kind, seconds, x, y, w, h, path, individual, excluded,
    nullif(standing, 'restored') AS set_aside,
    sighting_id IN (SELECT sighting_id FROM derived.effects WHERE action = 'side') AS side_is_decided
FROM stored.sightings s LEFT JOIN derived.verdicts v USING (sighting_id)
WHERE media_id IN (SELECT unnest(?))
"""


class Enrolment:
    def __init__(self, store: Store, job: Job, stored_media: set[str]) -> None:
        self._names = Names(store)
        self._stamp = {"action": "enroll", "made_by": job.by, "made_at": datetime.now(UTC)}
        self._earlier: dict[str | None, list[Row]] = defaultdict(list)
        self._origins = {row["media_id"]: row for row in store.fetch("media", stored_media).to_pylist()}
        for row in store.rows(_EARLIER, [list(stored_media)]) if stored_media else ():
            self._earlier[row["media_id"]].append(row)

    def confirm(self, outcome: Outcome) -> list[Row]:
        """The decisions for one file. Sightings that are stored already are confirmed and leave the outcome."""
        earlier = self._earlier[outcome.media_id]
        twins = _twins([sighting.row for sighting in outcome.sightings], earlier)
        for sighting, twin in zip(outcome.sightings, twins, strict=True):
            if sighting.individual and (conflict := self._conflict(sighting, twin, earlier)):
                raise WildprintError(f"named {sighting.individual}, but {conflict}; `wildprint decide` can change that")
        animals = [one.individual and self._names.key_to_enrol(one.individual) for one in outcome.sightings]

        decisions, kept = [], []
        origin = self._origins.setdefault(outcome.media_id, outcome.media)
        for sighting, twin, animal in zip(outcome.sightings, twins, animals, strict=True):
            if twin is None:
                sighting.row |= {name: origin[name] for name in ORIGIN}
                twin = {**sighting.row, "individual": None}
                earlier.append(twin)
                kept.append(sighting)
            elif (side := sighting.row["listed_side"]) and not (twin.get("side_is_decided") or outcome.task.row_id):
                decisions.append({"effect": "side", "sighting_id": twin["sighting_id"], "value": side})
            if animal and twin["individual"] is None:
                twin["individual"] = sighting.individual
                decisions.append({"effect": "identity", "sighting_id": twin["sighting_id"], "animal": animal})
        outcome.sightings = kept
        return [self._stamp | decision for decision in decisions]

    def _conflict(self, sighting: Sighting, twin: Row | None, earlier: list[Row]) -> str | None:
        """What people have decided outranks a folder's name."""
        name = sighting.individual
        if twin is None:
            frame = [other for other in earlier if other.get("seconds") == sighting.row.get("seconds")]
            return "is confirmed in another box of it" if any(one["individual"] == name for one in frame) else None
        same = f"the same {'print' if twin['kind'] == 'print' else 'picture'}, {twin['path']},"
        if twin["individual"] is not None:
            return None if twin["individual"] == name else f"{same} is confirmed as {twin['individual']}"
        if twin.get("set_aside"):
            return f"{same} is set aside: {twin['set_aside']}"
        return f"{same} was rejected for that animal" if name in (twin.get("excluded") or ()) else None


def _twins(rows: list[Row], earlier: list[Row]) -> list[Row | None]:
    """Where animals overlap, a stored sighting is the twin of only the one that fits it best."""
    twins = [_twin(row, earlier, len(rows)) for row in rows]
    for twin in filter(None, twins.copy()):
        rivals = [at for at, other in enumerate(twins) if other is twin]
        if len(rivals) > 1:
            for _, at in sorted((overlap(_box(rows[at]), _box(twin)), at) for at in rivals)[:-1]:
                twins[at] = None
    return twins


def _twin(row: Row, earlier: list[Row], animals: int) -> Row | None:
    """The stored sighting of the same animal in the same file."""
    frame = [other for other in earlier if other.get("seconds") == row.get("seconds")]
    if row["kind"] == "print" or (len(frame) == animals == 1 and WHOLE_PICTURE in (_box(row), _box(frame[0]))):
        return frame[0] if frame else None
    best = max(frame, key=lambda other: overlap(_box(row), _box(other)), default=None)
    return best if best and overlap(_box(row), _box(best)) >= SAME_ANIMAL_OVERLAP else None


def _box(row: Row) -> Box:
    return Box(*(row[name] for name in "xywh"))
