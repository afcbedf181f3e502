"""General segmentations to compare the interest curves with (Lokare and others 2014, figure 3).

Both are given more than the paper gave them: the same cleaned depth, and the mean foot, already posed, to start from.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.prints.curves import Points, to_points, to_xy
from wildprint.pipeline.prints.levelled import MIDDLE, SIZE
from wildprint.pipeline.prints.relief import Image

Mask = NDArray[np.uint8]

MARGIN = 15  # pixels round the start; all beyond is sand


def graph_cut(relief: Image, start: Sequence[Points]) -> list[Points]:
    """OpenCV's GrabCut."""
    grey = np.asarray(cv2.normalize(relief, np.empty_like(relief), 0, 255, cv2.NORM_MINMAX), np.uint8)
    inside = _filled(start)
    near = cv2.dilate(inside, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * MARGIN + 1,) * 2))
    labels = np.select([inside > 0, near > 0], [cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype(np.uint8)
    if not inside.any() or inside.all():
        return list(start)
    cv2.setRNGSeed(0)
    cv2.grabCut(
        cv2.merge([grey] * 3), labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK
    )
    return _outlines(np.asarray(labels == cv2.GC_PR_FGD, np.uint8), start)


def level_set(relief: Image, start: Sequence[Points]) -> list[Points]:
    """scikit-image's morphological Chan-Vese."""
    from skimage.segmentation import morphological_chan_vese

    return _outlines(morphological_chan_vese(relief, MARGIN, _filled(start)).astype(np.uint8), start)


def _filled(outlines: Sequence[Points]) -> Mask:
    mask = np.zeros((SIZE, SIZE), np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [np.rint(to_xy(outline) + MIDDLE).astype(np.int32)], 1)
    return mask


def _outlines(mask: Mask, start: Sequence[Points]) -> list[Points]:
    """Each part takes the region that covers most of its start; a part that vanished keeps its start."""
    regions = np.asarray(cv2.connectedComponents(mask, connectivity=4)[1])
    outlines = []
    for outline in start:
        covered = regions[(_filled([outline]) > 0) & (regions > 0)]
        if covered.size:
            region = (regions == np.bincount(covered).argmax()).astype(np.uint8)
            contour = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0]
            outline = to_points(contour.reshape(-1, 2) - MIDDLE)
        outlines.append(outline)
    return outlines
