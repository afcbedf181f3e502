"""Cutting, shrinking and storing parts of a picture."""

import cv2
import numpy as np
import simplejpeg

from wildprint.connectors.pictures.picture import RGB
from wildprint.schemas.records import Box

_QUALITY = 90


def encode_crop(rgb: RGB) -> bytes:
    """A JPEG of pixels alone: no EXIF, so no place or time."""
    return bytes(simplejpeg.encode_jpeg(np.ascontiguousarray(rgb), _QUALITY, colorsubsampling="420"))


def decode_crop(data: bytes) -> RGB:
    return np.asarray(simplejpeg.decode_jpeg(data))


def cut(rgb: RGB, box: Box, side: int) -> RGB:
    """A copy of the box, at least one pixel, shrunk to a long side of `side` if it is larger."""
    height, width = rgb.shape[:2]
    part = rgb[_span(box.y, box.h, height), _span(box.x, box.w, width)]
    long_side = max(part.shape[:2])
    return shrink(part, long_side / side) if long_side > side else part.copy()


def shrink(rgb: RGB, factor: float) -> RGB:
    size = max(1, round(rgb.shape[1] / factor)), max(1, round(rgb.shape[0] / factor))
    # Averaging is several times quicker by exact halves, and what is left after them is too little to alias.
    while rgb.shape[1] >= 2 * size[0] and rgb.shape[0] >= 2 * size[1]:
        height, width = rgb.shape[0] // 2, rgb.shape[1] // 2
        rgb = np.asarray(cv2.resize(rgb[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA))
    return rgb if rgb.shape[1::-1] == size else np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR))


def _span(start: float, length: float, pixels: int) -> slice:
    first = min(max(round(start * pixels), 0), pixels - 1)
    return slice(first, max(round((start + length) * pixels), first + 1))
