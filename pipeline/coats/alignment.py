"""The close look: a reference is warped onto the query, as skin stretches, and the two are compared point by point."""

from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native import search
from wildprint.native.descriptors import DIMS
from wildprint.native.nearby import nearby
from wildprint.pipeline.coats.canvas import Canvas
from wildprint.pipeline.coats.description import Sheet
from wildprint.pipeline.coats.recipes import Recipe
from wildprint.pipeline.coats.verification import Matches
from wildprint.pipeline.coats.warps import Floats, warps_of

POINTS = 640  # of the query, at most
CHANCE = 0.2  # the cosine that unrelated coats reach within a few cells
LENIENCE = 0.15  # a match counts from this far below the point's likeness to other parts of its own coat
BLOCK = 4  # cells: the four blocks around a point are the same part of the coat
AROUND = 0.125  # body units: the points around a point

_PIXEL_STEPS = np.eye(2, dtype=np.float32)
_WIDENING = np.array([[0.2], [0.1], [0]], np.float32)


class Alignment(NamedTuple):
    warp: Floats
    landings: Floats  # n x 2: where each of the aligner's points lies on the reference's canvas
    strengths: Floats  # 0 where the coats differ, or are alike only as any two stretches of this coat are
    score: float


class Aligner:
    """Aligns references to one query."""

    def __init__(self, canvas: Canvas, sheet: Sheet, recipe: Recipe) -> None:
        self._recipe, self._grid = recipe, sheet.grid
        self._warps = warps_of(*canvas.grey.shape, recipe.size)
        self._places, self._weights = self._grid.weightiest(canvas, POINTS, recipe.stride)
        self._descriptors = sheet.descriptors.take(self._places, axis=0)
        self._commonplace = self._likeness_elsewhere(sheet.descriptors) - LENIENCE
        self.points = self._grid.points(self._places)
        self._basis = self._warps.basis(self.points.T)
        self._slopes = np.array([self._warps.basis((self.points + step).T) for step in _PIXEL_STEPS]) - self._basis
        self._tolerances = np.array([[2], [1]], np.float32).repeat(len(self.points), axis=1) * self._grid.cell
        self._steps = tuple(steps // recipe.stride for steps in np.divmod(self._places, self._grid.columns))

    def first_warp(self, matches: Matches) -> Floats:
        """Grows outwards from the strongest match: at first, the further from it, the more a match may miss."""
        if not matches.score:
            return self._warps.affine(np.eye(2, dtype=np.float32), self.points[0], self.points[0])
        planes, seed = matches.planes, matches.strengths.argmax()
        start = self._warps.affine(planes[4:8, seed].reshape(2, 2), planes[:2, seed], planes[2:4, seed])
        distances = np.hypot(*(planes[:2] - planes[:2, seed, None]))
        slack = self._recipe.neighbourhood.slack * self._recipe.size
        weights, tolerances = (
            np.sqrt(matches.strengths / matches.strengths[seed]),
            np.hypot(slack, _WIDENING * distances),
        )
        return self._warps.fit(start, self._warps.basis(planes[:2]), planes[2:4].T.copy(), weights, tolerances)[0]

    def compare(self, reference: Canvas, warp: Floats, radius: int) -> Alignment:
        """Looks for each point within `radius` cells of where `warp` puts it, and improves the warp by that."""
        cell = self._grid.cell
        warped = self._grid.describe(self._warps.pull_back(reference.grey, warp))
        shifts, cosines = nearby(self._descriptors, self._places, warped, self._grid.columns, radius)
        landings = self._basis @ warp.T + shifts @ (warp[:, :2].T * (cell / self._recipe.size))
        weights = self._weights * reference.weights_at(landings)
        pulls = 4 * weights * np.maximum(cosines - CHANCE, 0) ** 2
        warp, misses = self._warps.fit(warp, self._basis, landings, pulls, self._tolerances)
        strengths = np.maximum(cosines - self._commonplace, 0) ** 2 * np.exp(-2 / cell**2 * misses**2) * weights
        # Where the warp blows a small part of the reference up, many points repeat the same little evidence.
        (xx, xy), (yx, yy) = (self._slopes @ warp.T).transpose(0, 2, 1)
        strengths *= (xx * yy - xy * yx).clip(0, 1)
        return Alignment(warp, landings, strengths, self._pooled(strengths))

    def _pooled(self, strengths: Floats) -> float:
        """One score. Chance matches are scattered and true ones adjoin, so a point counts by those around it."""
        recipe = self._recipe
        field = np.zeros([steps.max() + 1 for steps in self._steps], np.float32)
        field[self._steps] = np.sqrt(strengths)
        reach = AROUND * recipe.size / (self._grid.cell * recipe.stride)
        around = cv2.GaussianBlur(field, (0, 0), reach, borderType=cv2.BORDER_CONSTANT)
        # Closer points overlap more, and so each proves less.
        return sqrt(np.vdot(field, around)) * recipe.stride * recipe.gain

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
        sides = np.array([[-BLOCK // 2], [BLOCK // 2]])
        down, across = (np.maximum(steps + sides, 0) // BLOCK for steps in np.divmod(self._places, self._grid.columns))
        own_blocks = np.minimum(down, rows - 1)[:, None] * columns + np.minimum(across, columns - 1)
        best[own_blocks, np.arange(len(self._places))] = 0
        return np.maximum(search.cosines(best.max(axis=0)), CHANCE + LENIENCE)
