"""A decision, and the re-ranking that it calls for."""

from collections.abc import Sequence

from wildprint.pipeline.catalog.decisions import decide
from wildprint.pipeline.catalog.reprocessing import rank_again
from wildprint.pipeline.ingest.work import this_user
from wildprint.pipeline.workshop import Workshop

# Undecided sightings whose picture, side or standing the decision (or the one it undoes) has changed,
# or that it has made open questions again after they served as references.
_UNSETTLED = """
SELECT DISTINCT sighting_id
FROM stored.decisions LEFT JOIN derived.verdicts v USING (sighting_id)
WHERE commit_number IN ($id, (SELECT value::BIGINT FROM stored.decisions WHERE commit_number = $id AND effect = 'undo'))
    AND effect IN ('side', 'box', 'standing', 'identity')
    AND v.individual IS NULL AND coalesce(standing, 'restored') = 'restored'
"""


def decide_and_follow_up(
    workshop: Workshop, action: str, arguments: Sequence[object], name: str | None = None, by: str | None = None
) -> int:
    """Returns the decision's id."""
    decision_id = decide(workshop.store, by or this_user(), action, arguments, name)
    rank_again(workshop, workshop.store.query(_UNSETTLED, {"id": decision_id})["sighting_id"].to_pylist())
    return decision_id
