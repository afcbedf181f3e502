"""The levelling kernels: the lens, the ground's plane and the view from above. Lengths are in millimetres."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import ffi, lib, pointer
from wildprint.schemas.rgbd import Calibration, Capture

Floats = NDArray[np.floating[Any]]

MOST_PIXELS = 1 << 28  # the vector forms address a frame's bytes with 32 bits


class Viewpoint(NamedTuple):
    """A camera that looks straight down on the ground, in the coordinates of the depth camera."""

    centre: Floats  # the ground under it
    axes: Floats  # 3 x 3, unit rows: the picture's right, its bottom, and down
    altitude: float
    pixel_mm: float  # on the ground
    size: int


def back_project(calibration: Calibration, pixels: Floats) -> Floats:
    """Points (n x 3) from rows of u, v and depth."""
    return _through_lens(lib.wp_back_project, calibration, pixels)


def project(calibration: Calibration, points: Floats) -> Floats:
    """Rows of u, v and depth from points (n x 3)."""
    return _through_lens(lib.wp_project, calibration, points)


def fit_plane(points: Floats, weights: Floats, tolerance: float) -> tuple[Floats, float, float]:
    """The unit normal and distance of the plane that most points (n x 3) lie on, and their share of the weight."""
    columns = np.empty((4, len(points)), np.float32)
    columns[:3], columns[3] = points.T, weights
    plane = np.zeros(4, np.float32)
    share = lib.wp_fit_ground(pointer(columns), len(points), tolerance, pointer(plane))
    return plane[:3].astype(float), float(plane[3]), share


def render(
    capture: Capture, view: Viewpoint, rounds: int, *, color: bool
) -> tuple[NDArray[np.float32], NDArray[np.uint8] | None]:
    """Depth below the ground (NaN where unseen), following each ray for `rounds`; and colour, if asked and present."""
    source = np.ascontiguousarray(capture.depth, np.float32)
    if source.ndim != 2 or min(source.shape) < 2 or source.size > MOST_PIXELS or not 0 < view.size**2 <= MOST_PIXELS:
        raise ValueError(f"cannot render a frame of shape {source.shape} at {view.size} pixels")
    frame = _frame(capture.calibration)
    frame.depth, (frame.height, frame.width) = pointer(source), source.shape
    across, along = view.axes[:2] * view.pixel_mm
    corner = view.centre - (view.size - 1) / 2 * (across + along)
    vectors = [vector.tolist() for vector in (corner, across, along, view.axes[2])]
    depth, picture = np.empty((view.size, view.size), np.float32), None
    color_in = color_out = ffi.NULL
    if color and capture.color is not None:
        if capture.color.shape != (*source.shape, 3):
            raise ValueError("the colour picture is not registered to the depth frame")
        picture = np.empty((view.size, view.size, 3), np.uint8)
        color_in, color_out = pointer(np.ascontiguousarray(capture.color)), pointer(picture)
    c_view = ffi.new("wp_view *", [*vectors, view.altitude, view.size, rounds])
    lib.wp_render(frame, c_view, color_in, pointer(depth), color_out)
    return depth, picture


def _frame(camera: Calibration) -> Any:
    return ffi.new("wp_frame *", [ffi.NULL, 0, 0, camera.fx, camera.fy, camera.cx, camera.cy, *camera.distortion])


def _through_lens(kernel: Any, calibration: Calibration, rows: Floats) -> Floats:
    result = np.array(rows, np.float32, order="C")
    if result.ndim != 2 or result.shape[1] != 3:
        raise ValueError(f"expected rows of three, not shape {result.shape}")
    kernel(_frame(calibration), pointer(result), len(result))
    return result
