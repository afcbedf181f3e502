"""The levelling kernels' steps in vectorised NumPy, as the peer that their speed is compared with."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from wildprint.native.level import Viewpoint
from wildprint.schemas.rgbd import Calibration, Capture


@contextmanager
def in_numpy() -> Iterator[None]:
    """`level` with these in place of the C."""
    with (
        patch.multiple("wildprint.pipeline.prints.ground", back_project=back_project, fit_plane=fit_plane),
        patch("wildprint.pipeline.prints.finding.render", render),
        patch("wildprint.pipeline.prints.levelled.render", render),
    ):
        yield


def lens(camera: Calibration, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    k1, k2, p1, p2, k3 = camera.distortion
    square = x * x + y * y
    radial = 1 + square * (k1 + square * (k2 + square * k3))
    return radial, 2 * p1 * x * y + p2 * (square + 2 * x * x), 2 * p2 * x * y + p1 * (square + 2 * y * y)


def back_project(camera: Calibration, pixels: np.ndarray) -> np.ndarray:
    u, v, z = pixels.astype(np.float32).T
    x, y = seen_x, seen_y = (u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy
    for _ in range(6 if any(camera.distortion) else 0):
        radial, shift_x, shift_y = lens(camera, x, y)
        x, y = (seen_x - shift_x) / radial, (seen_y - shift_y) / radial
    return np.column_stack([x * z, y * z, z])


def fit_plane(points: np.ndarray, weights: np.ndarray, tolerance: float) -> tuple[np.ndarray, float, float]:
    a, b, c = points[np.random.default_rng(1).integers(len(points), size=(3, 256))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
    distances = (normals * a).sum(axis=1)
    support = (1 - ((normals @ points.T - distances[:, None]) / tolerance) ** 2).clip(0) @ weights.astype(np.float32)
    best = np.argmax(support * (np.abs(distances) > 1))
    normal, distance = normals[best], distances[best]
    for _ in range(3):
        pull = weights * (1 - ((points @ normal - distance) / (2 * tolerance)) ** 2).clip(0) ** 2
        normal = np.linalg.eigh(np.cov(points.T, aweights=pull))[1][:, 0]
        distance = normal @ np.average(points, axis=0, weights=pull)
    return normal * np.sign(distance), abs(distance), np.average(pull > 0, weights=weights)


def render(capture: Capture, view: Viewpoint, rounds: int, *, color: bool) -> tuple[np.ndarray, np.ndarray | None]:
    camera, (height, width) = capture.calibration, capture.depth.shape
    steps = (np.arange(view.size, dtype=np.float32) - (view.size - 1) / 2) * view.pixel_mm
    centre, (across, along, down) = view.centre.tolist(), view.axes.tolist()
    offsets = [across[i] * steps + along[i] * steps[:, None] for i in range(3)]
    ground = [offsets[i] + centre[i] for i in range(3)]
    ray = [offsets[i] / view.altitude + down[i] for i in range(3)]
    depth = np.zeros_like(ground[0])
    for _ in range(rounds):
        nearness = 1 / (ground[2] + depth * ray[2])
        x, y = ((ground[i] + depth * ray[i]) * nearness for i in range(2))
        radial, shift_x, shift_y = lens(camera, x, y) if any(camera.distortion) else (1, 0, 0)
        u, v = camera.fx * (x * radial + shift_x) + camera.cx, camera.fy * (y * radial + shift_y) + camera.cy
        inside = (u >= 0) & (v >= 0) & (u < width - 1) & (v < height - 1)
        u, v = u * inside, v * inside
        right, below = u - np.floor(u), v - np.floor(v)
        corner = v.astype(np.intp) * width + u.astype(np.intp)
        corners = [corner + step for step in (0, 1, width, width + 1)]
        weights = [(1 - right) * (1 - below) * inside, right * (1 - below), (1 - right) * below, right * below]
        seen = [capture.depth.take(at) for at in corners]
        cover = sum(weight * (z > 0) for weight, z in zip(weights, seen, strict=True))
        mean = sum(weight * z for weight, z in zip(weights, seen, strict=True)) / np.where(cover < 0.25, np.nan, cover)
        result = mean * (down[0] * x + down[1] * y + down[2]) - float(view.centre @ view.axes[2])
        depth = np.where(np.abs(result) < 60, result, depth)
    if not color or capture.color is None:
        return result, None
    pixels = capture.color.reshape(-1, 3)
    mixed = sum(weight[..., None] * pixels.take(at, axis=0) for weight, at in zip(weights, corners, strict=True))
    return result, (mixed + 0.5).astype(np.uint8)
