"""The ground's plane in a depth frame."""

import math
from dataclasses import dataclass

import numpy as np

from wildprint.native.level import Floats, Viewpoint, back_project, fit_plane
from wildprint.schemas.rgbd import Capture

SAMPLES = 3000
FEWEST_SAMPLES = 30
ROUGHNESS = 0.008  # of the distance, since a depth camera's error grows with it
ALL_GROUND = 0.95
UNEVEN = 5.0  # times rougher: where this takes in the whole view, it is all ground, and all of it counts
STEEPEST_COSINE = 0.2  # a plane seen more obliquely than this is looked at beside the optical axis


@dataclass(frozen=True, slots=True, eq=False)
class Ground:
    """The points p with normal . p = distance_mm, in the depth camera's coordinates."""

    normal: Floats  # unit, pointing into the ground
    distance_mm: float
    share: float  # of the measured pixels that lie on it, the middle of the frame counting most

    @property
    def tilt_degrees(self) -> float:
        return math.degrees(math.acos(min(1.0, self.normal[2])))

    def under(self, point: Floats) -> Floats:
        """The ground straight above or below a point."""
        return np.asarray(point + (self.distance_mm - self.normal @ point) * self.normal)

    def aimed_at(self) -> Floats:
        """Where the optical axis meets the ground."""
        return self.under(np.array([0, 0, self.distance_mm / max(self.normal[2], STEEPEST_COSINE)]))

    def view(self, centre: Floats, up: Floats, altitude: float, pixel_mm: float, size: int) -> Viewpoint:
        """The view from above `centre`, with the direction `up` at the top of its picture."""
        bottom = (self.normal @ up) * self.normal - up
        bottom /= np.linalg.norm(bottom)
        axes = np.array([np.cross(bottom, self.normal), bottom, self.normal])
        return Viewpoint(self.under(centre), axes, altitude, pixel_mm, size)


def fit_ground(capture: Capture) -> Ground | None:
    """The plane that most of the frame lies on, or None where too little is measured."""
    height, width = capture.depth.shape
    step = max(1, round(math.sqrt(height * width / SAMPLES)))
    grid = capture.depth[step // 2 :: step, step // 2 :: step]
    rows, columns = np.nonzero((grid > 0) & (grid < np.inf))
    if len(rows) < FEWEST_SAMPLES or min(height, width) < 2:
        return None
    u, v, z = columns * step + step // 2, rows * step + step // 2, grid[rows, columns]
    points = back_project(capture.calibration, np.column_stack([u, v, z]))
    # The camera is aimed at the ground that matters; tripod legs and the tray's walls lie towards the edge.
    weights = 1 / (1 + 4 * ((u / width - 0.5) ** 2 + (v / height - 0.5) ** 2))
    tolerance = ROUGHNESS * float(np.median(z))
    ground = Ground(*fit_plane(points, weights, tolerance))
    if ground.share < ALL_GROUND:
        uneven = Ground(*fit_plane(points, weights, UNEVEN * tolerance))
        ground = uneven if uneven.share >= ALL_GROUND else ground
    return ground if ground.share > 0 else None
