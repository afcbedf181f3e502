"""A user's own MegaDetector (Beery and others 2019), as an ONNX export of v5 or of a YOLO variant of v6."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models.runtime import open_session
from wildprint.schemas.errors import WildprintError

ANIMAL = 0  # then person and vehicle
CLASSES = 3
TRAINED_SIDE = 1280
PADDING_GREY = 114
INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


class Candidates(NamedTuple):
    corners: NDArray[np.float32]  # [n, 4]: left, top, right, bottom, in widths and heights of the frame
    confidences: NDArray[np.float32]
    classes: NDArray[np.intp]


class MegaDetector:
    def __init__(self, file: Path) -> None:
        try:
            self.version = "megadetector-" + hashlib.sha256(file.read_bytes()).hexdigest()[:12]
            self._session = open_session(file)
            (self._input,) = self._session.get_inputs()
            self._height, self._width = (n if isinstance(n, int) else TRAINED_SIDE for n in self._input.shape[2:])
            trial = self.candidates(np.zeros((self._height, self._width, 3), np.uint8))
            if 0 < trial.corners.max(initial=0) * self._width < 2 or trial.classes.max(initial=0) >= CLASSES:
                raise ValueError("its boxes are not in pixels, or it has other classes")
        except Exception as error:  # onnxruntime's errors share no narrower base
            reason = str(error).partition("\n")[0]
            raise WildprintError(f"{file} is not an ONNX export of MegaDetector v5 or YOLO v6: {reason}") from error
        self.frame_side: int = max(self._width, self._height)

    def candidates(self, frame: NDArray[np.uint8]) -> Candidates:
        """Every box that the network proposes for an RGB frame, overlapping and unlikely ones included."""
        scale = min(self._width / frame.shape[1], self._height / frame.shape[0])
        width, height = max(1, round(frame.shape[1] * scale)), max(1, round(frame.shape[0] * scale))
        left, top = (self._width - width) // 2, (self._height - height) // 2
        padded = np.full((self._height, self._width, 3), PADDING_GREY, np.float32)
        padded[top : top + height, left : left + width] = cv2.resize(frame, (width, height), None, 0, 0, cv2.INTER_AREA)
        planes = np.ascontiguousarray(padded.transpose(2, 0, 1)[None] / 255, INPUT_TYPES[self._input.type])
        corners, confidences, classes = _read(self._session.run(None, {self._input.name: planes})[0][0])
        return Candidates((corners - [left, top] * 2) / ([width, height] * 2), confidences, classes)


def _read(output: NDArray[np.float32]) -> Candidates:
    """Each generation lays its boxes out in its own way."""
    output = output.astype(np.float32)
    if output.shape[1] == 6:  # YOLOv10: corners, confidence, class
        return Candidates(output[:, :4], output[:, 4], output[:, 5].astype(np.intp))
    if output.shape[1] == 5 + CLASSES:  # YOLOv5: centre, size, objectness, classes
        scores = output[:, 4:5] * output[:, 5:]
    elif output.shape[0] == 4 + CLASSES:  # YOLOv9: centre, size, classes; one column a box
        output = output.T
        scores = output[:, 4:]
    else:
        raise ValueError(f"its output has the shape {output.shape}")
    centres, halves = output[:, :2], output[:, 2:4] / 2
    return Candidates(np.hstack([centres - halves, centres + halves]), scores.max(axis=1), scores.argmax(axis=1))
