"""Whether two depth frames show the same ground from the same place."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.capture.guidance import Aim
from wildprint.schemas.rgbd import Capture

WINDOW_MM = 200
DRIFT_MM = 2.0  # sideways or in height; more would blur the print's edges
LEAST_CORRELATION = 0.7
_SIDE = 64
_ITERATIONS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-4)


class View:
    """The relief round a print, to compare later frames with."""

    def __init__(self, frame: Capture, aim: Aim) -> None:
        self._aim = aim
        self._window_px = round(WINDOW_MM * frame.calibration.fx / aim.distance_mm)
        self._relief = self._relief_in(frame)

    def holds(self, frame: Capture, aim: Aim) -> bool:
        """Aligns the two reliefs (Evangelidis and Psarakis 2008), which a sensor's noise disturbs little."""
        if abs(aim.distance_mm - self._aim.distance_mm) > DRIFT_MM:
            return False
        still = np.eye(2, 3, dtype=np.float32)
        try:
            correlation, motion = cv2.findTransformECC(
                self._relief, self._relief_in(frame), still.copy(), cv2.MOTION_EUCLIDEAN, _ITERATIONS
            )
        except cv2.error:  # nothing in common
            return False
        corners = _SIDE * np.array([[1, 1, 3, 3], [1, 3, 1, 3]]) / 4
        drift = np.hypot(*((motion - still) @ np.vstack([corners, np.ones(4)]))).max() * WINDOW_MM / _SIDE
        return bool(correlation >= LEAST_CORRELATION and drift <= DRIFT_MM)

    def _relief_in(self, frame: Capture) -> NDArray[np.float32]:
        """Depth less its broad shape, with holes as level ground."""
        left, top = (max(0, round(centre - self._window_px / 2)) for centre in self._aim.uv)
        window = frame.depth[top : top + self._window_px, left : left + self._window_px]
        depth, seen = (
            np.asarray(cv2.resize(layer, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), np.float32)
            for layer in (window, (window > 0).astype(np.float32))
        )
        broad_depth, broad_seen = (
            np.asarray(cv2.GaussianBlur(layer, (0, 0), 4), np.float32) for layer in (depth, seen)
        )
        return np.asarray(depth - seen * broad_depth / broad_seen.clip(1e-3), np.float32)
