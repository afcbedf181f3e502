"""Scenes as the heads see them: DINOv2's tokens, with the answer for each patch."""

import cv2
import numpy as np

from benchmarks.heads.pictures import Picture
from benchmarks.heads.scenes import Studio
from wildprint.connectors.models.dinov2 import PATCH, shared_model

FRAME_GRID = (18, 24)
CROP_GRIDS = ((10, 19), (11, 17), (12, 16), (14, 14), (16, 12))
SMALLEST_ANIMAL = 0.6  # patches


def tokens(scene: Picture, grid: tuple[int, int]) -> np.ndarray:
    image = cv2.resize(scene.image, (grid[1] * PATCH, grid[0] * PATCH), interpolation=cv2.INTER_AREA)
    return shared_model(None).tokens(image, grid[0] * grid[1]).patches.astype(np.float16)


def coverage(where: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return cv2.resize(where.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)


def frame_example(studio: Studio) -> dict[str, np.ndarray]:
    """For each patch: how much of it one animal covers, that animal's corners in patches, and a weight."""
    rows, columns = FRAME_GRID
    scene = studio.frame((columns * PATCH, rows * PATCH))
    cover, weight, corners = np.zeros(FRAME_GRID), np.zeros(FRAME_GRID), np.zeros((*FRAME_GRID, 4))
    for number in range(1, len(scene.facing) + 1):
        where = (scene.animals == number).astype(np.uint8)
        own = coverage(where, rows, columns)
        solid = cv2.morphologyEx(where, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        if own.sum() >= SMALLEST_ANIMAL and solid.any():
            x, y, w, h = cv2.boundingRect(solid)
            own /= own.max()
            wins = own > cover
            cover[wins], corners[wins] = own[wins], np.array([x, y, x + w, y + h]) / PATCH
            weight[wins] = own[wins] ** 2 / np.sqrt(own.sum())  # small animals have few patches to speak for them
    answers = {"cover": cover, "corners": corners, "weight": weight}
    return {"tokens": tokens(scene, FRAME_GRID)} | {name: value.astype(np.float32) for name, value in answers.items()}


def crop_example(studio: Studio) -> dict[str, np.ndarray]:
    """For each quarter of a patch, how much the main animal covers; and the way it faces."""
    scene, main = studio.crop((240, 200), from_above=studio.chance(0.2))
    aspect = scene.image.shape[1] / scene.image.shape[0]
    rows, columns = min(CROP_GRIDS, key=lambda grid: abs(np.log(grid[1] / grid[0] / aspect)))
    return {
        "tokens": tokens(scene, (rows, columns)),
        "mask": coverage(scene.animals == main, 2 * rows, 2 * columns),
        "facing": np.array(scene.facing[main - 1], np.float32),
    }
