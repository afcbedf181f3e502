"""Figures from a matcher's answers. Shares run from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.evaluate.trials import Answer


def ranking_figures(answers: Sequence[Answer]) -> dict[str, float | None]:
    """The median rank is None where it lies beyond the candidates that a matcher returns."""
    ranks = np.array([answer.rank for answer in answers])
    median = np.sort(ranks)[len(ranks) // 2]
    return {
        "queries": len(ranks),
        "mrr": float(np.mean(1 / ranks)),
        "median_rank": int(median) if np.isfinite(median) else None,
        **{f"top_{k}": float(np.mean(ranks <= k)) for k in (1, 5, 10)},
        "query_ms": 1000 * float(np.mean([answer.cpu_seconds for answer in answers])),
    }


def decision_figures(answers: Sequence[Answer], calibrated: bool) -> dict[str, float | None]:
    """Of known animals and strangers together. Only a calibrated matcher makes calls."""
    known, right = np.array([(answer.known, answer.rank == 1) for answer in answers]).T
    firsts = [answer.ranking.candidates[0] if answer.ranking.candidates else None for answer in answers]
    confidence = np.array(
        [(first.probability if calibrated else first.score) if first else -np.inf for first in firsts]
    )
    matched, new = (np.array([answer.ranking.call == call for answer in answers]) for call in ("matched", "new"))
    calls = {
        "known_matched": _share(matched[known] & right[known]),
        "matched_wrongly": _share(~right[matched]),
        "known_called_new": _share(new[known]),
        "strangers_called_new": _share(new[~known]),
    }
    return {
        "known": int(known.sum()),
        "strangers": int((~known).sum()),
        "recall_at_99": right_at_precision(confidence, right, 0.99) / max(int(known.sum()), 1),
        **(calls if calibrated else dict.fromkeys(calls)),
    }


def right_at_precision(confidence: NDArray[np.float64], right: NDArray[np.bool_], precision: float) -> int:
    """The most right answers that one threshold on confidence accepts while that share of all it accepts is right."""
    levels = np.unique(-confidence, return_inverse=True)[1]
    accepted, correct = np.bincount(levels).cumsum(), np.bincount(levels, right).cumsum()
    return int(correct[correct >= precision * accepted].max(initial=0))


def _share(flags: NDArray[np.bool_]) -> float | None:
    return float(flags.mean()) if len(flags) else None
