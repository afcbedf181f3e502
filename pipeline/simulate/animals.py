"""One simulated animal: its own stripes, painted on its species' figure and put into a pose."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.simulate.anatomy import ANATOMY, HEIGHT, WIDTH, Plane, Species, figure

SIDES = ("left", "right")
_PATTERN_SHAPE = (64, 256)  # along and across the stripes
_PIXELS_ALONG, _PIXELS_ACROSS = 4, 2  # of the figure, to one of the pattern
_MARGIN = 0.08  # round the figure, for the pose to move into


def posed(animal: int, side: str, species: Species, width: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """The animal in mid-stride as RGBA, cut to its box, which is about `width` pixels wide when seen side-on."""
    painted = _painted(animal, side, species)
    size = (round(width * (1 + 2 * _MARGIN)), round(width * (1 + 2 * _MARGIN) * HEIGHT / WIDTH))
    v, u = (np.indices((20, 30)) / np.reshape([19, 29], (2, 1, 1)) - 0.5) * (1 + 2 * _MARGIN)
    turn, tilt = random.uniform(-0.6, 0.6), random.normal(0, 0.035)  # radians
    u = (u if side == "left" else -u) / np.cos(turn)
    distance = 1 / (1 - 0.35 * np.sin(turn) * u)
    x = (u * distance + 0.5) * WIDTH + tilt * v * HEIGHT
    y = (v * distance + 0.5) * HEIGHT - tilt * u * WIDTH
    sway = np.asarray(cv2.resize(random.normal(0, 1.5, (4, 6, 2)), (30, 20), interpolation=cv2.INTER_CUBIC))
    x, y = x + sway[..., 0], y + sway[..., 1]
    y += random.uniform(-14, 10) * np.clip((150 - x) / 120, 0, 1) + random.uniform(-20, 30) * np.clip(
        x / 60 - 6.8, 0, 1
    )
    phase = random.uniform(0, 2 * np.pi)
    stride = 0.27 * np.clip(y - 190, 0, None) * np.sin(phase + 2.2 * (x > 265))

    def layer(x: NDArray[np.float64]) -> NDArray[np.uint8]:
        columns, rows = (cv2.resize(coarse.astype(np.float32), size) for coarse in (x, y))
        return np.asarray(cv2.remap(painted, columns, rows, cv2.INTER_LINEAR), np.uint8)

    near, far = layer(x + stride), layer(x - stride + 0.1 * np.clip(y - 190, 0, None))
    far = np.asarray(cv2.multiply(far, np.array([0.68, 0.68, 0.68, 1])), np.uint8)
    alpha = cv2.max(cv2.extractChannel(near, 3), cv2.extractChannel(far, 3))
    both = cv2.insertChannel(alpha, blended(near, far, cv2.extractChannel(near, 3)), 3)
    left, top, wide, high = cv2.boundingRect(alpha)
    return np.asarray(both[top : top + high, left : left + wide], np.uint8)


def blended(over: cv2.typing.MatLike, under: cv2.typing.MatLike, alpha: cv2.typing.MatLike) -> NDArray[np.uint8]:
    """`over` where alpha is 255, `under` where it is 0."""
    share = alpha.astype(np.float32)
    return np.asarray(cv2.blendLinear(over, under, share, 255 - share), np.uint8)


@lru_cache(maxsize=32)
def _painted(animal: int, side: str, species: Species) -> NDArray[np.uint8]:
    shape = figure(species)
    pattern = _pattern(np.random.default_rng([animal, SIDES.index(side)]), species)
    across, along = shape.across / _PIXELS_ACROSS, shape.along / _PIXELS_ALONG
    coat = cv2.remap(pattern, across, along, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return blended(shape.dark, shape.pale, np.clip(128 + 700 * (coat - shape.stripe_level), 0, 255))


def _pattern(random: np.random.Generator, species: Species) -> Plane:
    """Noise of one wavelength and direction. Its phase gives stripes, which fork where its amplitude vanishes."""
    anatomy = ANATOMY[species]
    along = np.fft.fftfreq(_PATTERN_SHAPE[0], _PIXELS_ALONG)[:, None] * anatomy.stripe_period
    across = np.fft.fftfreq(_PATTERN_SHAPE[1], _PIXELS_ACROSS) * anatomy.stripe_period * random.uniform(0.92, 1.1)
    band = np.exp(-0.5 * ((across - 1) / 0.24) ** 2) * np.exp(-0.5 * (along / 0.15) ** 2)
    real, imaginary = random.standard_normal((2, *_PATTERN_SHAPE), np.float32)
    wave = np.fft.ifft2(band.astype(np.float32) * (real + 1j * imaginary))
    amplitude = np.abs(wave)
    swelling = anatomy.stripe_breaks * np.tanh(2 * (amplitude / amplitude.mean() - 1))
    return np.asarray(wave.real / (amplitude + 0.08 * amplitude.mean()) + swelling, np.float32)
