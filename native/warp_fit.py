"""Robust ridge regression of a smooth warp on noisy point matches."""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer

TERMS: int = lib.WP_WARP_TERMS

Floats = NDArray[np.float32]


def fit_warp(
    basis: Floats, targets: Floats, weights: Floats, tolerances: Floats, stiffness: Floats, prior: Floats, start: Floats
) -> tuple[Floats, Floats]:
    """The warp (2 x TERMS) for which `basis @ warp.T` is near `targets` (n x 2), and each match's miss.

    `tolerances` is rounds x n: each round, from `start` on, discounts the matches that miss by more.
    `stiffness` (TERMS) draws each term to `prior` (2 x TERMS).
    """
    count, rounds = len(weights), len(tolerances)
    given = [array.shape for array in (basis, targets, weights, tolerances, stiffness, prior, start)]
    if given != [(count, TERMS), (count, 2), (count,), (rounds, count), (TERMS,), (2, TERMS), (2, TERMS)]:
        raise ValueError(f"the shapes {given} do not fit together")
    warp, misses = start.copy(), np.empty(count, np.float32)
    lib.wp_fit_warp(
        pointer(basis), pointer(targets), pointer(weights), pointer(tolerances), count, rounds,
        pointer(stiffness), pointer(prior), pointer(warp), pointer(misses),
    )  # fmt: skip
    return warp, misses
