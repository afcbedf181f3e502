"""A coat redrawn at a standard size and exposure, with the weight of each part."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.recipes import Recipe

WEIGHT_GRID = 32
STEP = 4  # pixels: sides are multiples of this, so that shapes recur and their warps can be reused
LONGEST = 4  # body units: a sliver of a crop is squeezed to this
SHADOW_FLOOR = 0.3  # of the coat's mean grey: below it, a picture is mostly noise
CONTRAST = 42  # grey levels in one standard deviation of the coat
SOFTENING = 0.7  # pixels
TORSO_RADIUS = 0.15  # body units

_DOWN, _ACROSS = np.meshgrid(*[np.linspace(-1, 1, WEIGHT_GRID, dtype=np.float32)] * 2, indexing="ij")
# With no mask, the middle of the box is taken for the animal.
_MIDDLE = (1.3 - 1.2 * (_ACROSS**2 + ((_DOWN + 0.15) / 0.9) ** 2)).clip(0, 1)


@dataclass(frozen=True, slots=True)
class Canvas:
    grey: NDArray[np.uint8]
    weights: NDArray[np.uint8]  # WEIGHT_GRID squared, stretched over `grey`: 255 where the pattern counts most

    def weights_at(self, points: NDArray[np.float32]) -> NDArray[np.float32]:
        """From 0 to 1 at each of n x 2 pixel positions, and 0 off the canvas."""
        on_grid = points * (WEIGHT_GRID / np.array(self.grey.shape[::-1], np.float32)) - 0.5
        across, down = np.ascontiguousarray(on_grid.T)[:, None]
        sampled = cv2.remap(self.weights, across, down, cv2.INTER_LINEAR)
        return np.asarray(sampled[0], np.float32) / np.float32(255)


def animal_bounds(coat: Coat) -> NDArray[np.float32]:
    """The corners (left, top), (right, bottom) of the part of the picture that its canvas shows, from 0 to 1."""
    if coat.mask is not None:
        x, y, width, height = cv2.boundingRect((coat.mask > 127).view(np.uint8))
        if width * height >= coat.mask.size / 16:
            corners = np.array([[x - 1, y - 1], [x + width + 1, y + height + 1]]) / coat.mask.shape[::-1]
            return np.asarray(corners.clip(0, 1), np.float32)
    return np.array([[0, 0], [1, 1]], np.float32)


def draw_canvas(coat: Coat, recipe: Recipe) -> Canvas:
    bounds = animal_bounds(coat)
    image = _cut(coat.image, bounds)
    animal = _MIDDLE
    if coat.mask is not None and coat.mask.max() > 127:
        animal = cv2.resize(_cut(coat.mask, bounds).astype(np.float32) / 255, _MIDDLE.shape)
    height, width = image.shape[:2]
    scale = recipe.size / (max(float(animal.mean()), 0.2) * height * width) ** 0.5
    width, height = (
        min(max(STEP * round(side * scale / STEP), 5 * recipe.cell), LONGEST * recipe.size) for side in (width, height)
    )
    # Red and blue swap weights: fur is mostly brown, and its pale markings stand out best in blue.
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    while grey.shape[1] > 1.7 * width and grey.shape[0] > 1.7 * height:
        grey = cv2.resize(
            grey[: len(grey) & ~1, : grey.shape[1] & ~1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
        )
    grey = cv2.resize(grey, (width, height))
    sample = cv2.resize(grey, _MIDDLE.shape)[animal >= animal.max() / 2]
    grey = cv2.GaussianBlur(cv2.LUT(grey, _exposure(sample)), (3, 3), SOFTENING)
    if recipe.torso:
        radius = TORSO_RADIUS * recipe.size * WEIGHT_GRID
        depth = cv2.GaussianBlur(animal, (0, 0), radius / width, None, radius / height, cv2.BORDER_CONSTANT)
        animal = animal * (1 - recipe.torso + recipe.torso * (depth / depth.max()) ** 2)
    return Canvas(np.asarray(grey, np.uint8), (animal * (255 / animal.max())).astype(np.uint8))


def _cut(picture: NDArray[np.uint8], bounds: NDArray[np.float32]) -> NDArray[np.uint8]:
    (left, top), (right, bottom) = (bounds * picture.shape[1::-1]).tolist()
    return picture[int(top + 0.01) : int(bottom + 0.99), int(left + 0.01) : int(right + 0.99)]


def _exposure(sample: NDArray[Any]) -> NDArray[np.uint8]:
    """A logarithmic curve that gives the coat one brightness and contrast, in sun, shade, haze or infrared."""
    levels = np.log(np.arange(256) + SHADOW_FLOOR * (sample.mean() + 2))
    on_coat = levels[sample]
    return np.asarray((128 + (levels - on_coat.mean()) * (CONTRAST / (on_coat.std() + 0.05))).clip(0, 255), np.uint8)
