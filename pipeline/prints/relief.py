"""The print's own relief: depth without the holes, the lie of the land and what lies on top of it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats
from wildprint.pipeline.prints.curves import Points

Image = NDArray[np.float32]

OFF_GROUND_MM = 60.0
LAND_MM = 80.0  # undulations wider than this are the land's
DEBRIS_FROM = 2.2  # standard deviations of the sand above the land
MAD_TO_SIGMA = 1.4826


def blur(image: Image, sigma: float) -> Image:
    """A Gaussian blur, done on a smaller picture where it is wide."""
    if sigma < 5:
        return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32)
    height, width = image.shape
    small = resize(image, max(1, height // 4))
    return np.asarray(cv2.resize(blur(small, sigma * len(small) / height), (width, height)), np.float32)


def resize(square: Image, size: int) -> Image:
    whole = len(square) % size == 0
    return np.asarray(cv2.resize(square, (size, size), interpolation=cv2.INTER_AREA if whole else cv2.INTER_LINEAR))


def spread(values: Floats) -> float:
    """The standard deviation of values centred on zero, by their median size."""
    if not values.size:
        return 0.0
    middle = values.size // 2
    return MAD_TO_SIGMA * float(np.partition(np.abs(values).ravel(), middle)[middle])


def sample(image: Image, points: Points, *, smooth: bool = False) -> Image:
    """Bilinear (or bicubic) values at points, in pixels from the picture's middle; the border continues outwards."""
    where = points.reshape(-1, points.shape[-1]) + (len(image) - 1) * (0.5 + 0.5j)
    x, y = where.real.astype(np.float32), where.imag.astype(np.float32)
    method = cv2.INTER_CUBIC if smooth else cv2.INTER_LINEAR
    values = cv2.remap(image, x, y, method, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, np.float32).reshape(points.shape)


def fill(depth: Image, pixel_mm: float) -> tuple[Image, NDArray[np.bool_]]:
    """Depth with its gaps filled from their surroundings, and where it was measured near the ground."""
    seen = np.abs(depth) < OFF_GROUND_MM
    cover, known = seen.astype(np.float32), np.where(seen, depth, np.float32(0))
    size = len(depth) // 4
    cover, small = resize(cover, size), resize(known, size)
    sigma = 1 / pixel_mm
    far = blur(small, 8 * sigma) / (blur(cover, 8 * sigma) + 1e-3)
    near = (blur(small, sigma) + 0.02 * far) / (blur(cover, sigma) + 0.02)
    return np.where(seen, depth, resize(near, len(depth))), seen


def flatten(filled: Image, seen: NDArray[np.bool_], pixel_mm: float) -> Image:
    """Depth below the land. Twigs and stones are cut down to the sand's roughness, lest their feet pass for hollows."""
    relief = filled - blur(filled, LAND_MM / 2 / pixel_mm)
    roughness = spread(relief[::4, ::4][seen[::4, ::4]])
    # The first blur sinks into a deep print; this lifts the land out of it again.
    relief -= blur(relief.clip(None, roughness), LAND_MM / 4 / pixel_mm)
    return relief.clip(-DEBRIS_FROM * roughness)
