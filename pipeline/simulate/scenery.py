"""Simulated surroundings, and what a camera does to a picture of them."""

from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

_GRAIN_SIZE = 512


@lru_cache(maxsize=16)
def scenery(place: int, size: tuple[int, int]) -> NDArray[np.uint8]:
    """A forest path as read-only RGB of `size` (width, height): the same view of one place at any size."""
    random = np.random.default_rng([place, 2])
    width, height = size
    unit = np.sqrt(width * height) / 800

    def clouds(cells: int) -> NDArray[np.float32]:
        coarse = random.standard_normal((cells, cells), np.float32)
        return np.asarray(cv2.resize(coarse, (400, 300), interpolation=cv2.INTER_CUBIC), np.float32)

    def shade(colour: tuple[int, int, int], spread: float) -> list[float]:
        return list(np.multiply(colour, random.uniform(1 - spread, 1 + spread)) + random.normal(0, 4, 3))

    depth = np.linspace(0, 1, 300)[:, None] + 0.012 * clouds(9) + 0.006 * clouds(60)
    bands = np.array([shade(colour, 0.12) for colour in ((44, 62, 40), (58, 78, 44), (104, 116, 62), (138, 122, 94))])
    ground = np.dstack([np.interp(depth, (0, 0.36, 0.5, 0.68), channel) for channel in bands.T])
    ground *= (1 + 0.08 * clouds(7) + 0.05 * clouds(40) + 0.04 * clouds(200))[..., None]
    picture = np.asarray(cv2.resize(np.clip(ground, 0, 255).astype(np.uint8), size), np.uint8)

    for x, foot, lean, girth in random.uniform((0, 0.38, -0.04, 5), (1, 0.5, 0.04, 26), (11, 4)):
        ends = (int((x + lean) * width), 0), (int(x * width), int(foot * height))
        cv2.line(picture, *ends, shade((66, 56, 44), 0.35), max(1, int(girth * unit)), cv2.LINE_AA)
    for x, y, length, angle in random.uniform((0, 0, 3, 0), (1, 1, 10, 180), (900, 4)):
        row, leaf = (y * 0.55, shade((66, 92, 46), 0.5)) if y < 0.85 else (y * 2.6 - 1.6, shade((122, 100, 70), 0.3))
        axes = (int(length * unit), int(length * unit / 2.5))
        cv2.ellipse(picture, (int(x * width), int(row * height)), axes, angle, 0, 360, leaf, cv2.FILLED, cv2.LINE_AA)
    for x, y, lean, length in random.uniform((0, 0.46, -0.012, 0.015), (1, 0.64, 0.012, 0.06), (700, 4)):
        ends = (int(x * width), int(y * height)), (int((x + lean) * width), int((y - length) * height))
        cv2.line(picture, *ends, shade((112, 128, 64), 0.35), max(1, int(1.5 * unit)), cv2.LINE_AA)
    picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), unit), np.uint8)
    picture.flags.writeable = False
    return picture


def exposed(
    picture: NDArray[np.uint8], random: np.random.Generator, light_spread: float, blur: float
) -> NDArray[np.uint8]:
    """An RGB picture under another light, blurred by `blur` pixels and with a sensor's noise."""
    gain = (1 + random.uniform(-light_spread, light_spread)) * (1 + random.uniform(-1, 1, 3) * light_spread / 5)
    lit = cv2.transform(cv2.GaussianBlur(picture, (0, 0), blur), np.diag(gain))
    top, left = random.integers(_GRAIN_SIZE // 2, size=2)
    height, width = picture.shape[:2]
    grain = _grain()[top:, left:]
    below, beside = max(height - grain.shape[0], 0), max(width - grain.shape[1], 0)
    tiled = cv2.copyMakeBorder(grain[:height, :width].copy(), 0, below, 0, beside, cv2.BORDER_WRAP)
    return np.asarray(cv2.addWeighted(lit, 1, tiled, 1, -128), np.uint8)


@cache
def _grain() -> NDArray[np.uint8]:
    grey = np.random.default_rng(0).normal(128, 3, (_GRAIN_SIZE, _GRAIN_SIZE)).round().astype(np.uint8)
    return np.dstack([grey] * 3)
