"""The flank box, which the paper has a person draw: the thickest part of the patterned body."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.coats.coat import Coat
from wildprint.schemas.records import WHOLE_PICTURE, Box

_WORKING_SIDE = 128  # the picture is scaled to this side's square in area
_TRUNK_THICKNESS = 0.68  # head, neck and legs are thinner than this share of the thickest place
_HEIGHT = 0.84  # of the trunk's: the back and the belly curve away from the camera


def find_flank(coat: Coat) -> Box:
    """The trunk's box in the coat's picture, or the whole picture where nothing stands out."""
    depth = cv2.distanceTransform(np.pad(_body(coat), 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    radius = float(depth.max())
    if radius < 3:
        return WHOLE_PICTURE
    reach = _TRUNK_THICKNESS * radius
    parts = cv2.connectedComponents((depth >= reach).astype(np.uint8))[1]
    rows, columns = np.nonzero(parts == parts.flat[depth.argmax()])
    middle, half = rows.mean() + 0.5, _HEIGHT * radius
    corners = np.array([(columns.min() - reach, middle - half), (columns.max() + 1 + reach, middle + half)])
    first, last = np.clip(corners / depth.shape[::-1], 0, 1)
    return Box(*first.tolist(), *(last - first).tolist())


def cut(image: NDArray[np.uint8], box: Box) -> NDArray[np.uint8]:
    """The part of a picture in a box, at least one pixel."""
    height, width = image.shape[:2]
    left, top = min(int(box.x * width), width - 1), min(int(box.y * height), height - 1)
    return image[top : top + max(round(box.h * height), 1), left : left + max(round(box.w * width), 1)]


def _body(coat: Coat) -> NDArray[np.uint8]:
    """1 where contrast at the scale of stripes is strong, favouring the mask or, with none, the picture's middle."""
    shape = np.array(coat.image.shape[:2])
    height, width = np.maximum(shape * _WORKING_SIDE / np.sqrt(shape.prod()), 1).round().astype(int).tolist()
    grey = cv2.resize(cv2.cvtColor(coat.image, cv2.COLOR_RGB2GRAY), (width, height), interpolation=cv2.INTER_AREA)
    level = np.log(grey.astype(np.float32) + 40)  # so that stripes in shade count nearly as much as those in the sun
    contrast = cv2.GaussianBlur(cv2.absdiff(level, cv2.GaussianBlur(level, (0, 0), 2.5)), (0, 0), 2.5)
    if coat.mask is None:
        weight = np.exp(-0.7 * np.add.outer(np.linspace(-1, 1, height) ** 2, np.linspace(-1, 1, width) ** 2))
    else:
        weight = cv2.resize(coat.mask, (width, height), interpolation=cv2.INTER_CUBIC) / 255
    evidence = contrast * weight
    strong = evidence > max(0.5 * np.quantile(evidence, 0.9), 1e-3)
    return np.asarray(cv2.morphologyEx(strong.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), np.uint8)
