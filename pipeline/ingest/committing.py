"""Writes outcomes in one commit. Writing one twice changes nothing, so any step before this may be retried."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from wildprint.connectors.store.store import Store
from wildprint.connectors.store.transaction import Transaction
from wildprint.pipeline.ingest.correcting import add_cameras, correct, sightings_of
from wildprint.pipeline.ingest.enrolling import Enrolment
from wildprint.pipeline.ingest.work import Job, Outcome, Row
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.tables import TABLES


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
        corrections, aliases = [], {}
        for outcome in fresh:
            is_new, is_correction = outcome.media_id not in stored, False
            if outcome.media is not None and outcome.media_id is not None:
                as_found = replace(outcome)
                try:
                    if enrolment:
                        rows["decisions"] += enrolment.confirm(outcome)
                except WildprintError as error:
                    outcome = Outcome(outcome.task, reason=str(error), settled=False)
                else:
                    if is_new:
                        stored.add(str(outcome.media_id))
                        _add_media(rows, outcome)
                    elif is_correction := outcome.is_correction:
                        corrections.append(as_found)
                    if is_new or enrolment:
                        _add_sightings(rows, outcome, to_earlier=not is_new)
            if outcome.alias and not store.has("aliases", outcome.alias):
                aliases[outcome.alias] = outcome.media_id
            rows["files"].append(_file_row(job, outcome) | {"corrected": is_correction})

        rows["aliases"] = [{"content_key": key, "media_id": media_id} for key, media_id in aliases.items()]
        add_cameras(transaction, rows.pop("cameras", []))
        for table, added in rows.items():
            transaction.append(table, added)
        if corrections:
            correct(store, transaction, corrections, rows["sightings"])


def _present(store: Store, table: str, keys: list[str]) -> set[str]:
    return set(store.fetch(table, keys, [TABLES[table].names[0]]).column(0).to_pylist())


def _take_up_again(store: Store, transaction: Transaction, outcomes: list[Outcome]) -> list[Outcome]:
    """Delete the earlier results of these frames, except the sightings of those that a person has decided on."""
    if not outcomes:
        return []
    by_media = {str(outcome.media_id): outcome for outcome in outcomes}
    replaced = []
    for key, earlier in sightings_of(store, [*by_media]).items():
        if any(row["decided"] for row in earlier):
            kept = by_media[key]
            by_media[key] = replace(kept, media={**(kept.media or {}), "waiting": False}, sightings=[])
        else:
            replaced += [row["sighting_id"] for row in earlier]
    for table in ("media", "thumbnails"):
        transaction.delete(table, by_media)
    for table in ("sightings", "crops", "traces"):
        transaction.delete(table, replaced)
    return list(by_media.values())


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
        "said": file.said,
        "media_id": outcome.media_id,
        "reason": outcome.reason,
        "settled": outcome.settled,
        "run_id": job.run_id,
        "processed_at": datetime.now(UTC),
    }
