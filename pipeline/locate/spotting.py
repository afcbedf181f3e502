"""Finds animals by their looks. Each patch of the frame proposes a box, and those that agree make a detection."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models.dinov2 import shared_model
from wildprint.pipeline.locate.background import Change
from wildprint.pipeline.locate.boxes import Detection, Floats, area, box_of, corners_of, overlap, shared_area
from wildprint.pipeline.locate.reading import HEADS, Head, probability

PATCHES, GLANCE_PATCHES = 432, 234
WHOLE_FRAME = np.array([0.0, 0.0, 1.0, 1.0])
SURE = 0.5
PLAUSIBLE = 0.2  # enough where the background shows that something has arrived
UNMISTAKABLE = 0.78  # needed by what has never moved: a leaf would else be an animal in every frame of its camera
LONG_WATCH = 6  # backgrounds, more than most bursts hold

SMALL = 0.08  # of the frame's area: a few patches across, too few to tell neighbours apart
ZOOM = 1.7
MARGIN = 0.08
FEWEST_PATCHES, MOST_PATCHES = 160, 1200

LEAST_PROPOSAL = 0.1
AGREEMENT = 0.5  # the overlap at which two proposals mean one animal
LEAST_FILL, LEAST_FILL_BEHIND = 0.1, 0.2
LEAST_BEHIND = 4  # patches


class Spotter:
    def __init__(self, model_folder: Path | None = None, head: Path = HEADS / "frame.onnx") -> None:
        self._model = shared_model(model_folder)
        self._head = Head(head)
        self.version = f"dinov2-small-{self._head.version}"

    def spot(self, frame: NDArray[np.uint8], change: Change) -> list[Detection]:
        """The animals of an RGB frame, surest first, given what has changed in the camera's view."""

        def believed(detections: list[Detection]) -> list[Detection]:
            return [seen for seen in detections if seen.confidence >= _confidence_needed(seen, change)]

        # Most trap frames hold one animal or none, and a glance that the background bears out will do.
        if change.settled:
            glimpsed = believed(self._look(frame, WHOLE_FRAME, GLANCE_PATCHES))
            if len(glimpsed) <= 1 and all(_among(seen, glimpsed) for seen in change.arrivals):
                return glimpsed
        animals = believed(self._look(frame, WHOLE_FRAME, PATCHES))
        doubtful = _huddled(animals) if animals else [seen for seen in change.arrivals[:1] if _small(seen)]
        if not doubtful:
            return animals
        corners = np.array([corners_of(seen.box) for seen in doubtful])
        window = np.clip(np.r_[corners[:, :2].min(axis=0) - MARGIN, corners[:, 2:].max(axis=0) + MARGIN], 0, 1)
        patches = int(np.clip(area(window) * PATCHES * ZOOM**2, FEWEST_PATCHES, MOST_PATCHES))
        # An animal that the window cuts keeps its box from the first look.
        cut = [seen for seen in animals if _share(seen, window) < 0.9]
        closer = [seen for seen in believed(self._look(frame, window, patches)) if not _among(seen, cut, 0.75)]
        return sorted(cut + closer, key=lambda seen: -seen.confidence) if closer else animals

    def _look(self, frame: NDArray[np.uint8], window: Floats, patches: int) -> list[Detection]:
        size = np.array(frame.shape[1::-1])
        start, end = np.floor(window[:2] * size).astype(int), np.ceil(window[2:] * size).astype(int)
        tokens = self._model.tokens(frame[start[1] : end[1], start[0] : end[0]], patches).patches
        on_animal, corners, fit = self._head.read(tokens)
        scale, offset = np.tile((end - start) / on_animal.shape[::-1] / size, 2), np.tile(start / size, 2)
        return [
            Detection(box_of(found * scale + offset), confidence)
            for found, confidence in agreed(corners, probability(on_animal), probability(fit))
        ]


def agreed(corners: Floats, on_animal: Floats, fit: Floats) -> list[tuple[Floats, float]]:
    """The corners, in patches, and the confidence of each group of like proposals from a [rows, columns] grid.

    Patches where two animals meet, or at the tip of a limb, propose boxes that few others share. So a group must fill
    a good part of its box, the more so where that box lies on a surer one.
    """
    likely = on_animal * fit >= LEAST_PROPOSAL
    places = np.argwhere(likely)[:, ::-1] + 0.5
    corners = np.clip(corners[likely], 0, np.tile(likely.shape[::-1], 2)).astype(np.float32)
    on_animal, confidences = on_animal[likely], (on_animal * fit)[likely]
    overlaps = overlap(corners[:, None], corners)
    backing = (overlaps > AGREEMENT) @ on_animal
    free = np.ones(len(corners), bool)
    groups: list[tuple[Floats, float]] = []
    for best in np.argsort(-confidences * backing**0.25, kind="stable"):
        if not free[best]:
            continue
        group = free & (overlaps[best] > AGREEMENT)
        free &= ~group
        weights = confidences[group] ** 2 * overlaps[best, group] ** 2
        mean = weights @ corners[group] / weights.sum()
        behind = any(shared_area(mean, other) > area(mean) / 2 for other, _ in groups)
        needed = max(LEAST_FILL_BEHIND * float(area(mean)), LEAST_BEHIND) if behind else LEAST_FILL * float(area(mean))
        if on_animal[group].sum() >= needed:
            # The mean falls short of a head or tail, whose own patches know better.
            reached = np.vstack([mean[:2], mean[2:], places[group & (on_animal > 0.5)]])
            groups.append((np.r_[reached.min(axis=0), reached.max(axis=0)], float(confidences[group].max())))
    return sorted(groups, key=lambda group: -group[1])


def _confidence_needed(seen: Detection, change: Change) -> float:
    if _among(seen, change.arrivals):
        return PLAUSIBLE
    unmoved = change.witnesses >= LONG_WATCH and not _among(seen, change.arrivals, 0)
    return UNMISTAKABLE if unmoved and _small(seen) else SURE


def _small(seen: Detection) -> bool:
    return seen.box.w * seen.box.h < SMALL


def _huddled(animals: Sequence[Detection]) -> list[Detection]:
    small = [seen for seen in animals if _small(seen)]
    return [seen for seen in small if _among(seen, [other for other in small if other is not seen], 0)]


def _share(seen: Detection, corners: Floats) -> float:
    """How much of a detection lies within the corners."""
    return float(shared_area(corners_of(seen.box), corners)) / (seen.box.w * seen.box.h)


def _among(seen: Detection, others: Sequence[Detection], share: float = 0.5) -> bool:
    return any(_share(seen, corners_of(other.box)) > share for other in others)
