"""Pictures whose label their coat contradicts."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from wildprint.pipeline.evaluate.samples import Sample
from wildprint.pipeline.evaluate.trials import Answer, Trial

SCHEMA = pa.schema(
    {
        "path": pa.string(),
        "labelled": pa.string(),
        "looks_like": pa.string(),  # null where it looks like nobody, its own namesakes included
        "probability": pa.float64(),
        "best_reference": pa.string(),
    }
)
_FOLDS = 5
_SURE = 0.9


def mislabelled(samples: Sequence[Sample], run: Callable[[list[Trial]], list[Answer]]) -> pa.Table:
    """Ranks every picture against the others, with `run`, and lists those that contradict their label, surest first."""
    rows = np.array(sorted(range(len(samples)), key=lambda row: (samples[row].individual, samples[row].side or "")))
    folds = [
        Trial(np.setdiff1d(rows, rows[fold::_FOLDS]), rows[fold::_FOLDS]) for fold in range(min(_FOLDS, len(rows)))
    ]
    suspects = [answer for answer in run(folds) if _resembles_another(answer) or _resembles_nobody(answer)]
    # A mislabelled picture also draws its true namesakes to the wrong name. Without it, they find their own.
    queries = np.array([suspect.query for suspect in suspects], np.intp)
    if 0 < len(queries) < len(rows):
        again = run([Trial(np.setdiff1d(rows, queries), queries)])
        cleared = {answer.query for answer in again if answer.rank == 1 and answer.ranking.call == "matched"}
        suspects = [suspect for suspect in suspects if suspect.query not in cleared]

    def described(suspect: Answer) -> dict[str, object]:
        sample = samples[suspect.query]
        row: dict[str, object] = {"path": sample.path, "labelled": sample.individual}
        if not _resembles_another(suspect):
            return row
        name, reference, _, probability = suspect.ranking.candidates[0]
        return row | {"looks_like": name, "probability": probability, "best_reference": samples[int(reference)].path}

    return pa.Table.from_pylist(list(map(described, suspects)), SCHEMA).sort_by([("probability", "descending")])


def _resembles_another(answer: Answer) -> bool:
    return answer.rank > 1 and any(candidate.probability >= _SURE for candidate in answer.ranking.candidates[:1])


def _resembles_nobody(answer: Answer) -> bool:
    return answer.known and answer.ranking.call == "new"
