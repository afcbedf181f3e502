"""A print as seen from straight above (Lokare and others 2014, section III)."""

import io
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats, Viewpoint, back_project, project, render
from wildprint.pipeline.prints.curves import to_points, to_xy
from wildprint.pipeline.prints.ground import Ground
from wildprint.pipeline.prints.relief import OFF_GROUND_MM, Image, blur, fill, sample
from wildprint.schemas.rgbd import Calibration, Capture

SIZE = 300
ALTITUDE_MM = 500.0
PIXEL_MM = 1.0
MIDDLE = (SIZE - 1) / 2
PARALLAX_ROUNDS = 3
STEPS_PER_MM = 4  # finer than a depth camera's noise, and coarse enough to compress
ZERO_STEP = 384  # stored for the ground's own depth; 0 stands for unseen


@dataclass(frozen=True, eq=False)
class Levelled:
    """An upright print in the middle of a picture taken 0.5 m above the ground, where a pixel is a millimetre."""

    depth: Image  # 300 x 300, millimetres below the ground; NaN where unseen
    color: NDArray[np.uint8] | None  # RGB
    calibration: Calibration  # of the depth frame
    view: Viewpoint

    @classmethod
    def of(cls, capture: Capture, ground: Ground, centre: Floats, up: Floats) -> Self:
        view = ground.view(centre, up, ALTITUDE_MM, PIXEL_MM, SIZE)
        depth, color = render(capture, view, PARALLAX_ROUNDS, color=True)
        # Rounded as it is stored, so that tracing a stored print gives the same outlines.
        depth *= STEPS_PER_MM
        np.rint(depth, out=depth)
        depth /= STEPS_PER_MM
        depth[(depth <= -OFF_GROUND_MM) | (depth >= OFF_GROUND_MM)] = np.nan
        return cls(depth, color, capture.calibration, view)

    def to_mm(self, pixels: Floats) -> Floats:
        """Positions (n x 2) on the ground, from the picture's middle, of the surface seen at `pixels`."""
        return self._surface(pixels)[:, :2]

    def from_mm(self, mm: Floats) -> Floats:
        """The inverse of `to_mm`."""
        pixels = mm / PIXEL_MM + MIDDLE
        for _ in range(3):
            pixels = pixels + (mm - self.to_mm(pixels)) / PIXEL_MM
        return pixels

    def to_frame(self, pixels: Floats) -> Floats:
        """The depth frame's pixels (n x 2) that show the surface seen at `pixels`."""
        return project(self.calibration, self.view.centre + self._surface(pixels) @ self.view.axes)[:, :2]

    def from_frame(self, uv: Floats) -> Floats:
        """The inverse of `to_frame`."""
        directions = back_project(self.calibration, np.column_stack([uv, np.ones(len(uv))])) @ self.view.axes.T
        centre = self.view.axes @ self.view.centre
        below: Floats = np.zeros((len(uv), 1))
        for _ in range(6):
            mm = (directions * (centre[2] + below) / directions[:, 2:] - centre)[:, :2]
            pixels = mm * ALTITUDE_MM / (ALTITUDE_MM + below) / PIXEL_MM + MIDDLE
            below = self._surface(pixels)[:, 2:]
        return np.asarray(pixels)

    def _surface(self, pixels: Floats) -> Floats:
        points = to_points(pixels - MIDDLE)
        below = sample(self.smoothed, points)
        return np.column_stack([to_xy(points * PIXEL_MM * (1 + below / ALTITUDE_MM)), below])

    @cached_property
    def smoothed(self) -> Image:
        """Depth without gaps or the sensor's finest noise."""
        return blur(fill(self.depth, PIXEL_MM)[0], 1.5)

    def shaded(self) -> NDArray[np.uint8]:
        """The relief as RGB, lit from the top left and darker where deeper; what was unseen is grey."""
        relief = self.smoothed - blur(self.smoothed, 40)
        depth_mm = max(float(np.percentile(relief, 98)), 1.0)
        down, right = np.gradient(relief / depth_mm)
        light = 0.8 - 0.3 * np.tanh(relief / depth_mm) - 0.3 * np.tanh(3 * (down + right))
        picture = (light[..., None] * (245, 225, 190)).clip(0, 255).astype(np.uint8)
        picture[np.isnan(self.depth)] = 128
        return np.asarray(picture)

    def to_bytes(self) -> bytes:
        """A NumPy archive of the depth (a lossless PNG), the colour (a JPEG) and both cameras."""
        steps = np.nan_to_num(self.depth * STEPS_PER_MM + ZERO_STEP).astype(np.uint16)
        color = (
            np.empty(0, np.uint8)
            if self.color is None
            else cv2.imencode(".jpg", self.color[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        )
        *pinhole, distortion = astuple(self.calibration)
        archive = io.BytesIO()
        np.savez(
            archive,
            depth=cv2.imencode(".png", steps)[1],
            color=color,
            calibration=[*pinhole, *distortion],
            view=[self.view.centre, *self.view.axes],
        )
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as archive:
            steps = np.asarray(cv2.imdecode(archive["depth"], cv2.IMREAD_UNCHANGED), np.float32)
            jpeg, camera, view = archive["color"], archive["calibration"].tolist(), archive["view"]
        depth = np.where(steps > 0, (steps - ZERO_STEP) / STEPS_PER_MM, np.float32("nan"))
        color = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))[..., ::-1].astype(np.uint8) if jpeg.size else None
        width, height, fx, fy, cx, cy, *distortion = camera
        calibration = Calibration(int(width), int(height), fx, fy, cx, cy, tuple(distortion))
        return cls(depth, color, calibration, Viewpoint(view[0], view[1:], ALTITUDE_MM, PIXEL_MM, SIZE))
