"""From a depth file and its companions to a Capture."""

import io
from contextlib import suppress
from datetime import datetime
from tokenize import TokenError
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.pictures import open_picture
from wildprint.connectors.pictures.photo import read_header
from wildprint.connectors.pictures.picture import MAX_SIDE, RGB, as_unusable
from wildprint.connectors.rgbd.calibration import ColorLens, read_if_there, read_rig
from wildprint.connectors.sources import MAX_FILE_BYTES
from wildprint.connectors.sources.names import COLOR_SUFFIXES, absolute, capture_stem, stored_path
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.rgbd import Calibration, Capture

MAX_DEPTH_SIDE = 4096
PLAUSIBLE_MM = (100, 10_000)  # for the median depth
_NO_DISPARITY = 2047


def read_capture(path: str, data: bytes) -> Capture:
    """`data` is the depth file at `path`; its calibration and colour are read from beside it."""
    path = path if "://" in path else stored_path(absolute(path))
    raw, notes = (_read_array(data), {}) if data.startswith(b"\x93NUMPY") else _read_png(data)
    rig = read_rig(path.rpartition("/")[0])
    calibration = rig.calibration(raw.shape[1], raw.shape[0], "depth")
    depth = _millimetres(raw, rig.depth_units_per_metre)

    color = _read_color(capture_stem(path))
    if color is not None and rig.color:
        color = _register(color, rig.color, depth, calibration)
    elif color is not None and color.shape[:2] != depth.shape:
        raise UnusableFile("its colour picture has another size than its depth, and the calibration has no 'color'")
    captured_at = None
    with suppress(ValueError):
        captured_at = datetime.fromisoformat(notes.get("Creation Time", ""))
    return Capture(depth, calibration, color, captured_at, notes.get("Trail"), notes.get("Foot"))


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 1:
        raise UnusableFile(f"depth must be one picture of rows and columns, and this has the shape {shape}")
    if max(shape) > MAX_DEPTH_SIDE:
        raise UnusableFile(f"too large: {shape[1]} x {shape[0]} pixels, and depth's limit is {MAX_DEPTH_SIDE} a side")


def _read_png(data: bytes) -> tuple[NDArray[Any], dict[str, str]]:
    image = read_header(io.BytesIO(data))
    if image.format != "PNG" or not image.mode.startswith("I"):
        raise UnusableFile(
            "depth must be a 16-bit grey PNG or a .npy array; an 8-bit or coloured one is only a preview"
        )
    _check_shape(image.size[::-1])
    notes = {str(key): str(value) for key, value in image.info.items() if isinstance(value, str)}
    with as_unusable("PNG"):
        return np.asarray(image), notes


def _read_array(data: bytes) -> NDArray[Any]:
    """Reads the header first, since np.load would allocate whatever size it claims."""
    file = io.BytesIO(data)
    try:
        first_version = np.lib.format.read_magic(file) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
        shape, fortran_order, dtype = read(file)
        if dtype.kind not in "uif" or dtype.itemsize == 1:
            raise UnusableFile(f"depth must be numbers of 16 bits or more, and this array holds {dtype}")
        shape = tuple(length for length in shape if length != 1)
        _check_shape(shape)
        values = np.frombuffer(data, dtype, shape[0] * shape[1], file.tell())
    except (ValueError, TypeError, SyntaxError, TokenError):
        raise UnusableFile("the .npy file is cut off or damaged") from None
    return values.reshape(shape, order="F" if fortran_order else "C")


def _millimetres(raw: NDArray[Any], units_per_metre: float) -> NDArray[np.float32]:
    with np.errstate(over="ignore", invalid="ignore"):
        depth = raw.astype(np.float32, order="C") * np.float32(1000 / units_per_metre)
    if raw.dtype.kind == "u":
        depth[raw == np.iinfo(raw.dtype).max] = 0
    else:
        depth[~(np.isfinite(depth) & (depth > 0))] = 0
    if raw.max() == _NO_DISPARITY and not (raw == _NO_DISPARITY - 1).any() and raw.min() > 0:
        raise UnusableFile("this looks like a Kinect's raw 11-bit disparity; save depth in millimetres")
    sample = depth[::8, ::8]
    if sample.any() and not PLAUSIBLE_MM[0] <= (median := np.median(sample[sample > 0])) <= PLAUSIBLE_MM[1]:
        raise UnusableFile(
            f"depth_units_per_metre = {units_per_metre:g} puts the scene {median / 1000:.3g} m away, "
            "which is implausible; it is 1000 for millimetres and 1 for metres"
        )
    return depth


def _read_color(stem: str) -> RGB | None:
    for suffix in COLOR_SUFFIXES:
        if (data := read_if_there(stem + suffix, MAX_FILE_BYTES)) is not None:
            try:
                return open_picture(data, stem + suffix).frames(MAX_SIDE)[0].rgb
            except UnusableFile as error:
                raise UnusableFile(f"its colour picture cannot be used: {error}") from None
    return None


def _register(color: RGB, lens: ColorLens, depth: NDArray[np.float32], calibration: Calibration) -> RGB:
    """The colour seen at each depth pixel; black in holes and outside the colour picture."""
    theirs = lens.calibration(color.shape[1], color.shape[0], "colour")
    rotation = np.reshape(lens.rotation, (3, 3))
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01):
        raise UnusableFile("the colour calibration's rotation is not a rotation matrix")
    # With the two matrices in these roles, OpenCV gives each depth pixel's ray at unit depth.
    rays = cv2.initInverseRectificationMap(
        _matrix(calibration), np.array(calibration.distortion), np.eye(3), np.eye(3), depth.shape[::-1], cv2.CV_32FC1
    )
    points = cv2.merge([rays[0] * depth, rays[1] * depth, depth])
    moved = np.asarray(cv2.transform(points, np.column_stack([rotation, lens.translation_mm])), np.float32)
    x, y = (moved[..., axis] / moved[..., 2].clip(1) for axis in (0, 1))
    k1, k2, p1, p2, k3 = theirs.distortion
    r2 = x * x + y * y
    radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
    u = theirs.fx * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)) + theirs.cx
    v = theirs.fy * (y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)) + theirs.cy
    u[depth == 0] = -2
    return np.asarray(cv2.remap(color, u, v, cv2.INTER_LINEAR))


def _matrix(lens: Calibration) -> NDArray[np.float64]:
    return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
