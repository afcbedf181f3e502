"""Finds animals by their looks. Each patch of the frame proposes a box, and those that agree make a detection."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models.dinov2 import shared_model
from wildprint.pipeline.locate.boxes import Detection, Floats, area, box_of, corners_of, overlap, shared_area
from wildprint.pipeline.locate.reading import HEADS, Head, probability

PATCHES = 432
LEAST_PROPOSAL = 0.1
AGREEMENT = 0.5  # the overlap at which two proposals mean one animal
LEAST_FILL, LEAST_FILL_BEHIND = 0.1, 0.2
LEAST_BEHIND = 4  # patches
SURE = 0.4
PLAUSIBLE = 0.15  # enough where the background shows that something has arrived


class Spotter:
    def __init__(self, model_folder: Path | None = None, head: Path = HEADS / "frame.onnx") -> None:
        self._model = shared_model(model_folder)
        self._head = Head(head)
        self.version = f"dinov2-small-{self._head.version}"

    def spot(self, frame: NDArray[np.uint8], arrivals: Sequence[Detection]) -> list[Detection]:
        """The animals of an RGB frame, surest first, given what has changed in the camera's view."""
        return [
            seen
            for seen in self._look(frame, PATCHES)
            if seen.confidence >= (PLAUSIBLE if _among(seen, arrivals) else SURE)
        ]

    def _look(self, image: NDArray[np.uint8], patches: int) -> list[Detection]:
        on_animal, corners, fit = self._head.read(self._model.tokens(image, patches).patches)
        rows, columns = on_animal.shape
        corners = np.clip(corners.reshape(-1, 4) / ([columns, rows] * 2), 0, 1)
        return agreed(corners, probability(on_animal).ravel(), probability(fit).ravel())


def agreed(corners: Floats, on_animal: Floats, fit: Floats) -> list[Detection]:
    """One detection for each group of like proposals, at their weighted mean; surest first.

    Patches where two animals meet, or at the tip of a limb, propose boxes that few others share. So a group must fill
    a good part of its box, the more so where that box lies on a surer one.
    """
    patches = len(corners)
    likely = on_animal * fit >= LEAST_PROPOSAL
    corners, on_animal, confidences = corners[likely], on_animal[likely], (on_animal * fit)[likely]
    overlaps = overlap(corners[:, None], corners)
    backing = (overlaps > AGREEMENT) @ on_animal
    free = np.ones(len(corners), bool)
    detections: list[Detection] = []
    for best in np.argsort(-confidences * backing**0.25, kind="stable"):
        if not free[best]:
            continue
        group = free & (overlaps[best] > AGREEMENT)
        free &= ~group
        weights = confidences[group] ** 2 * overlaps[best, group] ** 2
        seen = Detection(box_of(weights @ corners[group] / weights.sum()), float(confidences[group].max()))
        mass, room = on_animal[group].sum(), seen.box.w * seen.box.h * patches
        if mass >= (max(LEAST_FILL_BEHIND * room, LEAST_BEHIND) if _among(seen, detections) else LEAST_FILL * room):
            detections.append(seen)
    return sorted(detections, key=lambda seen: -seen.confidence)


def _among(one: Detection, others: Sequence[Detection]) -> bool:
    """Whether one of the others covers half of it."""
    corners = corners_of(one.box)
    return any(shared_area(corners, corners_of(other.box)) > area(corners) / 2 for other in others)
