"""Outlines drawn on a levelled print, for people."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats
from wildprint.pipeline.prints.levelled import Levelled

TRACED_COLOR, MARKED_COLOR = (200, 30, 30), (0, 90, 200)
_FRACTION_BITS = 4


def draw(
    levelled: Levelled, outlines: Iterable[Floats], marks: Iterable[Floats] = (), zoom: int = 1
) -> NDArray[np.uint8]:
    """The shaded print (RGB) with `outlines` as lines and `marks` as dots, both n x 2 in its pixels."""
    picture = np.asarray(cv2.resize(levelled.shaded(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), np.uint8)

    def fixed(pixels: Floats) -> NDArray[np.int32]:
        return np.asarray(np.rint(((pixels + 0.5) * zoom - 0.5) * 2**_FRACTION_BITS), np.int32)

    cv2.polylines(picture, [fixed(outline) for outline in outlines], True, TRACED_COLOR, 1, cv2.LINE_AA, _FRACTION_BITS)
    for x, y in (point for points in marks for point in fixed(points).tolist()):
        cv2.circle(picture, (x, y), zoom << _FRACTION_BITS, MARKED_COLOR, cv2.FILLED, cv2.LINE_AA, _FRACTION_BITS)
    return picture
