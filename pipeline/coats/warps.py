"""Smooth warps from a query's canvas to a reference's.

A warp is an affine map plus the canvas's longest cosine waves, each as stiff as a thin plate would make it. It is held
as 2 x TERMS coefficients, for x and y: first those of x and y in body units, then the constant, then the waves.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wildprint.native.warp import PROFILES, warp_picture
from wildprint.native.warp_fit import TERMS, fit_warp

Floats = NDArray[np.float32]

WAVES = PROFILES - 1  # frequencies along either side
AFFINE_STIFFNESS = 0.05
BENDING_STIFFNESS = 5e-5


class Warps:
    """Those of one shape of canvas, with `size` pixels to a body unit."""

    def __init__(self, height: int, width: int, size: int) -> None:
        self._size, self._middle = size, np.array([width, height]) / 2
        down, across = np.indices((WAVES, WAVES)).reshape(2, -1)
        frequency = np.pi * size * np.hypot(down / height, across / width)
        waves = np.argsort(frequency, kind="stable")[: TERMS - 2]
        self._stiffness = np.append([AFFINE_STIFFNESS] * 2, BENDING_STIFFNESS * frequency[waves] ** 4 + 1e-3).astype(
            np.float32
        )
        # Each term is one profile down the canvas times one across it.
        self._terms = np.append([0, WAVES], down[waves]), np.append([WAVES, 0], across[waves])
        self._down, self._across = _profiles(height, size), _profiles(width, size).T.copy()
        self._term_down, self._term_across = self._down.take(self._terms[0], 1), self._across[self._terms[1]].T.copy()

    def basis(self, points: Floats) -> Floats:
        """n x TERMS for 2 x n pixel positions, so that `basis @ warp.T` is where they land."""
        across, down = points.astype(np.intp)
        return np.asarray(self._term_down.take(down, 0, mode="clip") * self._term_across.take(across, 0, mode="clip"))

    def affine(self, linear: Floats, point: Floats, landing: Floats) -> Floats:
        """The warp with this 2 x 2 map that takes `point` to `landing`."""
        warp = np.zeros((2, TERMS), np.float32)
        warp[:, :2], warp[:, 2] = linear * self._size, landing - linear @ (point - self._middle)
        return warp

    def fit(
        self, start: Floats, basis: Floats, landings: Floats, weights: Floats, tolerances: Floats
    ) -> tuple[Floats, Floats]:
        """A better warp than `start`, and how far it misses each of the n x 2 `landings`. See `fit_warp`."""
        unbent = start.copy()
        unbent[:, 3:] = 0
        return fit_warp(basis, landings, weights, tolerances, self._stiffness, unbent, start)

    def pull_back(self, reference: NDArray[np.uint8], warp: Floats) -> NDArray[np.uint8]:
        """The reference's canvas, redrawn on the query's."""
        factors = np.zeros((2, PROFILES, PROFILES), np.float32)
        factors[:, *self._terms] = warp
        return warp_picture(reference, self._down @ factors, self._across)


warps_of = lru_cache(maxsize=256)(Warps)


def _profiles(length: int, size: int) -> Floats:
    """At each pixel of a side: WAVES cosines, then the distance from the middle in body units."""
    pixels = np.arange(length, dtype=np.float32)
    waves = np.cos(np.outer(pixels, np.arange(WAVES, dtype=np.float32) * (np.pi / length)))
    return np.column_stack([waves, (pixels - length / 2) / size])
