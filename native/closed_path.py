"""The shortest closed path through the dual graph of an interest curve's candidates."""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import ffi, lib, pointer
from wildprint.native.level import Floats

CANDIDATES: int = lib.WP_CANDIDATES
MOST_POINTS: int = lib.WP_MOST_CURVE_POINTS


def closed_path(candidates: Floats, costs: Floats, expected: Floats) -> tuple[NDArray[np.int32], float]:
    """The candidate chosen for each of k points, and the curve's cost (infinite where there is none).

    `candidates` is k x CANDIDATES x 2 and `costs` k x CANDIDATES, not negative. `expected` is k x 4: the length of the
    segment to the next point and its weight, then the signed Menger curvature at the point and its weight.
    """
    count = len(candidates)
    points = np.concatenate([candidates[..., 0], candidates[..., 1], costs, expected], axis=1, dtype=np.float32)
    if not 3 <= count <= MOST_POINTS or points.nbytes != count * ffi.sizeof("wp_curve_point"):
        raise ValueError(f"a curve needs 3 to {MOST_POINTS} points of {CANDIDATES} candidates")
    work = np.empty(count * (CANDIDATES + 1) * CANDIDATES**2, np.float32)
    chosen = np.empty(count, np.int32)
    c_points = ffi.from_buffer("wp_curve_point[]", np.ascontiguousarray(points))
    return chosen, lib.wp_closed_path(c_points, count, pointer(work), pointer(chosen))
