"""Sharpening depth with the colour picture.

Under one lamp, brightness follows the slope towards it, and pressed sand is often darker. A colour camera shows both
with less fine noise than a depth camera has. The relation is fitted on each print, and the two pictures are merged by
Wiener's rule. Colour that does not follow the relief changes nothing.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats
from wildprint.pipeline.prints.relief import Image, blur, spread

FINE, COARSE = 2.5, 10.0  # pixels: the blurs between which the relation is fitted
LEAST_EXPLAINED = 0.2  # of the brightness's variance there
LAMP = 20.0  # pixels: wider changes of brightness are the lamp's
BLOTCH_FREQUENCY = 0.015  # cycles a pixel; slower ones are mostly the sand's own colour
OUTLIER = 6.0  # standard deviations, as at a leaf


def sharpen(depth: Image, color: NDArray[np.uint8], seen: NDArray[np.bool_]) -> Image:
    """`depth` is square, with its gaps filled, and the print in its middle."""
    brightness = np.log(np.asarray(cv2.cvtColor(color, cv2.COLOR_RGB2GRAY), np.float32) + 8)
    brightness = np.where(seen, brightness, np.median(brightness[::4, ::4]))
    brightness -= blur(brightness, LAMP)
    relation = _relation(depth, brightness)
    if relation is None:
        return depth
    (down, right, damp), noise = relation[0].tolist(), relation[1]
    slopes = np.gradient(depth)
    surprise = brightness - down * slopes[0] - right * slopes[1] - damp * depth
    limit = OUTLIER * spread(_middle(surprise)[::2, ::2])
    fy, fx = np.fft.fftfreq(len(depth)).astype(np.float32)[:, None], np.fft.rfftfreq(len(depth)).astype(np.float32)
    response = damp + 1j * (down * np.sin(2 * np.pi * fy) + right * np.sin(2 * np.pi * fx))
    doubt = noise**2 * (1 + BLOTCH_FREQUENCY**2 / (fx**2 + fy**2 + 1e-9))
    correction = np.fft.rfft2(surprise.clip(-limit, limit)) * response.conj() / (np.abs(response) ** 2 + doubt)
    return np.asarray(depth + np.fft.irfft2(correction, depth.shape), np.float32)


def _relation(depth: Image, brightness: Image) -> tuple[Floats, float] | None:
    """Brightness's gains on slope down, slope right and depth, and what they leave; None if that is nearly all."""
    band, target = (_middle(blur(image, FINE) - blur(image, COARSE)) for image in (depth, brightness))
    terms = np.stack([term[::2, ::2].ravel() for term in (*np.gradient(band), band)])
    target = target[::2, ::2].ravel()
    weights: Floats = np.ones_like(target)
    for _ in range(3):  # Cauchy's weights, since debris has colours of its own
        gains = np.linalg.solve(terms * weights @ terms.T + 1e-6 * np.eye(3), terms * weights @ target)
        misfit = target - gains @ terms
        noise = spread(misfit) + 1e-4
        weights = 1 / (1 + (misfit / (2 * noise)) ** 2)
    return (gains, noise) if weights @ misfit**2 < (1 - LEAST_EXPLAINED) * (weights @ target**2) else None


def _middle(image: Image) -> Image:
    margin = len(image) // 4
    return image[margin:-margin, margin:-margin]
