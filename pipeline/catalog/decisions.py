"""What people decide. Each decision is one commit to an append-only log, and can be undone.

An `id` is a sighting's, an encounter's or a proposal's; the last two stand for their sightings that are not set aside.
"""

import math
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from inspect import signature

from wildprint.connectors.sources.listings import side_name
from wildprint.connectors.store.store import Store
from wildprint.pipeline.boxes import intersection
from wildprint.pipeline.catalog.names import Names
from wildprint.pipeline.ingest.work import Row
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import Box

ACTIONS = (
    *("confirm", "reject", "new", "rename", "merge", "split", "link", "side", "box"),
    *("not-animal", "other-species", "restore", "pick", "undo"),
)

_GROUPS = """
SELECT sighting_id, encounter_id, proposal FROM sightings
WHERE status <> 'set_aside' AND (encounter_id IN (SELECT unnest($ids)) OR proposal IN (SELECT unnest($ids)))
"""

_TOGETHER = """
SELECT any_value(path) AS path FROM stored.sightings
WHERE sighting_id IN (
    SELECT unnest($ids::VARCHAR[])
    UNION
    SELECT reference_id FROM derived.confirmed JOIN derived.animals USING (individual)
    WHERE list_contains($keys, animal)
)
GROUP BY media_id, seconds HAVING count(*) > 1 LIMIT 1
"""

# After a merge, the individual may have been given a name that the animal merged into it had.
_NAME_TAKEN_OVER = """
WITH RECURSIVE
    merges AS (SELECT commit_number, animal, value AS target FROM derived.effects WHERE effect = 'merge'),
    parting (animal) AS (
        SELECT animal FROM merges WHERE commit_number = ?
        UNION ALL
        SELECT merges.animal FROM merges JOIN parting ON merges.target = parting.animal
    ),
    renamed AS (SELECT animal, value AS name FROM derived.effects WHERE effect = 'name')
SELECT name FROM renamed ANTI JOIN parting USING (animal)
WHERE lower(name) IN (
    SELECT lower(animal) FROM parting UNION SELECT lower(name) FROM renamed SEMI JOIN parting USING (animal)
)
"""


def decide(store: Store, by: str, action: str, arguments: Sequence[object], name: str | None = None) -> int:
    """Check and log one decision. Returns its id."""
    action = action.lower().replace("_", "-")
    if action not in ACTIONS:
        raise WildprintError(f"there is no decision called {action}; choose from {', '.join(ACTIONS)}")
    with store.transaction() as transaction:
        method: Callable[..., list[Row]] = getattr(_Effects(store), action.replace("-", "_"))
        try:
            bound = signature(method).bind(*map(str, arguments), **({} if name is None else {"name": name}))
        except TypeError:
            raise WildprintError(f"usage: {action} {method.__doc__}") from None
        effects = method(*bound.args, **bound.kwargs)
        stamp = {"action": action, "made_by": by, "made_at": datetime.now(UTC)}
        transaction.append("decisions", [stamp | effect for effect in effects])
    return transaction.number


def _on(sighting_ids: list[str], effect: str, **columns: object) -> list[Row]:
    return [{"effect": effect, "sighting_id": key, **columns} for key in sighting_ids]


