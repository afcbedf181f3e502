"""Boxes as arrays of corners: left, top, right and bottom, in widths and heights of the frame."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.schemas.records import Box

Floats = NDArray[np.floating]


class Detection(NamedTuple):
    box: Box
    confidence: float  # from 0 to 1; it orders detections, and is not calibrated


def box_of(corners: Floats) -> Box:
    left, top, right, bottom = np.clip(corners, 0, 1).tolist()
    return Box(left, top, right - left, bottom - top)


def corners_of(box: Box) -> Floats:
    return np.array([box.x, box.y, box.x + box.w, box.y + box.h])


def area(corners: Floats) -> Floats:
    return np.asarray(np.maximum(corners[..., 2:] - corners[..., :2], 0).prod(axis=-1))


def shared_area(one: Floats, others: Floats) -> Floats:
    starts, ends = np.maximum(one[..., :2], others[..., :2]), np.minimum(one[..., 2:], others[..., 2:])
    return area(np.concatenate([starts, ends], axis=-1))


def overlap(one: Floats, others: Floats) -> Floats:
    """Intersection over union."""
    shared = shared_area(one, others)
    return shared / np.maximum(area(one) + area(others) - shared, 1e-12)


def distinct(corners: Floats, confidences: Floats, least_confidence: float, most_overlap: float) -> list[Detection]:
    """The surest box of each group that overlaps, surest first."""
    corners = np.clip(corners, 0, 1)
    left = np.flatnonzero((confidences >= least_confidence) & (area(corners) > 0))
    left = left[np.argsort(-confidences[left], kind="stable")]
    kept = []
    while len(left):
        best, left = left[0], left[1:]
        kept.append(Detection(box_of(corners[best]), float(confidences[best])))
        left = left[overlap(corners[best], corners[left]) <= most_overlap]
    return kept
