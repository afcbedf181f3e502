"""Groups of sightings that look like one species, for a person to pick theirs from."""

import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.catalog.evidence import stored_embedding
from wildprint.pipeline.workshop import Workshop

MOST_PICTURES = 1500
MOST_GROUPS = 24
LEAST_LIKENESS = 0.55  # the mean cosine between two groups, for them to be shown as one

# The ids are hashes, so the first few are a fair sample, and much the same one as the project grows.
_SAMPLE = """
SELECT arg_max(sighting_id, (pixels, sighting_id)) AS sighting_id FROM sightings
WHERE kind = 'coat' AND coalesce(set_aside_reason, 'other species') = 'other species'
GROUP BY encounter_id ORDER BY encounter_id LIMIT ?
"""


def look_alikes(workshop: Workshop) -> list[list[str]]:
    """Sighting ids, one for each encounter. Empty where the profile keeps no embeddings."""
    sample = workshop.store.query(_SAMPLE, [MOST_PICTURES])["sighting_id"].to_pylist()
    crops = workshop.store.fetch("crops", sample, ["sighting_id", "embedding"]).drop_null().sort_by("sighting_id")
    ids = crops["sighting_id"].to_pylist()
    embeddings = np.array([stored_embedding(data) for data in crops["embedding"].to_pylist()], np.float32)
    return [[ids[row] for row in group] for group in group_by_looks(embeddings)]


def group_by_looks(embeddings: NDArray[np.float32]) -> list[list[int]]:
    """Rows of unit-length embeddings, by average linkage: the largest group first, and its most typical row first.

    Where there are too many groups, the last one holds all the smallest.
    """
    if len(embeddings) < 2:
        return [[0]] * len(embeddings)
    from scipy.cluster.hierarchy import fcluster, linkage

    likeness = embeddings @ embeddings.T
    tree = linkage((1 - likeness[np.triu_indices(len(likeness), 1)]).clip(0), "average")
    labels = fcluster(tree, 1 - LEAST_LIKENESS, "distance")
    groups = sorted((np.flatnonzero(labels == label) for label in np.unique(labels)), key=len, reverse=True)
    if len(groups) > MOST_GROUPS:
        groups[MOST_GROUPS - 1 :] = [np.concatenate(groups[MOST_GROUPS - 1 :])]
    return [rows[np.argsort(-likeness[np.ix_(rows, rows)].sum(axis=1), kind="stable")].tolist() for rows in groups]
