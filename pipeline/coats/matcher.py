"""Local pattern matching: dense descriptors vote for references, and neighbouring matches must agree."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.native import descriptors, search
from wildprint.native.binding import lib, pointer
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.identify import calls
from wildprint.pipeline.identify.ranking import CANDIDATES_KEPT, Candidate, Ranking
from wildprint.schemas.records import Profile, View

SIZE, CELL = 190, 4
PROJECTION = np.load(Path(__file__).with_name("projection.npz"))["projection"]
PRIOR = (1.3 - 1.2 * (np.mgrid[-1:1:24j, -1:1:24j] ** 2).sum(axis=0)).clip(0, 1).astype(np.float32)


class Correspondences(NamedTuple):
    query: NDArray[np.float32]  # points x (x, y), from 0 to 1 across the picture
    reference: NDArray[np.float32]
    strength: NDArray[np.float32]  # from 0 to 1


def _describe(
    coat: Coat, turn: float, count: int
) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.float32]]:
    grey = cv2.cvtColor(coat.image, cv2.COLOR_RGB2GRAY)
    mask = PRIOR if coat.mask is None else coat.mask.astype(np.float32) / 255
    scale = SIZE / np.sqrt(max(mask.mean(), 0.1) * grey.size)
    size = tuple(int(np.clip(side * scale, 16, 700)) for side in grey.shape[::-1])
    grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    warp = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), turn, 1)
    cells = descriptors.orientation_cells(np.asarray(cv2.warpAffine(grey, warp, size), np.uint8), CELL)
    weights = cv2.resize(cv2.warpAffine(cv2.resize(mask, size), warp, size), cells.shape[1::-1])[1:-2, 1:-2]
    y, x = np.indices(weights.shape).reshape(2, -1)
    kept = np.argsort((x * 0.7549 + y * 0.5698) % 1 / (weights.ravel() + 1e-6))[:count]
    y, x = y[kept], x[kept]
    places = cv2.invertAffineTransform(warp) @ np.stack([(x + 2) * CELL, (y + 2) * CELL, np.ones(len(x))]) / SIZE
    geometry = np.vstack([places, np.tile(warp[:, :2].reshape(4, 1), len(x))]).astype(np.float32)
    found = descriptors.describe_cells(cells, (y * cells.shape[1] + x).astype(np.int32), 1, PROJECTION)
    return found, geometry, np.divide(size, SIZE, dtype=np.float32)


def _support(
    geometry: NDArray[np.float32], places: NDArray[np.float32], weights: NDArray[np.float32]
) -> NDArray[np.float32]:
    matches = np.vstack([geometry[:2], places, geometry[2:], weights], dtype=np.float32)
    support = np.empty(len(weights), np.float32)
    lib.wp_agreement(pointer(np.ascontiguousarray(matches)), len(weights), 0.03, 0.3, 0.03, 0.2, pointer(support))
    return support * weights


class CoatMatcher:
    crop_side = 400

    def __init__(self, profile: Profile, view: View) -> None:
        self.version = f"coats-0-{profile}-{view}"
        self.turns = range(0, 360, 30) if view == "top" else [0]
        self.view = view

    def describe(self, coat: Coat) -> bytes:
        found, geometry, _ = _describe(coat, 0, 2000)
        return found.tobytes() + geometry[:2].tobytes()

    def query(self, coat: Coat) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        views = [_describe(coat, turn, 384 // len(self.turns)) for turn in self.turns]
        return np.vstack([view[0] for view in views]), np.hstack([view[1] for view in views])

    def index(self, references: pa.Table) -> "CoatIndex":
        return CoatIndex(self, references)

    def correspondences(self, query: Coat, reference: Coat) -> Correspondences:
        found, geometry = self.query(query)
        theirs, places, size = _describe(reference, 0, 2000)
        places = places[:2, search.rows(search.DescriptorSets([theirs], descriptors.DIMS).search(found)[0])]
        support = _support(geometry, places, np.ones(len(found), np.float32))
        kept = support > 4
        return Correspondences(
            geometry[:2, kept].T / _describe(query, 0, 1)[2], places[:, kept].T / size, np.tanh(support[kept] / 20)
        )


class CoatIndex:
    def __init__(self, matcher: CoatMatcher, references: pa.Table) -> None:
        self._matcher = matcher
        self._ids, self._individuals = references["reference_id"].to_pylist(), references["individual"].to_pylist()
        stored = [np.frombuffer(features.as_buffer(), np.uint8) for features in references["features"]]
        self._sets = search.DescriptorSets([row[: len(row) // 40 * 32].reshape(-1, 32) for row in stored], 32)
        self._places = [row[len(row) // 40 * 32 :].view(np.float32).reshape(2, -1) for row in stored]
        self._shown: dict[str, set[str | None]] = {}
        for individual, side in zip(self._individuals, references["side"].to_pylist(), strict=True):
            self._shown.setdefault(individual, set()).add(side)

    def rank(self, coat: Coat, exclude: Collection[str] = ()) -> Ranking:
        chosen = np.flatnonzero([individual not in exclude for individual in self._individuals])
        if not len(chosen):
            return Ranking([], "new")
        found, geometry = self._matcher.query(coat)
        best = self._sets.search(found, chosen)
        similarity = search.products(best).astype(np.float32) / descriptors.LENGTH**2
        weights = (similarity - (np.sort(similarity, axis=0)[-6] if len(chosen) > 6 else 0.7)).clip(0)
        scored = []
        for row in np.argsort(-weights.sum(axis=1))[:40]:
            places = self._places[chosen[row]][:, search.rows(best[row])]
            scored.append((float(np.sqrt(_support(geometry, places, weights[row]).sum())), chosen[row]))
        firsts: dict[str, tuple[str, float]] = {}
        for score, reference in sorted(scored, reverse=True):
            firsts.setdefault(self._individuals[reference], (self._ids[reference], score))
        odds = {name: (score / 0.6) ** 4 for name, (_, score) in firsts.items()}
        total = 1 + sum(odds.values())
        candidates = [Candidate(name, *first, odds[name] / total) for name, first in firsts.items()]
        shown = calls.flanks_all_have_shown(sides for name, sides in self._shown.items() if name not in exclude)
        could_be_new = self._matcher.view == "top" or calls.can_prove_new(coat.side, shown)
        return Ranking(candidates[:CANDIDATES_KEPT], calls.call(candidates[0].probability, 1 / total, could_be_new))
