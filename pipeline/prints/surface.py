"""A levelled print made ready for tracing."""

from typing import NamedTuple, Self

import numpy as np

from wildprint.pipeline.prints.levelled import PIXEL_MM, SIZE, Levelled
from wildprint.pipeline.prints.pose import Hollows
from wildprint.pipeline.prints.relief import Image, blur, fill, flatten, resize, spread
from wildprint.pipeline.prints.shading import sharpen

SMOOTHING_MM = 2.0
FLOOR_MM = 9.0  # slopes wider than this are no walls: a pad's floor rises towards the heel
LEAST_NOISE = 0.02


class Surface(NamedTuple):
    depth: Image  # below the land
    relief: Image  # band-passed, to show the walls
    seen: Image  # one where the depth was measured
    noise: float  # the standard deviation of the sand's slope
    hollows: Hollows

    @classmethod
    def of(cls, levelled: Levelled) -> Self:
        filled, seen = fill(levelled.depth, PIXEL_MM)
        if levelled.color is not None:
            filled = sharpen(filled, levelled.color, seen)
        flat = flatten(filled, seen, PIXEL_MM)
        relief = blur(flat, SMOOTHING_MM / PIXEL_MM) - blur(flat, FLOOR_MM / PIXEL_MM)
        noise = spread((relief[::3, 1::3] - relief[::3, ::3])[seen[::3, ::3]]) / PIXEL_MM
        hollows = Hollows(resize(flat, SIZE // 2), seen[::2, ::2], 2 * PIXEL_MM)
        return cls(flat, relief, seen.astype(np.float32), max(noise, LEAST_NOISE), hollows)
