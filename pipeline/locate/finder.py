"""Finds the animals of a whole frame."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models.megadetector import ANIMAL, MegaDetector
from wildprint.pipeline.locate.background import THUMBNAIL_SHAPE, change, thumbnail
from wildprint.pipeline.locate.boxes import Detection, distinct
from wildprint.pipeline.locate.spotting import Spotter
from wildprint.schemas.records import Box, Profile, View

__all__ = ["THUMBNAIL_SHAPE", "Detection", "Finder", "Found", "thumbnail"]

DETECTOR_CONFIDENCE, DETECTOR_OVERLAP = 0.2, 0.45  # MegaDetector's usual settings


class Found(NamedTuple):
    animals: tuple[Detection, ...]  # surest first
    private_boxes: tuple[Box, ...] = ()  # people and vehicles
    settled: bool = True  # False where more of the camera's frames could change the answer


class Finder:
    """Uses the user's MegaDetector if one is named; else DINOv2 and the background, or for `fast` only the background.

    Threads may share one.
    """

    def __init__(
        self, profile: Profile, view: View, model_folder: Path | None = None, detector: Path | None = None
    ) -> None:
        self._detector = MegaDetector(detector) if detector else None
        self._spotter = Spotter(model_folder) if profile == "accurate" and not detector else None
        self.version = "background-1"
        self.frame_side = 256  # the least long side, in pixels, at which frames are wanted
        if self._spotter:
            self.version, self.frame_side = f"{self.version}+{self._spotter.version}", 512
        if self._detector:
            self.version, self.frame_side = self._detector.version, self._detector.frame_side

    def find(self, frame: NDArray[np.uint8], backgrounds: Sequence[NDArray[np.uint8]] = ()) -> Found:
        """In an RGB frame, given thumbnails of some of its camera's other frames, in any order."""
        if self._detector:
            return _detected(self._detector, frame)
        changed = change(thumbnail(frame), backgrounds)
        animals = self._spotter.spot(frame, changed) if self._spotter else changed.arrivals
        return Found(tuple(animals), settled=changed.settled)


def _detected(detector: MegaDetector, frame: NDArray[np.uint8]) -> Found:
    corners, confidences, classes = detector.candidates(frame)
    animals, private = (
        distinct(corners[chosen], confidences[chosen], DETECTOR_CONFIDENCE, DETECTOR_OVERLAP)
        for chosen in (classes == ANIMAL, classes != ANIMAL)
    )
    return Found(tuple(animals), tuple(each.box for each in private))
