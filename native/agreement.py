"""Geometric verification: a match counts by the neighbours that move with it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer


class Neighbourhood(NamedTuple):
    nearest: float  # closer matches read the same pixels, so prove nothing
    reach: float
    slack: float  # how far a neighbour may land from where it is expected...
    stretch: float  # ...and how much further for each unit between the two


def support(matches: NDArray[np.float32], neighbourhood: Neighbourhood) -> NDArray[np.float32]:
    """The weight of the neighbours that agree with each match.

    `matches` is 9 x n: x, y in the query; u, v in the reference; the local linear map ux, uy, vx, vy; the weight.
    """
    planes, count = matches.shape
    if planes != 9:
        raise ValueError("matches are nine planes")
    found = np.empty(count, np.float32)
    lib.wp_agreement(pointer(matches), count, *neighbourhood, pointer(found))
    return found
