"""Sharpening depth with the colour picture.

Under one lamp, brightness follows the slope towards it, and pressed sand is often darker. A colour camera shows both
with less fine noise than a depth camera has. The relation is fitted on each print, and the two pictures are merged by
Wiener's rule, so that colour which does not follow the relief, or is not there, changes nothing.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.prints.relief import Image, blur, spread

FINE, COARSE = 2.5, 10.0  # pixels: the band in which the relation is fitted
DOUBT = 1.0
BLOTCH_FREQUENCY = 0.015  # cycles a pixel; slower changes of brightness are the sand's own colour
OUTLIER = 6.0
LEAST_EXPLAINED = 0.2
DARK = 1.0


def sharpen(relief: Image, color: NDArray[np.uint8], seen: NDArray[np.bool_]) -> Image:
    grey = np.log(np.asarray(cv2.cvtColor(color, cv2.COLOR_RGB2GRAY), np.float32) + 8)
    grey = np.where(seen, grey, np.median(grey[::4, ::4]))
    grey -= blur(grey, 20)
    size = len(relief)
    middle = slice(size // 4, size - size // 4, 2)
    band_relief, band_grey = (blur(image, FINE) - blur(image, COARSE) for image in (relief, grey))
    terms = np.stack([term[middle, middle].ravel() for term in (*np.gradient(band_relief), band_relief)])
    target = band_grey[middle, middle].ravel()
    weights = np.ones_like(target)
    for _ in range(3):
        gains = np.linalg.solve(terms * weights @ terms.T + 1e-6 * np.eye(3), terms * weights @ target)
        misfit = target - gains @ terms
        weights = 1 / (1 + (misfit / (2 * spread(misfit) + 1e-6)) ** 2)
    if weights @ misfit**2 >= (1 - LEAST_EXPLAINED) * (weights @ target**2):
        return relief
    down, right, damp = gains.tolist()
    slopes = np.gradient(relief)
    surprise = grey - down * slopes[0] - right * slopes[1] - damp * relief
    limit = OUTLIER * spread(surprise[middle, middle])
    fy, fx = np.fft.fftfreq(size).astype(np.float32)[:, None], np.fft.rfftfreq(size).astype(np.float32)
    response = 1j * (down * np.sin(2 * np.pi * fy) + right * np.sin(2 * np.pi * fx)) + DARK * damp
    doubt = (DOUBT * spread(misfit)) ** 2 * (1 + BLOTCH_FREQUENCY**2 / (fx**2 + fy**2 + 1e-9))
    correction = np.fft.rfft2(surprise.clip(-limit, limit)) * response.conj() / (np.abs(response) ** 2 + doubt)
    return np.asarray(relief + np.fft.irfft2(correction, relief.shape), np.float32)
