"""Brings stored sightings up to the present models and catalog. Ids and decisions stay as they are."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from wildprint.pipeline.catalog.evidence import corrected_side, corrections, load_coats
from wildprint.pipeline.catalog.extraction import extract_again, in_chunks, outdated
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.ingest.ranking import rank
from wildprint.pipeline.ingest.work import Job, Row, Sighting
from wildprint.pipeline.running import begin_run
from wildprint.pipeline.workshop import Workshop, in_parallel, workshop_for

_BEHIND = """
SELECT sighting_id FROM stored.sightings LEFT JOIN derived.verdicts USING (sighting_id)
WHERE individual IS NULL AND coalesce(standing, 'restored') = 'restored' AND (
    catalog_version IS DISTINCT FROM ?
    OR (call = 'new' AND catalog_commit < (SELECT max(known_since) FROM derived.known))
)
ORDER BY commit_number
"""

_CHOSEN = "SELECT sighting_id FROM derived.verdicts WHERE example OR standing = 'restored'"

Progress = Callable[[str, int, int], None]  # what is being done, how much of it is done, and how much there is


class Reprocessed(NamedTuple):
    extracted: int
    ranked: int


def reprocess(job: Job, progress: Progress) -> Reprocessed:
    workshop = workshop_for(job.project)
    kinds = workshop.store.rows(
        "SELECT kind, list(sighting_id ORDER BY commit_number) AS ids FROM stored.sightings GROUP BY 1"
    )
    # Every print is looked at, since only its source can tell of a changed calibration.
    stale = [
        key
        for row in kinds
        for key in (outdated(workshop, "coat", row["ids"]) if row["kind"] == "coat" else row["ids"])
    ]
    extracted = 0
    for number, chunk in enumerate(chunks := list(in_chunks(stale)), 1):
        extracted += extract_again(workshop, chunk)
        progress("Extracting", number, len(chunks))
    if extracted:
        workshop.catalog = None
    if behind := ranked_before(workshop):
        begin_run(job, "reprocess", [])
    for number, chunk in enumerate(chunks := list(in_chunks(behind)), 1):
        rank_again(workshop, chunk, job.run_id)
        progress("Ranking", number, len(chunks))
    return Reprocessed(extracted, len(behind))


def ranked_before(workshop: Workshop) -> list[str]:
    """The undecided sightings that were ranked against another catalog than the present one."""
    return list(workshop.store.query(_BEHIND, [current_catalog(workshop).version])["sighting_id"].to_pylist())


def rank_again(workshop: Workshop, sighting_ids: Collection[str], run_id: str | None = None) -> None:
    """One commit. The sightings must not be references, or they would match themselves."""
    store, catalog = workshop.store, current_catalog(workshop)
    rows = store.fetch("sightings", sighting_ids).to_pylist()
    coats, corrected = load_coats(workshop, sighting_ids), corrections(workshop, sighting_ids)
    traces = {row["sighting_id"]: row for row in store.fetch("traces", sighting_ids).to_pylist()}
    chosen = set(store.query(_CHOSEN)["sighting_id"].to_pylist())

    def ranked(row: Row) -> Row:
        key = row["sighting_id"]
        sighting = Sighting(
            row | {"side": corrected_side(row, corrected.get(key))}, None, traces.get(key), coats.get(key)
        )
        rank(catalog, sighting, even_if_set_aside=row["call"] is not None or key in chosen)
        return sighting.row | {"side": row["side"], "run_id": run_id or row["run_id"]}

    rows = in_parallel(ranked, rows)
    with store.transaction() as transaction:
        transaction.upsert("sightings", [row for row in rows if store.has("sightings", row["sighting_id"])])
