"""What a crop shows: which pixels are the animal's, what kind of animal it is, and which flank."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models.dinov2 import shared_model
from wildprint.pipeline.coats.coat import Coat
from wildprint.schemas.records import View

PATCHES = 192


class Appraiser:
    """Appraises crops with DINOv2. Threads may share one."""

    version = "dinov2-small-1"

    def __init__(self, view: View, model_folder: Path | None = None) -> None:
        self._view = view
        self._model = shared_model(model_folder)
        self._head = np.load(Path(__file__).with_name("heads.npz"))["animal"]

    def appraise(self, image: NDArray[np.uint8]) -> Coat:
        """Of an RGB picture cut to one animal's box."""
        summary, patches = self._model.tokens(image, PATCHES)
        rows, columns = patches.shape[:2]
        tokens = patches.reshape(rows * columns, -1)
        down, across = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
        radius = (down**2 + across**2).ravel()
        logit = tokens @ self._head[:-1] + self._head[-1]
        logit += max(0.0, 2 - float(np.median(logit[radius < 0.25])))
        unit = tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
        affinity = np.exp(10 * (unit @ unit.T - 1))
        logit = affinity @ (logit + 1 - 2 * radius) / affinity.sum(axis=1)
        mask = (0.5 + 0.5 * np.tanh(logit / 2)).reshape(rows, columns)
        return Coat(image, np.asarray(cv2.convertScaleAbs(mask, alpha=255)), summary / np.linalg.norm(summary))
