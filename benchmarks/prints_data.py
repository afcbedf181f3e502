"""The footprint task, the real depth frames, and a fit of their ground that shares no code with the product."""

import csv
from dataclasses import replace

import cv2
import numpy as np
import pyarrow as pa

from benchmarks.data import data
from wildprint.pipeline.prints.index import REFERENCES, PrintIndex
from wildprint.schemas.rgbd import Calibration, Capture

SAND = Calibration(512, 424, 365, 365, 256, 206)
ROOM = Calibration(512, 424, 378.417, 383.192, 253.669, 190.055, (0.10208, -0.2031, -0.01125, 0.00364, -0.11138))
DESK = Calibration(640, 480, 525, 525, 319.5, 239.5)
# Each file's camera, its units a millimetre, and a rectangle that is all sand or floor.
FRAMES = {
    "kinect2-flat-sand.npy": (SAND, 1, np.s_[150:330, 150:400]),
    "kinect2-sand-mound.npy": (SAND, 1, np.s_[150:330, 150:400]),
    "kinect2-room-1.png": (ROOM, 1, np.s_[356:420, 172:262]),
    "kinect2-room-2.png": (ROOM, 1, np.s_[356:420, 172:262]),
    "kinect1-tum-desk.png": (DESK, 5, np.s_[380:470, 200:600]),
}


def task() -> list[dict[str, str]]:
    """Each simulated capture's path, individual and role (gallery or query)."""
    with data("prints/prints.csv").open() as file:
        return [row | {"path": str(data("prints") / row["path"])} for row in csv.DictReader(file)]


def catalog_of(references: list[tuple[str, dict[str, float]]]) -> PrintIndex:
    rows = [{"reference_id": str(n), "individual": who, "measurements": own} for n, (who, own) in enumerate(references)]
    return PrintIndex(pa.Table.from_pylist(rows, REFERENCES))


def real_frames() -> dict[str, tuple[Capture, Capture]]:
    """Each whole frame, and the same with only its rectangle of ground measured."""
    frames = {}
    for name, (camera, units, rectangle) in FRAMES.items():
        path = data(f"depth/{name}")
        raw = np.load(path) if path.suffix == ".npy" else cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        whole = Capture((raw / units).astype(np.float32), camera)
        ground = np.zeros_like(whole.depth)
        ground[rectangle] = whole.depth[rectangle]
        frames[name] = whole, replace(whole, depth=ground)
    return frames


def points_of(capture: Capture, step: int = 1) -> np.ndarray:
    """Every `step`th measured pixel of every `step`th row, through OpenCV's lens."""
    camera, (v, u) = capture.calibration, np.multiply(np.nonzero(capture.depth[::step, ::step]), step)
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    xy = cv2.undistortPoints(np.column_stack([u, v]).astype(float)[:, None], matrix, np.array(camera.distortion))
    return np.column_stack([xy[:, 0], np.ones(len(u))]) * capture.depth[v, u, None]


def independent_normal(capture: Capture) -> np.ndarray:
    """Least median of squares over random planes, then total least squares on what lies within three sigma."""
    points = points_of(capture, 2)
    few = points[:: max(1, len(points) // 1000)]
    a, b, c = few[np.random.default_rng(0).permuted(np.tile(np.arange(len(few)), (3, 1)), axis=1)]
    normals = np.cross(b - a, c - a)
    sizes = np.linalg.norm(normals, axis=1)
    normals, a = normals[sizes > 1] / sizes[sizes > 1, None], a[sizes > 1]
    best = np.argmin(np.median(np.abs(few @ normals.T - (normals * a).sum(axis=1)), axis=0))
    normal, centre = normals[best], a[best]
    for _ in range(10):
        off = np.abs((points - centre) @ normal)
        near = points[off < 3 * 1.4826 * np.median(off)]
        centre, normal = near.mean(axis=0), np.linalg.eigh(np.cov(near.T))[1][:, 0]
    return normal * np.sign(normal @ centre)
