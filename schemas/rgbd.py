"""What a depth camera records."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Calibration:
    """A pinhole camera, in pixels, with OpenCV's lens model."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, float, float, float, float] = (0.0, 0.0, 0.0, 0.0, 0.0)  # k1, k2, p1, p2, k3


@dataclass(frozen=True, slots=True, eq=False)
class Capture:
    """One depth frame, with its colour picture where there is one."""

    depth: NDArray[np.float32]  # height x width, millimetres along the optical axis, 0 in holes
    calibration: Calibration
    color: NDArray[np.uint8] | None = None  # RGB, always registered: the same height x width as `depth`
    captured_at: datetime | None = None  # these three are noted in the file by `wildprint capture`
    trail: str | None = None
    foot: str | None = None
