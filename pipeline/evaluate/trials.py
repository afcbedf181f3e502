"""Random catalogs with their queries (section 6.1 of Lahiri and others 2011), and what a matcher makes of them."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.pipeline.evaluate.samples import Flank, Sample
from wildprint.pipeline.identify.matching import Matcher
from wildprint.pipeline.identify.ranking import Ranking

STRANGER_SHARE = 0.2  # of the individuals, where decisions are tested
_FEWEST_CATALOGS = 10


class Trial(NamedTuple):
    """Rows of the samples."""

    references: NDArray[np.intp]
    queries: NDArray[np.intp]


class Answer(NamedTuple):
    query: int
    known: bool  # the catalog holds its individual
    rank: float  # of that individual, from 1; infinite where it is no candidate
    ranking: Ranking
    cpu_seconds: float


class Sampler:
    """Draws trials in which no query shares its number in `encounters` with a reference."""

    def __init__(self, samples: Sequence[Sample], encounters: NDArray[np.intp]) -> None:
        flanks: dict[Flank, list[int]] = {}
        for row, sample in enumerate(samples):
            flanks.setdefault((sample.individual, sample.side), []).append(row)
        self.flanks = [np.array(rows) for rows in flanks.values()]
        self._encounters = encounters
        self._owners = np.unique([sample.individual for sample in samples], return_inverse=True)[1]

    def closed(self, size: int, each: int, queries: int, random: np.random.Generator) -> list[Trial]:
        """Catalogs of `size` flanks with up to `each` references, queried with their other pictures."""
        choices = (random.choice(len(self.flanks), size, replace=False) for _ in range(4 * queries))
        trials = (self._trial([self.flanks[flank] for flank in chosen], each, random) for chosen in choices)
        return _enough(trials, queries, min(size, queries // _FEWEST_CATALOGS), random)

    def open(self, each: int, queries: int, random: np.random.Generator) -> list[Trial]:
        """Catalogs that lack some individuals, whose pictures are queried too."""

        def trial() -> Trial:
            names = self._owners.max() + 1
            strange = np.isin(self._owners, random.permutation(names)[: max(round(STRANGER_SHARE * names), 1)])
            references, known = self._trial([rows for rows in self.flanks if not strange[rows[0]]], each, random)
            # As many strangers' pictures as their share of the individuals, however few queries the others have.
            count = int(np.ceil(len(known) * STRANGER_SHARE / (1 - STRANGER_SHARE)))
            return Trial(references, np.concatenate([known, random.permutation(np.flatnonzero(strange))[:count]]))

        return _enough((trial() for _ in range(queries)), queries, queries // _FEWEST_CATALOGS, random)

    def _trial(self, flanks: list[NDArray[np.intp]], each: int, random: np.random.Generator) -> Trial:
        references = []
        for rows in flanks:
            # One encounter is kept back where there are several, so that the flank has a query.
            elsewhere = rows[self._encounters[rows] != self._encounters[random.choice(rows)]]
            references.append(random.permutation(elsewhere if len(elsewhere) else rows)[:each])
        chosen, everything = np.concatenate(references), np.concatenate(flanks)
        return Trial(chosen, everything[~np.isin(self._encounters[everything], self._encounters[chosen])])

    def has_queries(self) -> bool:
        return any(len(np.unique(self._encounters[rows])) > 1 for rows in self.flanks)


def _enough(trials: Iterable[Trial], queries: int, at_once: int, random: np.random.Generator) -> list[Trial]:
    kept = []
    for references, candidates in trials:
        chosen = random.permutation(candidates)[: min(max(at_once, 1), queries)]
        kept += [Trial(references, chosen)] * bool(len(chosen))
        queries -= len(chosen)
        if not queries:
            break
    return kept


def answer(trial: Trial, matcher: Matcher, samples: Sequence[Sample], features: Sequence[bytes]) -> list[Answer]:
    """Builds the trial's catalog and ranks its queries as a project would, since scores may depend on the catalog."""
    individuals = [samples[row].individual for row in trial.references]
    columns = {
        "reference_id": [str(row) for row in trial.references],
        "individual": individuals,
        "side": pa.array([samples[row].appraisal.side for row in trial.references], pa.string()),
        "features": [features[row] for row in trial.references],
    }
    index, answers = matcher.index(pa.table(columns)), []
    for row in trial.queries:
        coat, truth, start = samples[row].coat(), samples[row].individual, time.thread_time()
        ranking = index.rank(coat)
        seconds = time.thread_time() - start
        names = [candidate.individual for candidate in ranking.candidates]
        rank = names.index(truth) + 1 if truth in names else np.inf
        answers.append(Answer(int(row), truth in individuals, rank, ranking, seconds))
    return answers
