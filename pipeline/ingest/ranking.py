"""Screens sightings by species and ranks them against the catalog."""

from functools import partial

from wildprint.pipeline.catalog.references import Catalog, current_catalog
from wildprint.pipeline.identify.ranking import Ranking
from wildprint.pipeline.ingest.work import Job, Outcome, Sighting
from wildprint.pipeline.workshop import in_parallel, workshop_for


def rank_batch(job: Job, outcomes: list[Outcome]) -> list[Outcome]:
    sightings = [sighting for outcome in outcomes for sighting in outcome.sightings]
    if unnamed := [sighting for sighting in sightings if not (job.enrolling and sighting.individual)]:
        catalog = current_catalog(workshop_for(job.project))
        in_parallel(partial(rank, catalog, even_if_set_aside=job.cropped), unnamed)
    for sighting in sightings:
        sighting.coat = None
    return outcomes


def rank(catalog: Catalog, sighting: Sighting, *, even_if_set_aside: bool) -> None:
    """Fill in the ranking columns of the sighting's row."""
    row, coat = sighting.row, sighting.coat
    row |= {"catalog_version": catalog.version, "catalog_commit": catalog.commit}
    row["other_species"] = coat is not None and not catalog.gate.admits(coat.embedding)
    ranking: Ranking | None = None
    if sighting.trace is not None:
        ranking = catalog.prints.rank(dict(sighting.trace["measurements"]), row["side"], row["poor_trace"])
    elif coat is not None and (even_if_set_aside or not (row["other_species"] or row["unfit"])):
        ranking = catalog.coats.rank(coat)
    candidates = ranking.candidates if ranking else []
    row["call"] = ranking.call if ranking else None
    row["candidates"] = [
        {"reference_id": one.reference_id, "score": one.score, "probability": one.probability} for one in candidates
    ]
    row |= {name: row["candidates"][0][name] if candidates else None for name in ("reference_id", "probability")}
    if row["call"] == "matched":  # its pattern is better evidence than its looks
        row |= {"other_species": False, "unfit": None}
    nothing_to_go_by = coat is not None and not (candidates or catalog.gate.knows_species)
    if row["call"] == "new" and nothing_to_go_by and row["w"] * row["h"] < 1:  # most of what traps see is other species
        row["call"] = "review"
