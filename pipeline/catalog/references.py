"""The catalog in memory. DuckDB selects the references; their features reach the kernels through Arrow."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wildprint.connectors.store.store import Store
from wildprint.pipeline.catalog.evidence import corrections, load_coats, stored_embedding
from wildprint.pipeline.catalog.extraction import extract_again, in_chunks, outdated
from wildprint.pipeline.identify.matching import Index
from wildprint.pipeline.ingest.work import Row
from wildprint.pipeline.locate.screening import SpeciesGate
from wildprint.pipeline.workshop import Workshop, in_parallel
from wildprint.schemas.keys import key_of

if TYPE_CHECKING:
    from wildprint.pipeline.prints.index import PrintIndex

_MEMBERS = """
SELECT reference_id, individual, kind, side, trail FROM catalog
UNION ALL
SELECT sighting_id, NULL, 'example', NULL, NULL FROM derived.verdicts
WHERE example AND coalesce(standing, 'restored') = 'restored'
ORDER BY 1, 3
"""
_REFERENCE = {name: pa.string() for name in ("reference_id", "individual", "side", "trail")}


@dataclass(frozen=True)
class Catalog:
    version: str  # changes whenever a ranking might
    commit: int  # the last decision that it reflects
    changes: tuple[int, int]  # when decisions and the print model last changed
    measured: int  # when a reference print's measurements last changed
    coats: Index
    gate: SpeciesGate
    features: pa.Table
    measurements: pa.Table

    @cached_property
    def prints(self) -> "PrintIndex":
        from wildprint.pipeline.prints.index import PrintIndex

        return PrintIndex(self.measurements)


def current_catalog(workshop: Workshop) -> Catalog:
    """Loads only what has changed, and first stores the features of any reference that lacks present ones."""
    with workshop.loading:
        head = workshop.store.log.head()
        changes = head.last_change("decisions"), head.last_change("print_model")
        catalog = workshop.catalog
        if catalog is None or catalog.changes != changes or _measured_again(workshop.store, catalog):
            catalog = workshop.catalog = _load(workshop, changes)
        return catalog


def _measured_again(store: Store, catalog: Catalog) -> bool:
    printed = catalog.measurements["reference_id"].to_pylist()
    return bool(printed) and _last_measured(store, printed) != catalog.measured


def _last_measured(store: Store, printed: Collection[str]) -> int:
    return int(max(store.fetch("traces", printed, ["commit_number"])["commit_number"].to_pylist(), default=0))


def _load(workshop: Workshop, changes: tuple[int, int]) -> Catalog:
    store = workshop.store
    members = store.rows(_MEMBERS)
    pictured = {row["reference_id"] for row in members if row["kind"] != "print"}
    printed = {row["reference_id"] for row in members if row["kind"] == "print"}
    if stale := outdated(workshop, "coat", pictured) + outdated(workshop, "print", printed):
        for chunk in in_chunks(stale):
            extract_again(workshop, chunk)
        members = store.rows(_MEMBERS)

    coats = [row for row in members if row["kind"] == "coat"]
    features = _features(workshop, coats)
    measured = _last_measured(store, printed)
    measurements = _labelled(store.fetch("traces", printed, ["sighting_id", "measurements"]), members)
    embeddings = store.fetch("crops", pictured, ["embedding"])["embedding"].drop_null().to_pylist()
    made_from = members, sorted(features["version"].to_pylist()), sorted(map(str, measurements.to_pylist()))
    return Catalog(
        version=key_of(version("wildprint"), workshop.matcher.version, made_from),
        commit=changes[0],
        changes=changes,
        measured=measured,
        coats=workshop.matcher.index(_labelled(features, coats)),
        gate=SpeciesGate(
            np.array([stored_embedding(data) for data in sorted(embeddings)], np.float32), workshop.settings.view
        ),
        features=features,
        measurements=measurements,
    )


def _labelled(stored: pa.Table, members: list[Row]) -> pa.Table:
    """Stored rows with their individuals' names beside them, in order of id, without copying the bulk."""
    by_id = {row["reference_id"]: row for row in members if row["kind"] != "example"}
    ids = stored["sighting_id"].to_pylist()
    order = sorted((row for row in range(len(ids)) if ids[row] in by_id), key=ids.__getitem__)
    labels = pa.Table.from_pylist([by_id[ids[row]] for row in order], pa.schema(_REFERENCE))
    bulk = stored.column(stored.num_columns - 1)
    slices = [chunk.slice(row, 1) for chunk in bulk.chunks for row in range(len(chunk))]
    return labels.append_column(
        stored.field(stored.num_columns - 1), pa.chunked_array([slices[row] for row in order], bulk.type)
    )


def _features(workshop: Workshop, coats: list[Row]) -> pa.Table:
    store, columns = workshop.store, ["sighting_id", "version", "features"]
    corrected = corrections(workshop, [row["reference_id"] for row in coats])
    wanted = {
        row["reference_id"]: " ".join(
            (
                workshop.matcher.version,
                workshop.appraiser.version,
                key_of(row["side"], corrected.get(row["reference_id"])),
            )
        )
        for row in coats
    }

    def current(table: pa.Table) -> list[bool]:
        pairs = zip(table["sighting_id"].to_pylist(), table["version"].to_pylist(), strict=True)
        return [wanted.get(key) == made_by for key, made_by in pairs]

    def lacking(table: pa.Table) -> list[str]:
        return sorted(wanted.keys() - set(compress(table["sighting_id"].to_pylist(), current(table))))

    loaded = workshop.catalog.features if workshop.catalog else store.fetch("features", [], columns)
    loaded = pa.Table.from_batches(
        [batch if all(kept := current(batch)) else batch.filter(kept) for batch in loaded.to_batches()], loaded.schema
    )
    needed = lacking(loaded)
    for chunk in in_chunks(sorted(set(needed) & set(lacking(store.fetch("features", needed, columns[:2]))))):
        pictures = load_coats(workshop, chunk)
        described = in_parallel(workshop.matcher.describe, pictures.values())
        with store.transaction() as transaction:
            rows = zip(pictures, map(wanted.get, pictures), described, strict=True)
            transaction.upsert("features", [dict(zip(columns, row, strict=True)) for row in rows])
    return pa.concat_tables([loaded, store.fetch("features", needed, columns)])
