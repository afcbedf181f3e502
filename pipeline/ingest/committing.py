"""Writes outcomes in one commit. Writing one twice changes nothing, so any step before this may be retried."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from wildprint.connectors.store.store import Store
from wildprint.connectors.store.transaction import Transaction
from wildprint.pipeline.ingest.enrolling import Enrolment
from wildprint.pipeline.ingest.work import Job, Outcome, Row, Sighting
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.tables import TABLES

_RANKING = ("call", "reference_id", "probability", "candidates", "catalog_version", "catalog_commit")

_SIGHTINGS_OF = """
SELECT media_id, list(sighting_id) AS ids, bool_or(sighting_id IN (SELECT sighting_id FROM derived.verdicts)) AS decided
FROM stored.sightings WHERE list_contains(?, media_id) GROUP BY media_id
"""


def commit(store: Store, job: Job, outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    with store.transaction() as transaction:
        rows: dict[str, list[Row]] = defaultdict(list)
        for outcome in _take_up_again(store, transaction, [one for one in outcomes if one.task.redo and one.media]):
            _add_media(rows, outcome)
            _add_sightings(rows, outcome)

        fresh = [outcome for outcome in outcomes if outcome.task.redo is None]
        stored = _present(store, "media", [outcome.media_id for outcome in fresh if outcome.media and outcome.media_id])
        enrolment = Enrolment(store, job, stored) if job.enrolling else None
        revised: list[Sighting] = []
        for outcome in fresh:
            if outcome.media is not None and outcome.media_id is not None:
                is_new, found = outcome.media_id not in stored, outcome.sightings
                try:
                    if enrolment:
                        rows["decisions"] += enrolment.confirm(outcome)
                except WildprintError as error:
                    outcome = Outcome(outcome.task, reason=str(error), settled=False)
                else:
                    if outcome.task.revises:
                        revised += found
                    if is_new:
                        stored.add(str(outcome.media_id))
                        _add_media(rows, outcome)
                    if is_new or enrolment:
                        _add_sightings(rows, outcome, to_earlier=not is_new)
            rows["files"].append(_file_row(job, outcome))
        _revise(store, transaction, revised)

        cameras = {row["camera_key"]: row for row in rows["cameras"]}
        rows["cameras"] = [cameras[key] for key in sorted(cameras.keys() - _present(store, "cameras", list(cameras)))]
        for table, added in rows.items():
            transaction.append(table, added)


def _present(store: Store, table: str, keys: list[str]) -> set[str]:
    return set(store.fetch(table, keys, [TABLES[table].names[0]]).column(0).to_pylist())


def _take_up_again(store: Store, transaction: Transaction, outcomes: list[Outcome]) -> list[Outcome]:
    """Delete the earlier results of these frames, except the sightings of those that a person has decided on."""
    if not outcomes:
        return []
    by_media = {str(outcome.media_id): outcome for outcome in outcomes}
    replaced = []
    for earlier in store.rows(_SIGHTINGS_OF, [list(by_media)]):
        if earlier["decided"]:
            kept = by_media[earlier["media_id"]]
            by_media[earlier["media_id"]] = replace(kept, media={**(kept.media or {}), "waiting": False}, sightings=[])
        else:
            replaced += earlier["ids"]
    for table in ("media", "thumbnails"):
        transaction.delete(table, by_media)
    for table in ("sightings", "crops", "traces"):
        transaction.delete(table, replaced)
    return list(by_media.values())


def _revise(store: Store, transaction: Transaction, edited: list[Sighting]) -> None:
    """Give stored prints their new values and rankings. A reference has met itself, so its ranking is dropped."""
    if not edited:
        return
    ranked = {sighting.row["sighting_id"]: sighting.row for sighting in edited}
    references = set(store.query("SELECT reference_id FROM derived.confirmed")["reference_id"].to_pylist())
    rows = []
    for row in store.fetch("sightings", ranked).to_pylist():
        ranking = {} if row["sighting_id"] in references else ranked[row["sighting_id"]]
        rows.append(row | {name: ranking.get(name) for name in _RANKING} | {"run_id": edited[0].row["run_id"]})
    transaction.upsert("sightings", rows)
    transaction.upsert("traces", [sighting.trace for sighting in edited if sighting.trace])


def _add_media(rows: dict[str, list[Row]], outcome: Outcome) -> None:
    rows["media"] += filter(None, [outcome.media])
    rows["cameras"] += filter(None, [outcome.camera])
    if outcome.thumbnail is not None:
        rows["thumbnails"].append({"media_id": outcome.media_id, "pixels": outcome.thumbnail})


def _add_sightings(rows: dict[str, list[Row]], outcome: Outcome, *, to_earlier: bool = False) -> None:
    for sighting in outcome.sightings:
        rows["sightings"].append(sighting.row | {"accompanied": to_earlier or len(outcome.sightings) > 1})
        rows["crops"] += filter(None, [sighting.crop])
        rows["traces"] += filter(None, [sighting.trace])


def _file_row(job: Job, outcome: Outcome) -> Row:
    file = outcome.task.file
    return {
        "path": file.path,
        "size": file.size,
        "modified_ns": file.modified_ns,
        "media_id": outcome.media_id,
        "reason": outcome.reason,
        "settled": outcome.settled,
        "run_id": job.run_id,
        "processed_at": datetime.now(UTC),
    }