class _Effects:
    """One method for each action, whose docstring is its usage."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names = Names(store)

    def confirm(self, individual: str, id: str, *ids: str) -> list[Row]:
        """INDIVIDUAL ID..."""
        return self._identify(self._sightings(id, *ids), self._names.key_of(individual))

    def reject(self, individual: str, id: str, *ids: str) -> list[Row]:
        """INDIVIDUAL ID..."""
        sightings, key = self._sightings(id, *ids), self._names.key_of(individual)
        confirmed = [sighting for sighting, animal in self._confirmed(sightings).items() if animal == key]
        return _on(sightings, "exclusion", animal=key) + _on(confirmed, "identity")

    def new(self, id: str, *ids: str, name: str | None = None) -> list[Row]:
        """ID... [--name NAME]"""
        return self._identify(self._sightings(id, *ids), self._names.key_for_new(name))

    def split(self, id: str, *ids: str, name: str | None = None) -> list[Row]:
        """ID... [--name NAME]"""
        if len(set(self._confirmed(self._sightings(id, *ids)).values())) != 1:
            raise WildprintError("split takes confirmed sightings of one individual; `new` names any others")
        return self.new(id, *ids, name=name)

    def rename(self, individual: str, new_name: str) -> list[Row]:
        """INDIVIDUAL NEW_NAME"""
        key = self._names.key_of(individual)
        return [{"effect": "name", "animal": key, "value": self._names.free_for(key, new_name)}]

    def merge(self, individual: str, into: str) -> list[Row]:
        """INDIVIDUAL INTO_INDIVIDUAL"""
        key, target = self._names.key_of(individual), self._names.key_of(into)
        if key == target:
            raise WildprintError(f"{individual} and {into} are one individual already")
        self._refuse_if_together([], [key, target])
        return [{"effect": "merge", "animal": key, "value": target}]

    def link(self, other: str, individual: str) -> list[Row]:
        """INDIVIDUAL_OR_ID INDIVIDUAL"""
        return self.merge(other, individual) if self._names.is_known(other) else self.confirm(individual, other)

    def side(self, side: str, id: str, *ids: str) -> list[Row]:
        """left|right|unknown|FOOT ID..."""
        value = side_name(side) or "unknown"
        if not re.fullmatch(r"unknown|(left|right)(-hind|-front)?", value):
            raise WildprintError(f"a side is left, right, unknown or a foot such as left-hind, not {side}")
        return _on(self._sightings(id, *ids), "side", value=value)

    def box(self, sighting_id: str, x: str, y: str, w: str, h: str) -> list[Row]:
        """SIGHTING_ID X Y W H"""
        rows = self._store.fetch("sightings", self._sightings(sighting_id)).to_pylist()
        if len(rows) > 1 or rows[0]["kind"] != "coat":
            raise WildprintError("a box belongs to one sighting of a coat")
        try:
            box = Box(*map(float, (x, y, w, h)))
        except ValueError:
            box = Box(*[math.nan] * 4)
        if not (all(value >= 0 for value in box) and max(box.x + box.w, box.y + box.h) <= 1 + 1e-6):
            raise WildprintError("a box is its left, top, width and height as fractions of the picture, from 0 to 1")
        if intersection(box, Box(*(rows[0][name] for name in "xywh"))) is None:
            raise WildprintError("that box misses the sighting; enrol the file with it to add another animal")
        return _on([rows[0]["sighting_id"]], "box", **box._asdict())

    def not_animal(self, id: str, *ids: str) -> list[Row]:
        """ID..."""
        return self._set_aside(self._sightings(id, *ids), "not an animal")

    def other_species(self, id: str, *ids: str) -> list[Row]:
        """ID..."""
        return self._set_aside(self._sightings(id, *ids), "other species")

    def restore(self, id: str, *ids: str) -> list[Row]:
        """ID..."""
        return _on(self._sightings(id, *ids, set_aside_too=True), "standing", value="restored")

    def pick(self, id: str, *ids: str) -> list[Row]:
        """ID..."""
        sightings = self._sightings(id, *ids, set_aside_too=True)
        return _on(sightings, "example") + _on(sightings, "standing", value="restored")

    def undo(self, decision_id: str | None = None) -> list[Row]:
        """[DECISION_ID]"""
        standing = self._store.rows(
            "SELECT decision_id FROM decisions WHERE NOT undone AND action <> 'undo'"
            " AND if($id::VARCHAR IS NULL, action <> 'enroll', decision_id::VARCHAR = $id) ORDER BY 1 DESC LIMIT 1",
            {"id": decision_id},
        )
        if not standing:
            which = "" if decision_id is None else f" {decision_id}"
            raise WildprintError(f"there is no decision{which} to undo; the view `decisions` lists them")
        for taken in self._store.rows(_NAME_TAKEN_OVER, [standing[0]["decision_id"]]):
            raise WildprintError(f"that would leave two individuals called {taken['name']}; undo its renaming first")
        return [{"effect": "undo", "value": str(standing[0]["decision_id"])}]

    def _identify(self, sightings: list[str], key: str) -> list[Row]:
        self._refuse_if_together(sightings, [key])
        return _on(sightings, "identity", animal=key)

    def _set_aside(self, sightings: list[str], reason: str) -> list[Row]:
        return _on(sightings, "standing", value=reason) + _on(list(self._confirmed(sightings)), "identity")

    def _refuse_if_together(self, sightings: list[str], keys: list[str]) -> None:
        for frame in self._store.rows(_TOGETHER, {"ids": sightings, "keys": keys}):
            raise WildprintError(f"that would make one individual of two animals seen together in {frame['path']}")

    def _confirmed(self, sightings: list[str]) -> dict[str, str]:
        rows = self._store.rows("FROM derived.confirmed WHERE reference_id IN (SELECT unnest(?))", [sightings])
        return {row["reference_id"]: self._names.key_of(row["individual"]) for row in rows}

    def _sightings(self, *ids: str, set_aside_too: bool = False) -> list[str]:
        found = {key for key in ids if re.fullmatch("[0-9a-f]{16}", key) and self._store.has("sightings", key)}
        groups = set(ids) - found
        query = _GROUPS.replace("status <> 'set_aside'", "true") if set_aside_too else _GROUPS
        for row in self._store.rows(query, {"ids": list(groups)}) if groups else ():
            found.add(row["sighting_id"])
            groups -= {row["encounter_id"], row["proposal"]}
        if groups:
            raise WildprintError(f"no sighting, open encounter or proposal has the id {min(groups)}")
        return sorted(found)
