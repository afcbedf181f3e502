"""What a crop shows: which pixels are the animal's, what kind of animal it is, and which flank."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models.dinov2 import shared_model
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.locate.reading import HEADS, Head, probability
from wildprint.schemas.records import Profile, View

PATCHES = 192
SURE_OF_FLANK = 1.0  # a logit


class Appraiser:
    """Appraises crops with DINOv2. Threads may share one."""

    def __init__(self, view: View, model_folder: Path | None = None) -> None:
        self._view = view
        self._model = shared_model(model_folder)
        self._head = Head(HEADS / "crop.onnx")
        self.version = f"dinov2-small-{self._head.version}"

    def appraise(self, image: NDArray[np.uint8]) -> Coat:
        """Of an RGB picture cut to one animal's box."""
        summary, patches = self._model.tokens(image, PATCHES)
        on_animal, faces_right = self._head.read(patches)
        mask = np.rint(255 * probability(on_animal)).astype(np.uint8)
        side = None
        if self._view == "top":
            _fill_back(mask)
        elif abs(faces_right) > SURE_OF_FLANK:
            side = "right" if faces_right > 0 else "left"
        return Coat(image, mask, summary / np.linalg.norm(summary), side)


class PlainAppraiser:
    """Has no model, so knows no mask, species or flank."""

    version = "plain-1"

    def appraise(self, image: NDArray[np.uint8]) -> Coat:
        return Coat(image)


def appraiser_for(profile: Profile, view: View, model_folder: Path | None = None) -> Appraiser | PlainAppraiser:
    return Appraiser(view, model_folder) if profile == "accurate" else PlainAppraiser()


def _fill_back(mask: NDArray[np.uint8]) -> None:
    """A back seen from above is convex, so a dent in its mask is a patch of coat mistaken for ground."""
    outlines, _ = cv2.findContours((mask > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if outlines:
        cv2.fillConvexPoly(mask, cv2.convexHull(max(outlines, key=cv2.contourArea)), 255)
