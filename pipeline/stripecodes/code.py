"""From a flank's picture to its StripeCode (sections 3.1 and 3.2 of the paper).

A code is kept as bands x COLUMNS colours, numbered from dark to light. Its StripeStrings are read off when needed.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.stripes import MAX_RUNS, StripeStrings

COLUMNS = MAX_RUNS + 1


def stripe_code(flank: NDArray[np.uint8], bands: int = 10, colours: int = 2, thickness: int = 1) -> NDArray[np.uint8]:
    """Averages an RGB flank into bands and gives each column one of the coat's principal colours.

    Two colours are split at each band's median, and more are found by k-means. With an odd `thickness` above 1, each
    band also takes in its neighbours.
    """
    rows = cv2.resize(flank, (flank.shape[1], bands), interpolation=cv2.INTER_AREA).astype(np.float32)
    sampling = cv2.INTER_AREA if flank.shape[1] > COLUMNS else cv2.INTER_LINEAR
    smooth = cv2.sepFilter2D(
        cv2.resize(rows, (COLUMNS, bands), interpolation=sampling),
        -1,
        cv2.getGaussianKernel(7, 1),
        np.full(thickness, 1 / thickness),
    )
    if colours > 2:
        return _principal_colours(cv2.cvtColor(smooth / 255, cv2.COLOR_RGB2Lab), colours)
    grey = np.asarray(cv2.cvtColor(smooth, cv2.COLOR_RGB2GRAY), np.float32)
    # Narrow stripes leave the median on the pale level itself; without the margin, a clean coat would be all dark.
    median, lightest = np.median(grey, axis=1, keepdims=True), grey.max(axis=1, keepdims=True)
    return np.asarray(grey > np.minimum(median, lightest - 0.5), np.uint8)


def stripe_strings(rows: NDArray[np.uint8]) -> StripeStrings:
    """The StripeString of each row of colours: all its runs but the first, each as a ratio to the run before it."""
    begins = np.ones(rows.shape, bool)
    begins[:, 1:] = rows[:, 1:] != rows[:, :-1]
    starts = np.flatnonzero(begins)
    lengths = np.diff(starts, append=rows.size)
    later = np.flatnonzero(starts % rows.shape[1])
    return StripeStrings(rows.ravel()[starts[later]], lengths[later] / lengths[later - 1], begins.sum(axis=1) - 1)


def _principal_colours(lab: cv2.typing.MatLike, colours: int) -> NDArray[np.uint8]:
    from scipy.cluster.vq import vq

    pixels = np.asarray(lab, np.float64).reshape(-1, 3)
    by_lightness = pixels[np.argsort(pixels[:, 0], kind="stable")]
    centres = by_lightness[np.linspace(0.05 * len(pixels), 0.95 * len(pixels), colours).astype(int)]
    for _ in range(10):
        nearest = vq(pixels, centres)[0]
        for colour in np.unique(nearest):
            centres[colour] = pixels[nearest == colour].mean(axis=0)
    return np.asarray(vq(pixels, centres[np.argsort(centres[:, 0])])[0], np.uint8).reshape(lab.shape[:2])
