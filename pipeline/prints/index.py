"""Ranking the catalog's individuals for a print, by its measurements."""

import threading
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.native.level import Floats
from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT, Candidate, Ranking
from wildprint.pipeline.prints.calibration import calibrate, with_none
from wildprint.pipeline.prints.discriminant import Discriminant, Labels
from wildprint.pipeline.prints.pooling import call

RANKER_VERSION = "plda-1"

REFERENCES = pa.schema(
    [(name, pa.string()) for name in ("reference_id", "individual", "side", "trail")]
    + [("measurements", pa.map_(pa.string(), pa.float64()))]
)

LEAST_SHARED = 0.5  # of the query's measurements, for a reference to compete
LEAST_FILLED = 0.5  # of the competing references, for a measurement to count
FEWEST_MEASUREMENTS = 3
FEW_BLANKS = 0.1  # up to this share of a query's measurements is inferred from the rest, not fitted without
ODDEST = 6.0  # past this a print is like no foot at all: another species, or other units
USUAL_SPREAD, USUAL_SPREAD_DEGREES = 0.1, 4.0  # between animals: of a size, and of an angle


class PrintIndex:
    """`references` has the columns of REFERENCES."""

    def __init__(self, references: pa.Table) -> None:
        references = references.sort_by("reference_id")
        self._ids, self._individuals, self._sides, self._trails = (
            references[name].to_pylist() for name in ("reference_id", "individual", "side", "trail")
        )
        self._columns, self._values = _matrix(references["measurements"].combine_chunks())
        self._known = np.isfinite(self._values)
        self._lock = threading.Lock()
        self._contest = lru_cache(maxsize=16)(self._fit)
        self._field = lru_cache(maxsize=64)(self._choose)

    def rank(self, measurements: Mapping[str, float], side: str | None = None, poor: bool = False) -> Ranking:
        """Like foot against like: a print or reference of unknown side is compared with every foot."""
        query = np.array([measurements.get(name, np.nan) for name in self._columns], float)
        with self._lock:
            field = self._field(np.isfinite(query).tobytes(), len(measurements), side)
            contest = field and self._contest(*field)
        if not contest:
            return Ranking([], "review" if poor or self._ids else "new")
        log_odds, nearest, oddness = contest.score(query)
        *chances, stranger = with_none(log_odds).tolist()
        merged: dict[str, Candidate] = {}
        for foot in np.argsort(-log_odds, kind="stable").tolist():
            row = nearest[foot]
            first = merged.setdefault(
                self._individuals[row], Candidate(self._individuals[row], self._ids[row], -np.inf, 0)
            )
            score = float(np.logaddexp(first.score, log_odds[foot]))
            merged[first.individual] = first._replace(score=score, probability=first.probability + chances[foot])
        candidates = sorted(merged.values(), key=lambda candidate: -candidate.score)[:CANDIDATES_KEPT]
        if poor or oddness > ODDEST or not contest.calibration.tried:
            return Ranking(candidates, "review")
        could_be_new = contest.shows_everyone and (side is not None or contest.same_feet)
        return Ranking(candidates, call(candidates[0].probability, stranger, could_be_new))

    def _choose(self, measured: bytes, count: int, side: str | None) -> tuple[bytes, bytes] | None:
        """Masks of the references that compete for a query, and of the measurements that they are compared by."""
        has = np.frombuffer(measured, bool)
        shared = self._known[:, has].sum(axis=1)
        enough = np.maximum(FEWEST_MEASUREMENTS, LEAST_SHARED * np.minimum(count, self._known.sum(axis=1)))
        rows = (shared >= enough) & np.array([side is None or own in (None, side) for own in self._sides], bool)
        if not rows.any():
            return None
        columns = self._known[rows].mean(axis=0) > LEAST_FILLED
        if (columns & ~has).sum() > FEW_BLANKS * columns.sum():
            columns &= has
        return (rows.tobytes(), columns.tobytes()) if columns.sum() >= FEWEST_MEASUREMENTS else None

    def _fit(self, row_mask: bytes, column_mask: bytes) -> "_Contest":
        rows, columns = np.flatnonzero(np.frombuffer(row_mask, bool)), np.frombuffer(column_mask, bool)
        feet = [(self._individuals[row], self._sides[row]) for row in rows]
        angles = np.array([name.endswith("_deg") for name in self._columns])[columns]
        contest = _Contest(self._values, rows, columns, feet, [self._trails[row] for row in rows], angles)
        contest.shows_everyone = {individual for individual, _ in feet} == set(self._individuals)
        return contest


