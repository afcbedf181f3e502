"""The two methods that the StripeCodes paper compares itself with, on the same flank boxes. They only rank."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT, Candidate, Ranking
from wildprint.pipeline.stripecodes.flank import cut, find_flank
from wildprint.pipeline.stripecodes.matcher import same_flank

Vectors = NDArray[np.float32]

_EIGENFACES = 50


def eigenface(flank: Vectors) -> Vectors:
    """The pixels, which the index projects on the catalog's principal components (Turk and Pentland 1991)."""
    return _standardised(cv2.resize(flank, (64, 32), interpolation=cv2.INTER_AREA))


def co1(flank: Vectors) -> Vectors:
    """Ten-bin histograms of curvature and orientation, at four scales half an octave apart (Ravela and Gamble 2004)."""
    histograms = []
    for scale in 2 ** (np.arange(4) / 2):
        dy, dx = np.gradient(cv2.GaussianBlur(flank, (0, 0), scale))
        (dyy, dxy), dxx = np.gradient(dy), np.gradient(dx, axis=1)
        shape_index = np.arctan2(dxx + dyy, np.hypot(dxx - dyy, 2 * dxy))
        for angles, limit in ((shape_index, np.pi / 2), (np.arctan2(dy, dx), np.pi)):
            histograms.append(np.histogram(angles, 10, (-limit, limit))[0])
    return _standardised(np.array(histograms, np.float32))


@dataclass(frozen=True)
class Baseline:
    version: str
    vector: Callable[[Vectors], Vectors]
    components: int | None = None

    def describe(self, coat: Coat) -> bytes:
        grey = cv2.cvtColor(cut(coat.image, find_flank(coat)), cv2.COLOR_RGB2GRAY)
        return self.vector(cv2.resize(grey, (160, 80), interpolation=cv2.INTER_AREA).astype(np.float32)).tobytes()

    def index(self, references: pa.Table) -> "BaselineIndex":
        return BaselineIndex(self, references)


EIGENFACE, CO1 = Baseline("eigenface-1", eigenface, _EIGENFACES), Baseline("co1-1", co1)


class BaselineIndex:
    def __init__(self, baseline: Baseline, references: pa.Table) -> None:
        self._baseline = baseline
        self._ids, self._individuals = references["reference_id"].to_pylist(), references["individual"].to_pylist()
        self._sides = np.array([side or "" for side in references["side"].to_pylist()])
        vectors = np.array([np.frombuffer(features, np.float32) for features in references["features"].to_pylist()])
        if baseline.components:
            self._basis = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[2][: baseline.components].T
        else:
            self._basis = np.eye(vectors.shape[1], dtype=np.float32)
        self._points = vectors @ self._basis

    def rank(self, coat: Coat, exclude: Collection[str] = ()) -> Ranking:
        """By Euclidean distance, which between unit vectors orders as their inner product does."""
        point = np.frombuffer(self._baseline.describe(coat), np.float32) @ self._basis
        distances = np.linalg.norm(self._points - point, axis=1)
        order = distances.argsort()
        best: dict[str, Candidate] = {}
        for row in order[same_flank(self._sides, coat.side)[order]]:
            name = self._individuals[row]
            if name not in exclude:
                best.setdefault(name, Candidate(name, self._ids[row], -float(distances[row]), np.nan))
            if len(best) == CANDIDATES_KEPT:
                break
        return Ranking(list(best.values()), "review")


def _standardised(values: cv2.typing.MatLike) -> Vectors:
    centred = np.asarray(values, np.float32).ravel() - np.float32(values.mean())
    return np.asarray(centred / (np.linalg.norm(centred) or 1), np.float32)
