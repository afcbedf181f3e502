"""The close look: a reference is warped onto the query, as skin stretches, and the two are compared point by point."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native import search
from wildprint.native.descriptors import DIMS
from wildprint.native.nearby import nearby
from wildprint.native.warp_fit import TERMS, fit_warp
from wildprint.pipeline.coats.canvas import Canvas
from wildprint.pipeline.coats.description import Grid
from wildprint.pipeline.coats.recipes import Recipe
from wildprint.pipeline.coats.verification import Matches

Floats = NDArray[np.float32]

POINTS = 640  # of the query, at most
WAVES = 12  # frequencies along either side
AFFINE_STIFFNESS = 0.05
BENDING_STIFFNESS = 0.002
CHANCE = 0.2  # the cosine that unrelated coats reach within a few cells
LENIENCE = 0.15  # a match counts from this far below the point's likeness to other parts of its own coat
BLOCK = 4  # fine cells: the four blocks around a point are the same part of the coat
SLACK = 1.0  # fine cells: a match further from the warp than this hardly pulls it


class Alignment(NamedTuple):
    """At each of the aligner's points."""

    landings: Floats  # n x 2: where the point lies on the reference's canvas
    strengths: Floats  # 0 where the coats differ, or are alike only as any two stretches of this coat are

    @property
    def score(self) -> float:
        return float(np.sqrt(self.strengths.sum()))


class Aligner:
    """Aligns references to one query.

    A warp is an affine map plus the canvas's longest cosine waves, each as stiff as a thin plate would make it.
    """

    def __init__(self, canvas: Canvas, recipe: Recipe) -> None:
        self._recipe = recipe
        self._grid = Grid(canvas.grey.shape, recipe.fine_cell)
        self._places, self._weights = self._grid.weightiest(canvas, POINTS, 2 if recipe.size > 100 else 1)
        dense = self._grid.describe(canvas.grey)
        self._descriptors = dense[self._places]
        self._commonplace = self._likeness_elsewhere(dense) - LENIENCE
        self.points = self._grid.points(self._places)

        height, width = canvas.grey.shape
        down, across = np.indices((WAVES, WAVES)).reshape(2, -1)
        frequency = np.pi * recipe.size * np.hypot(down / height, across / width)
        waves = np.argsort(frequency, kind="stable")[: TERMS - 2]
        # Each term is a row of `_down` times a row of `_across`: x, y, the constant, then the waves.
        self._terms = np.concatenate([[0, WAVES], down[waves]]), np.concatenate([[WAVES, 0], across[waves]])
        self._down, self._across = _profiles(height, recipe.size), _profiles(width, recipe.size)
        self._stiffness = np.concatenate(
            [[AFFINE_STIFFNESS] * 2, BENDING_STIFFNESS * frequency[waves] ** 4 + 1e-3], dtype=np.float32
        )
        self._basis = self._basis_at(self.points.T)
        self._tolerances = np.outer([2, 1], np.full(len(self.points), SLACK * recipe.fine_cell)).astype(np.float32)

    def align(self, reference: Canvas, matches: Matches) -> Alignment:
        if not matches.score:
            return Alignment(self.points, np.zeros(len(self.points), np.float32))
        warp, cell = self._first_warp(matches), self._recipe.fine_cell
        for radius in self._recipe.radii:
            grid = self._grid.describe(self._warped(reference.grey, warp))
            shifts, cosines = nearby(self._descriptors, self._places, grid, self._grid.columns, radius)
            landings = self._basis @ warp.T + shifts @ warp[:, :2].T * (cell / self._recipe.size)
            weights = self._weights * reference.weights_at(landings)
            pulls = 4 * weights * (cosines - CHANCE).clip(0) ** 2
            affine = warp.copy()
            affine[:, 3:] = 0
            warp, misses = fit_warp(self._basis, landings, pulls, self._tolerances, self._stiffness, affine, warp)
        return Alignment(
            landings, (cosines - self._commonplace).clip(0) ** 2 * np.exp(-2 * (misses / cell) ** 2) * weights
        )

    def _likeness_elsewhere(self, dense: NDArray[np.uint8]) -> Floats:
        """Each point's best cosine with another part of the query.

        Parallel stripes and outlines look like much of their own animal, and just as much like a stranger. So this
        tells how little a match proves, whatever the species and however small the catalog.
        """
        rows, columns = self._grid.rows // BLOCK, self._grid.columns // BLOCK
        if not rows or not columns:
            return np.ones(len(self._places), np.float32)
        grid = dense.reshape(self._grid.rows, -1, DIMS)[: rows * BLOCK, : columns * BLOCK]
        blocks = np.ascontiguousarray(grid.reshape(rows, BLOCK, columns, -1).transpose(0, 2, 1, 3))
        best = search.search_blocks(self._descriptors, blocks.reshape(rows * columns, -1, DIMS))
        down, across = (
            np.stack([steps - BLOCK // 2, steps + BLOCK // 2]) // BLOCK
            for steps in np.divmod(self._places, self._grid.columns)
        )
        own_blocks = down.clip(0, rows - 1)[:, None] * columns + across.clip(0, columns - 1)
        best[own_blocks, np.arange(len(self._places))] = 0
        return np.maximum(search.cosines(best.max(axis=0)), CHANCE + LENIENCE)

    def _first_warp(self, matches: Matches) -> Floats:
        """Grows outwards from the strongest match: at first, the further from it, the more a match may miss."""
        planes, seed = matches.planes, matches.strengths.argmax()
        basis, targets = self._basis_at(planes[:2]), np.ascontiguousarray(planes[2:4].T)
        start = np.zeros((2, TERMS), np.float32)
        start[:, :2] = planes[4:8, seed].reshape(2, 2) * self._recipe.size
        start[:, 2] = targets[seed] - start @ basis[seed]
        distances = np.hypot(*(planes[:2] - planes[:2, seed, None]))
        slack = self._recipe.neighbourhood.slack * self._recipe.size
        tolerances = np.hypot(slack, np.outer([0.2, 0.1, 0], distances), dtype=np.float32)
        weights = np.sqrt(matches.strengths / matches.strengths[seed])
        return fit_warp(basis, targets, weights, tolerances, self._stiffness, start, start)[0]

    def _basis_at(self, points: Floats) -> Floats:
        across, down = points.astype(np.intp)
        rows, columns = self._terms
        basis: Floats = self._down.take(down, 0, mode="clip").take(rows, 1)
        basis *= self._across.take(across, 0, mode="clip").take(columns, 1)
        return basis

    def _warped(self, grey: NDArray[np.uint8], warp: Floats) -> NDArray[np.uint8]:
        factors = np.zeros((2, WAVES + 1, WAVES + 1), np.float32)
        factors[:, *self._terms] = warp
        across, down = self._down @ (factors @ self._across.T)
        return np.asarray(cv2.remap(grey, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _profiles(length: int, size: int) -> Floats:
    """At each pixel of a side: WAVES cosines, then the distance from the middle in body units."""
    pixels = np.arange(length, dtype=np.float32)
    waves = np.cos(np.outer(pixels, np.arange(WAVES, dtype=np.float32) * (np.pi / length)))
    return np.column_stack([waves, (pixels - length / 2) / size])
