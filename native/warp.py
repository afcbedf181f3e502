"""Resampling a picture through a warp that is a sum of separable terms."""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer

PROFILES: int = lib.WP_WARP_PROFILES
MAX_SIDE: int = lib.WP_WARP_MAX_WIDTH


def warp_picture(
    grey: NDArray[np.uint8], factors: NDArray[np.float32], profiles: NDArray[np.float32]
) -> NDArray[np.uint8]:
    """`grey` read at the x and y of `factors @ profiles`: 2 x height x PROFILES, and PROFILES x width."""
    height, width = factors.shape[1], profiles.shape[1]
    if factors.shape != (2, height, PROFILES) or profiles.shape != (PROFILES, width) or grey.ndim != 2:
        raise ValueError("the factors, profiles or picture have the wrong shape")
    if min(grey.shape) < 2 or max(*grey.shape, height, width) > MAX_SIDE:
        raise ValueError(f"a picture's sides must be from 2 to {MAX_SIDE} pixels")
    warped = np.empty((height, width), np.uint8)
    lib.wp_warp(pointer(grey), *grey.shape[::-1], pointer(factors), pointer(profiles), width, height, pointer(warped))
    return warped
