"""The queue: which encounter to ask about next."""

from typing import Literal

from wildprint.pipeline.ingest.work import Row
from wildprint.review.candidates import stored_candidates
from wildprint.review.ledger import Ledger

QUESTIONS_AT_ONCE = 120

Queue = Literal["open", "matched"]

# An answer is worth the chance that it changes the count, plus what it teaches a thin catalog. That is scaled by how
# well a person can see the animal, and by how many encounters of its proposal the answer helps to settle.
# Matched encounters come one individual after another, so that the eye keeps one pattern in mind.
_QUESTIONS = """
WITH
    known AS (SELECT individual AS candidate, count(*) AS held FROM memory.catalog GROUP BY 1),
    asked AS (
        SELECT encounter_id, max(pixels) AS pixels, min(proposal) AS proposal
        FROM memory.frames
        WHERE status <> 'set_aside' AND sighting_id NOT IN (SELECT unnest($handled::VARCHAR[]))
        GROUP BY 1
    ),
    weighed AS (
        SELECT
            encounter_id, kind, station, time, status, individual, proposal,
            coalesce(probability, 0) AS chance,
            if(proposal IS NULL, 1, count(*) OVER (PARTITION BY proposal)) AS alike,
            (1 - chance + chance / (1 + coalesce(held, 0)))
                * (0.5 + cume_dist() OVER (PARTITION BY kind ORDER BY pixels)) * sqrt(alike) AS worth,
            count(*) OVER () AS waiting
        FROM memory.encounters JOIN asked USING (encounter_id) LEFT JOIN known USING (candidate)
        WHERE if($matched, status = 'matched', status IN ('review', 'new'))
        ORDER BY individual, if($matched, -chance, -worth), encounter_id
        LIMIT $limit
    )
SELECT weighed.*, frames
FROM weighed JOIN (
    SELECT encounter_id, list(frame ORDER BY pixels DESC, sighting_id) AS frames
    FROM memory.frames SEMI JOIN weighed USING (encounter_id)
    WHERE status <> 'set_aside' AND sighting_id NOT IN (SELECT unnest($handled::VARCHAR[]))
    GROUP BY 1
) USING (encounter_id)
ORDER BY individual, if($matched, -chance, -worth), encounter_id
"""


def next_questions(ledger: Ledger, queue: Queue, handled: list[str]) -> Row:
    """The most useful encounters with their stored candidates, without the sightings that a page has `handled`."""
    asked = ledger.rows(_QUESTIONS, {"matched": queue == "matched", "handled": handled, "limit": QUESTIONS_AT_ONCE})
    offered = stored_candidates(ledger, [[frame["id"] for frame in question["frames"]] for question in asked])
    return {
        "waiting": asked[0]["waiting"] if asked else 0,
        "questions": [question | {"candidates": one} for question, one in zip(asked, offered, strict=True)],
    }
