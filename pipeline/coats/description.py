"""Descriptors of a canvas: a dense grid for a reference, and scattered probes in several poses for a query."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.descriptors import CELLS_ACROSS, MAX_WIDTH, Projection, orientation_cells
from wildprint.pipeline.coats.canvas import Canvas
from wildprint.pipeline.coats.recipes import Pose

CONSTANTS = Path(__file__).with_name("descriptors.npz")  # fitted by benchmarks/fit_descriptors.py
LEAST_WEIGHT = 0.15

# Points that fill the unit cube evenly however many are taken (Roberts' R3 sequence): x, y and a threshold.
_SCATTER = (0.5 + np.arange(8192)[:, None] / 1.2207440846 ** np.arange(1, 4)) % 1


@cache
def projection() -> Projection:
    return Projection(np.load(CONSTANTS)["projection"])


class Grid:
    """Every place on a canvas where a descriptor fits."""

    def __init__(self, shape: tuple[int, ...], cell: int) -> None:
        self.cell = cell
        self.rows, self.columns = (side // cell - CELLS_ACROSS + 1 for side in shape)
        self._corners = np.add.outer(
            np.arange(self.rows) * (shape[1] // cell), np.arange(self.columns), dtype=np.int32
        ).ravel()

    def points(self, places: NDArray[np.int32]) -> NDArray[np.float32]:
        """The centres (n x 2, pixels) of the descriptors with these flat numbers."""
        down, across = np.divmod(places, self.columns)
        return np.stack([across, down], axis=1).astype(np.float32) * self.cell + _centre(self.cell)

    def nearest(self, points: NDArray[np.float32]) -> NDArray[np.int32]:
        steps = np.maximum((points - _centre(self.cell)) / self.cell + 0.5, 0).astype(np.int32)
        across, down = np.minimum(steps, np.array([self.columns - 1, self.rows - 1], np.int32)).T
        return np.asarray(down * self.columns + across)

    def describe(self, grey: NDArray[np.uint8], places: NDArray[np.int32] | slice = slice(None)) -> NDArray[np.uint8]:
        return projection().describe(orientation_cells(grey, self.cell), self._corners[places])

    def weightiest(self, canvas: Canvas, count: int, stride: int = 1) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The flat numbers and weights of up to `count` places on the animal, weightiest first; never none."""
        places = np.arange(self.rows * self.columns, dtype=np.int32).reshape(self.rows, -1)[::stride, ::stride].ravel()
        weights = canvas.weights_at(self.points(places))
        kept = np.argsort(-weights, kind="stable")[: min(max(int((weights > LEAST_WEIGHT).sum()), 1), count)]
        return places[kept], weights[kept]


class Sheet:
    """A canvas's descriptors at every place of a grid."""

    def __init__(self, canvas: Canvas, cell: int) -> None:
        self.grid = Grid(canvas.grey.shape, cell)
        self.descriptors = self.grid.describe(canvas.grey)


@dataclass(frozen=True, slots=True)
class Probes:
    descriptors: NDArray[np.uint8]
    planes: NDArray[np.float32]  # 9 x n, as native.agreement takes matches, in pixels; the reference's side is unset

    def __add__(self, other: "Probes") -> "Probes":
        return Probes(np.vstack([self.descriptors, other.descriptors]), np.hstack([self.planes, other.planes]))


def probe(canvas: Canvas, poses: tuple[Pose, ...], count: int, cell: int, sheet: Sheet | None = None) -> Probes:
    """`count` descriptors, scattered in proportion to the canvas's weights and dealt out among the poses.

    A `sheet` that already holds them saves the work.
    """
    size = np.array(canvas.grey.shape[::-1])
    scatter = _SCATTER[: 4 * count].astype(np.float32)
    points = scatter[:, :2] * size.astype(np.float32)
    weights = canvas.weights_at(points)
    kept = np.argsort(weights <= scatter[:, 2], kind="stable")[:count]
    points, share = points[kept], count // len(poses)
    linear = _linear_maps(poses)
    planes = np.zeros((9, count), np.float32)
    planes[4:8] = linear.reshape(-1, 4).T.repeat(share, axis=1)
    planes[8] = weights[kept]
    if sheet and sheet.grid.cell == cell and poses == (Pose(),):
        places = sheet.grid.nearest(points)
        planes[:2] = sheet.grid.points(places).T
        return Probes(sheet.descriptors.take(places, axis=0), planes)

    # Each pose redraws the whole canvas, shifted into view; its points then snap to that picture's cells.
    outline = linear * size
    shifts = -outline.clip(max=0).sum(axis=2)
    sizes = np.abs(outline).sum(axis=2).astype(int).clip(CELLS_ACROSS * cell, MAX_WIDTH)
    posed = points.reshape(len(poses), share, 2) @ linear.transpose(0, 2, 1) + shifts[:, None]
    steps = np.rint((posed - _centre(cell)) / cell).clip(0, sizes[:, None] // cell - CELLS_ACROSS)
    corners = (steps[..., 1] * (sizes[:, :1] // cell) + steps[..., 0]).astype(np.int32)
    affines = np.concatenate([linear, shifts[..., None]], axis=2)
    descriptors = [
        projection().describe(orientation_cells(_redrawn(canvas.grey, pose, affine, shape), cell), own)
        for pose, affine, shape, own in zip(poses, affines, sizes.tolist(), corners, strict=True)
    ]
    snapped = steps * cell + _centre(cell) - shifts[:, None]
    planes[:2] = (snapped @ np.linalg.inv(linear).transpose(0, 2, 1)).reshape(-1, 2).T
    return Probes(np.vstack(descriptors), planes)


def _centre(cell: int) -> float:
    return cell // 2 + cell * (CELLS_ACROSS - 1) / 2


def _redrawn(grey: NDArray[np.uint8], pose: Pose, affine: NDArray[np.float64], size: list[int]) -> NDArray[np.uint8]:
    return grey if pose == Pose() else np.asarray(cv2.warpAffine(grey, affine, size, borderMode=cv2.BORDER_REPLICATE))


@cache
def _linear_maps(poses: tuple[Pose, ...]) -> NDArray[np.float64]:
    return np.array(
        [np.diag([pose.stretch, 1]) @ cv2.getRotationMatrix2D((0, 0), pose.turn, pose.scale)[:, :2] for pose in poses]
    )