class _Contest:
    """The references that compete for queries with certain measurements, fitted and calibrated."""

    shows_everyone = False

    def __init__(
        self,
        catalog: Floats,
        rows: Labels,
        columns: NDArray[np.bool_],
        feet: list[tuple[str, str | None]],
        trails: list[str | None],
        angles: NDArray[np.bool_],
    ) -> None:
        self._rows, self._columns = rows, columns
        values = catalog[rows][:, columns]
        self._mean = np.nanmean(values, axis=0)
        centred = np.nan_to_num(values - self._mean)
        guess = np.where(angles, USUAL_SPREAD_DEGREES, USUAL_SPREAD * np.nanmax(np.abs(values), axis=0) + 1e-9)
        self._covariance = centred.T @ centred / len(rows) + np.diag(
            0.02 * centred.var(axis=0) + (guess / len(rows)) ** 2
        )
        for row in np.flatnonzero(np.isnan(values).any(axis=1)):
            values[row] = self._completed(values[row])

        numbers = {foot: number for number, foot in enumerate(dict.fromkeys(feet))}
        self._labels = np.array([numbers[foot] for foot in feet])
        named = {foot for foot in numbers if foot[1]}
        self.same_feet = len(named) == len({who for who, _ in named}) * len({side for _, side in named})
        numbered = _number_trails(self._labels, trails)
        self._discriminant = Discriminant(values, self._labels, numbered, guess)
        self.calibration = calibrate(values, self._labels, numbered, guess)

    def score(self, query: Floats) -> tuple[Floats, list[int], float]:
        """Each foot's log odds and nearest reference (a row of the catalog), and the query's oddness."""
        projected = self._discriminant.project(self._completed(query[self._columns]))
        log_ratios, oddness = self._discriminant.log_ratios(projected[None])
        by_foot = np.lexsort((np.square(self._discriminant.references - projected).sum(axis=1), self._labels))
        nearest = by_foot[np.searchsorted(self._labels[by_foot], np.arange(log_ratios.shape[1]))]
        return self.calibration.log_odds(log_ratios[0]), self._rows[nearest].tolist(), float(oddness[0])

    def _completed(self, values: Floats) -> Floats:
        """With each blank as the other measurements predict it."""
        known = np.isfinite(values)
        if known.all():
            return values
        pull = np.linalg.solve(self._covariance[np.ix_(known, known)], (values - self._mean)[known])
        return np.where(known, values, self._mean + self._covariance[:, known] @ pull)


def _matrix(maps: pa.MapArray) -> tuple[list[str], Floats]:
    """The sorted names, and references x names, NaN where blank."""
    offsets = maps.offsets.to_numpy()
    keys = maps.keys[offsets[0] : offsets[-1]].dictionary_encode()
    names = keys.dictionary.to_pylist()
    values = np.full((len(maps), len(names)), np.nan)
    items = maps.items[offsets[0] : offsets[-1]].to_numpy(zero_copy_only=False)
    values[np.repeat(np.arange(len(maps)), np.diff(offsets)), keys.indices.to_numpy()] = items
    values[np.isinf(values)] = np.nan
    return sorted(names), values[:, np.argsort(names)]


def _number_trails(labels: Labels, trails: list[str | None]) -> Labels:
    """Each print's trail within its foot. A print without one is a trail of its own."""
    seen: dict[int, dict[object, int]] = {}
    numbers = []
    for row, (label, trail) in enumerate(zip(labels.tolist(), trails, strict=True)):
        own = seen.setdefault(label, {})
        numbers.append(own.setdefault(row if trail is None else trail, len(own)))
    return np.array(numbers)
