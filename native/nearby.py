"""Guided matching: each descriptor's best match close to where it is expected."""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer
from wildprint.native.descriptors import LENGTH, check_descriptors


def nearby(
    queries: NDArray[np.uint8], places: NDArray[np.int32], grid: NDArray[np.uint8], columns: int, radius: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The shift (n x 2, across and down, in steps of the grid) to each query's best match, and its cosine (n).

    `grid` is rows of `columns` descriptors, flattened, and `places` says where in it each query is expected.
    """
    check_descriptors(queries)
    check_descriptors(grid)
    rows = len(grid) // columns
    inside = places.shape == (len(queries),) and places.min(initial=0) >= 0 and places.max(initial=0) < rows * columns
    if not inside or columns < 1 or not 0 <= radius <= lib.WP_NEARBY_MAX_RADIUS:
        raise ValueError("a place lies outside the grid, or the radius is too large")
    found = np.empty((len(queries), 3), np.float32)
    lib.wp_nearby(pointer(queries), pointer(places), len(queries), pointer(grid), rows, columns, radius, pointer(found))
    return found[:, :2], found[:, 2] / np.float32(LENGTH**2)
