"""Keeps the table of proposals up to date, under ids that last."""

import threading
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from wildprint.connectors.store.store import Store
from wildprint.pipeline.catalog.reprocessing import Progress
from wildprint.pipeline.population.coat_links import coat_links, compared_so_far
from wildprint.pipeline.population.grouping import propose
from wildprint.pipeline.population.look_alikes import typicality
from wildprint.pipeline.population.pool import Unmatched, unmatched_encounters
from wildprint.pipeline.population.trail_links import trail_links
from wildprint.pipeline.workshop import Workshop

TYPICAL_ALONE = 0.85  # an odd picture that matches nothing is more often a part of an animal than a new one

_NO_SIGHTING = "0" * 16  # its row holds the highest id ever given, so that no id comes to mean another animal

_PRESENT = """
SELECT sighting_id, proposal, sighting_id IN (SELECT reference_id FROM derived.confirmed) AS confirmed
FROM stored.proposals
"""


class Proposed(NamedTuple):
    proposals: int
    encounters: int  # in those proposals
    waiting: int  # unmatched encounters past the limit


_refreshing = threading.Lock()
_latest: WeakKeyDictionary[Workshop, tuple[int, Proposed]] = WeakKeyDictionary()


def refresh_proposals(workshop: Workshop, progress: Progress | None = None) -> Proposed:
    """Group the unmatched encounters afresh, by the rankings that are stored. `progress` may raise to stop it."""
    with _refreshing:
        changed = workshop.store.log.head().last_change("sightings", "decisions", "deployments")
        if workshop not in _latest or _latest[workshop][0] != changed:
            _latest[workshop] = changed, _refresh(workshop, progress or (lambda activity, done, total: None))
        return _latest[workshop][1]


def _refresh(workshop: Workshop, progress: Progress) -> Proposed:
    pool, waiting = unmatched_encounters(workshop.store, compared_so_far(workshop))
    groups = []
    for kind, links in (("coat", coat_links), ("print", trail_links)):
        encounters = [one for one in pool if one.kind == kind]
        proposed = propose(encounters, links(workshop, encounters, progress))
        groups += [[encounters[member] for member in members] for members in proposed]
    groups = _of_the_species(workshop, pool, groups)
    _store(workshop.store, [[key for one in group for key in one.sighting_ids] for group in groups])
    return Proposed(len(groups), sum(map(len, groups)), waiting)


def _of_the_species(workshop: Workshop, pool: list[Unmatched], groups: list[list[Unmatched]]) -> list[list[Unmatched]]:
    pictures = [one.shown[0].sighting_id for one in pool if one.kind == "coat"]
    shares = typicality(workshop, pictures) if groups and pictures else {}

    def fits(group: list[Unmatched]) -> bool:
        own = [shares.get(one.shown[0].sighting_id, 1) for one in group]
        return own[0] >= TYPICAL_ALONE if len(group) == 1 else 2 * own.count(0) <= len(own)

    return list(filter(fits, groups))


def _store(store: Store, groups: Sequence[Collection[str]]) -> None:
    with store.transaction() as transaction:
        present = store.rows(_PRESENT)
        before = {row["sighting_id"]: row["proposal"] for row in present}
        # The views hide an accepted proposal. It stays here so that an undo brings it back.
        accepted = {row["sighting_id"]: row["proposal"] for row in present if row["confirmed"]}
        after = accepted | with_lasting_ids(groups, before)
        if after != before:
            transaction.replace("proposals", [{"sighting_id": key, "proposal": name} for key, name in after.items()])


def with_lasting_ids(groups: Sequence[Collection[str]], before: Mapping[str, str]) -> dict[str, str]:
    """Each sighting's proposal. An id goes to the group that has most of the sightings that bore it."""
    highest = max((int(name.removeprefix("P-")) for name in before.values()), default=0)
    overlaps = Counter((number, before[key]) for number, group in enumerate(groups) for key in group if key in before)
    heirs: dict[int, str] = {}
    inherited: set[str] = set()
    for number, name in sorted(overlaps, key=lambda claim: (-overlaps[claim], claim)):
        if number not in heirs and name not in inherited:
            heirs[number] = name
            inherited.add(name)
    for number in sorted(set(range(len(groups))) - heirs.keys()):
        highest += 1
        heirs[number] = f"P-{highest:03}"
    named = {key: heirs[number] for number, group in enumerate(groups) for key in group}
    return named | ({_NO_SIGHTING: f"P-{highest:03}"} if highest else {})
