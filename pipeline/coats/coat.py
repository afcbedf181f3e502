"""One animal's picture, as the matchers take it and the store keeps it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Coat:
    image: NDArray[np.uint8]  # height x width x RGB, cut to the animal's box
    mask: NDArray[np.uint8] | None = None  # a coarse grid stretched over the image: 255 on the animal, 0 off it
    embedding: NDArray[np.float32] | None = None  # unit length; says what kind of animal it is
    side: str | None = None  # left, right, or None where unknown
