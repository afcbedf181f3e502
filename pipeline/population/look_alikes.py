"""Groups of sightings that look like one species, for a person to pick theirs from."""

from collections.abc import Collection
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.catalog.evidence import stored_embedding
from wildprint.pipeline.workshop import Workshop

MOST_PICTURES = 1500
MOST_GROUPS = 24
MOST_EXAMPLES = 500
LEAST_LIKENESS = {"side": 0.55, "top": 0.3}  # the mean cosine between two groups, for them to be one

# The ids are hashes, so the first few are a fair sample, and much the same one as the project grows.
_SAMPLE = """
SELECT arg_max(sighting_id, (pixels, sighting_id)) AS sighting_id FROM sightings
WHERE kind = 'coat' AND coalesce(set_aside_reason, 'other species') = 'other species'
GROUP BY encounter_id ORDER BY encounter_id LIMIT ?
"""

_EXAMPLES = """
SELECT sighting_id FROM derived.verdicts WHERE individual IS NOT NULL OR (example AND standing = 'restored')
ORDER BY example DESC, sighting_id LIMIT ?
"""


def look_alikes(workshop: Workshop) -> list[list[str]]:
    """Sighting ids, one for each encounter. Where there are too many groups, the last holds all the smallest.

    Empty where the profile keeps no embeddings.
    """
    ids, _, groups = _grouped(workshop, workshop.store.query(_SAMPLE, [MOST_PICTURES])["sighting_id"].to_pylist())
    if len(groups) > MOST_GROUPS:
        groups[MOST_GROUPS - 1 :] = [list(chain(*groups[MOST_GROUPS - 1 :]))]
    return [[ids[row] for row in rows] for rows in groups]


def typicality(workshop: Workshop, sighting_ids: Collection[str]) -> dict[str, float]:
    """Each sighting's likeness to its look-alikes, as a share of their usual one; 0 where they are another species.

    They are if they include no picked or confirmed sighting, and others do. That is stricter than the species gate,
    which must lose no animal and so lets the odd tiger pass for a zebra.
    """
    examples = set(workshop.store.query(_EXAMPLES, [MOST_EXAMPLES])["sighting_id"].to_pylist())
    ids, embeddings, groups = _grouped(workshop, {*examples, *sighting_ids})
    shares: dict[str, float] = {}
    for rows in groups:
        likeness = embeddings[rows] @ embeddings[rows].mean(axis=0)
        members = [ids[row] for row in rows]
        foreign = examples.isdisjoint(members) and not examples.isdisjoint(ids)
        shares |= dict(zip(members, (likeness * (not foreign) / np.median(likeness)).tolist(), strict=True))
    return shares


def _grouped(workshop: Workshop, keys: Collection[str]) -> tuple[list[str], NDArray[np.float32], list[list[int]]]:
    crops = workshop.store.fetch("crops", keys, ["sighting_id", "embedding"]).drop_null().sort_by("sighting_id")
    embeddings = np.array([stored_embedding(data) for data in crops["embedding"].to_pylist()], np.float32)
    groups = group_by_looks(embeddings, LEAST_LIKENESS[workshop.settings.view])
    return crops["sighting_id"].to_pylist(), embeddings, groups


def group_by_looks(embeddings: NDArray[np.float32], least_likeness: float) -> list[list[int]]:
    """Rows of unit-length embeddings, by average linkage: the largest group first, and its most typical row first."""
    if len(embeddings) < 2:
        return [[0]] * len(embeddings)
    from scipy.cluster.hierarchy import fcluster, linkage

    likeness = embeddings @ embeddings.T
    tree = linkage((1 - likeness[np.triu(np.ones(likeness.shape, bool), 1)]).clip(0), "average")
    labels = fcluster(tree, 1 - least_likeness, "distance")
    groups = sorted((np.flatnonzero(labels == label) for label in np.unique(labels)), key=len, reverse=True)
    return [rows[np.argsort(-likeness[np.ix_(rows, rows)].sum(axis=1), kind="stable")].tolist() for rows in groups]
