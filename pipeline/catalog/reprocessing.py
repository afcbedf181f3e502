"""Brings stored sightings up to the present models and catalog. Ids and decisions stay as they are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wildprint.pipeline.catalog.evidence import corrected_side, corrections, load_coats
from wildprint.pipeline.catalog.extraction import SIGHTINGS_PER_COMMIT, extract_again, in_chunks, outdated
from wildprint.pipeline.catalog.references import current_catalog
from wildprint.pipeline.ingest.ranking import rank
from wildprint.pipeline.ingest.work import Job, Row, Sighting
from wildprint.pipeline.running import begin_run
from wildprint.pipeline.workshop import Workshop, in_parallel, workshop_for

MOST_COMMITS = 32
MOST_CROPS_HELD = 4096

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
    for number, chunk in enumerate(chunks := list(in_chunks(stale, min(_per_commit(stale), MOST_CROPS_HELD))), 1):
        extracted += extract_again(workshop, chunk)
        progress("Extracting", number, len(chunks))
    if extracted:
        workshop.catalog = None
    if behind := ranked_before(workshop):
        begin_run(job, "reprocess", [])
    rank_again(workshop, behind, job.run_id, progress)
    return Reprocessed(extracted, len(behind))


def ranked_before(workshop: Workshop) -> list[str]:
    """The undecided sightings that were ranked against another catalog than the present one."""
    return list(workshop.store.query(_BEHIND, [current_catalog(workshop).version])["sighting_id"].to_pylist())


def rank_again(
    workshop: Workshop, sighting_ids: Sequence[str], run_id: str | None = None, progress: Progress | None = None
) -> None:
    """The sightings must not be references, or they would match themselves. `progress` may raise to stop it."""
    store, done = workshop.store, 0
    for committed_together in in_chunks(sighting_ids, _per_commit(sighting_ids)):
        rows = []
        for chunk in in_chunks(committed_together):
            rows += _ranked(workshop, chunk, run_id)
            if progress:
                progress("Ranking", done := done + len(chunk), len(sighting_ids))
        with store.transaction() as transaction:
            present = set(store.fetch("sightings", committed_together, ["sighting_id"])["sighting_id"].to_pylist())
            transaction.upsert("sightings", [row for row in rows if row["sighting_id"] in present])


def _per_commit(sighting_ids: Sequence[str]) -> int:
    """Each commit rewrites whole files, and the old ones stay for a day, so a large job makes few commits."""
    return max(SIGHTINGS_PER_COMMIT, len(sighting_ids) // MOST_COMMITS)


def _ranked(workshop: Workshop, sighting_ids: Sequence[str], run_id: str | None) -> list[Row]:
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

    return in_parallel(ranked, rows)
