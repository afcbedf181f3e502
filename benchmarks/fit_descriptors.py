"""Fits pipeline/coats/descriptors.npz: the descriptor's projection and the shortlist's vocabulary.

    python -m benchmarks.fit_descriptors

Both come from the openly licensed zebras and giraffes of `scenes`, and from simulated coats. The projection keeps the
directions in which patches differ most from each other, and least from a distorted copy of themselves (Mikolajczyk and
Matas 2007), and whitens them. The vocabulary is spherical k-means.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
import scipy.linalg

from benchmarks.data import data
from wildprint.native import search
from wildprint.native.descriptors import DIMS, LENGTH, RAW_DIMS, Projection, orientation_cells
from wildprint.pipeline.coats.canvas import draw_canvas
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.description import CONSTANTS, Grid
from wildprint.pipeline.coats.recipes import recipe_for
from wildprint.pipeline.coats.shortlist import WORDS
from wildprint.pipeline.simulate.coats import photograph

# Fixed apart from the profiles, so that tuning one leaves the constants alone.
RECIPE = replace(recipe_for("accurate", "side"), size=190, cell=5, torso=0.8, stored=1024)
SIMULATED = 20
COPIES = 6
PATCHES = 300  # of each copy


def pictures() -> Iterator[np.ndarray]:
    for box in csv.DictReader(data("scenes/boxes.csv").read_text().splitlines()):
        frame = cv2.imread(str(data("scenes") / box["path"]), cv2.IMREAD_COLOR_RGB)
        x, y, w, h = (float(box[name]) * frame.shape[name in "xw"] for name in "xywh")
        yield frame[int(y) : int(y + h), int(x) : int(x + w)]
    for animal in range(SIMULATED):
        yield photograph(animal, 0)


def patch_pairs(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """2 x n x 128: the cells of patches, and of the same patches in another light, focus and pose."""
    canvas = draw_canvas(Coat(np.ascontiguousarray(picture[:, :: random.choice([-1, 1])])), RECIPE)
    size, cell = np.array(canvas.grey.shape[::-1]), RECIPE.cell
    grid = Grid(canvas.grey.shape, cell)
    points = grid.points(random.permutation(grid.weightiest(canvas, RECIPE.stored)[0])[:PATCHES])
    pose = cv2.getRotationMatrix2D((0, 0), random.normal(0, 20), np.exp(random.normal(0, 0.15)))[:, :2]
    relit = 255 * (cv2.GaussianBlur(canvas.grey, (0, 0), random.uniform(0.3, 1.2)) / 255) ** np.exp(
        random.normal(0, 0.3)
    )
    relit = (relit + random.normal(0, 1.5, relit.shape)).clip(0, 255).astype(np.uint8)
    # Snapping to the first copy's grid comes first, so that the second is off by no more than its own grid makes it.
    origin, patches, inside = grid.points(np.zeros(1, np.int32)), [], True
    for grey, linear in (canvas.grey, pose), (relit, (np.eye(2) + random.normal(0, 0.12, (2, 2))) @ pose):
        shift = size / 2 - linear @ size / 2
        warped = cv2.warpAffine(grey, np.column_stack([linear, shift]), size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        steps = np.rint((points @ linear.T + shift - origin) / cell).astype(int)
        points = (steps * cell + origin - shift) @ np.linalg.inv(linear).T
        within = steps.clip(0, [grid.columns - 1, grid.rows - 1])
        inside &= (within == steps).all(axis=1)
        windows = np.lib.stride_tricks.sliding_window_view(orientation_cells(warped, cell), (4, 4), (0, 1))
        patches.append(windows[within[:, 1], within[:, 0]].transpose(0, 2, 3, 1).reshape(-1, RAW_DIMS))
    return np.array(patches)[:, inside]


def fit_projection(pairs: np.ndarray) -> np.ndarray:
    unit = pairs / (np.linalg.norm(pairs, axis=2, keepdims=True) + 1e-6)
    # Leaving out the mean's direction centres the descriptors, whatever their contrast.
    centred = unit @ (across := scipy.linalg.null_space(unit.mean(axis=(0, 1))[None]))
    total, noise = np.cov(np.vstack(centred).T), np.cov((centred[0] - centred[1]).T)
    ratios, directions = scipy.linalg.eigh(total, noise + 0.1 * noise.diagonal().mean() * np.eye(len(noise)))
    return (across @ (directions / np.sqrt(ratios))[:, : -DIMS - 1 : -1]).astype(np.float32)


def fit_vocabulary(descriptors: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The words, and the middle of each word's descriptors."""
    words = random.permutation(descriptors)[:WORDS]
    for _ in range(10):
        nearest = search.rows(search.DescriptorSets([words]).search(descriptors)[0])
        sums = np.column_stack([np.bincount(nearest, values - 128.0, WORDS) for values in descriptors.T])
        words = (
            np.rint(sums * LENGTH / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6)).clip(-63, 63) + 128
        ).astype(np.uint8)
    return words, (sums / np.bincount(nearest, minlength=WORDS).clip(1)[:, None] + 128).astype(np.uint8)


def main() -> None:
    random = np.random.default_rng(0)
    pairs = np.hstack([patch_pairs(picture, random) for picture in pictures() for _ in range(COPIES)])
    matrix = fit_projection(pairs)
    # Stacked, the patches are a picture four cells wide.
    descriptors = Projection(matrix).describe(
        pairs[0].reshape(-1, 4, 8), 16 * np.arange(pairs.shape[1], dtype=np.int32)
    )
    words, middles = fit_vocabulary(descriptors, random)
    np.savez_compressed(CONSTANTS, projection=matrix, words=words, middles=middles)


if __name__ == "__main__":
    main()
