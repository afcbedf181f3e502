"""Why two coats match, drawn as in figure 6 of the paper."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.stripecodes.code import stripe_strings
from wildprint.pipeline.stripecodes.distance import CodeBank, edit_path
from wildprint.pipeline.stripecodes.flank import cut, find_flank
from wildprint.pipeline.stripecodes.matcher import BANDS, SHIFTS, StripeCodeMatcher
from wildprint.schemas.records import Box

# Fixed, where the paper clusters each pair's costs, so that the maps of two candidates can be compared.
_COST_LIMITS = (0.12, 0.25, 0.45)
_REDS = np.array([(255, 40, 30), (195, 20, 20), (135, 10, 15), (80, 5, 10)], np.uint8)


def heat_map(query: Coat, reference: Coat, colours: int = 2) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Both RGB pictures with their StripeCodes laid over their flanks.

    Matched runs are red, the brighter the cheaper the match. Inserted and deleted runs are black or white.
    """
    matcher = StripeCodeMatcher(colours)
    flanks = find_flank(query), find_flank(reference)
    shifted, reference_code = matcher.codes(query, flanks[0]), matcher.codes(reference, flanks[1])[SHIFTS]
    shift = int(CodeBank(reference_code[None]).distances(shifted).argmin())
    codes = np.stack([shifted[shift], reference_code])
    strings = stripe_strings(codes[0]), stripe_strings(codes[1])
    maps = np.repeat(codes[..., None] * (255 // (colours - 1)), 3, axis=3)
    runs = np.cumsum(np.diff(codes, prepend=codes[..., :1]) != 0, axis=2) - 1  # the dropped first run is -1
    for band in range(BANDS):
        path = edit_path(*strings, band)
        reds = _REDS[np.digitize(path.costs, _COST_LIMITS)]
        for picture in range(2):
            columns, pairs = np.nonzero(runs[picture, band, :, None] == path.pairs[:, picture])
            maps[picture, band, columns] = reds[pairs]
    return _laid_over(query, flanks[0], maps[0], shift), _laid_over(reference, flanks[1], maps[1], SHIFTS)


def _laid_over(coat: Coat, flank: Box, bands: NDArray[np.uint8], shift: int) -> NDArray[np.uint8]:
    half_band = flank.h / (2 * (BANDS + SHIFTS))
    picture = coat.image.copy()
    covered = cut(picture, Box(flank.x, flank.y + shift * half_band, flank.w, 2 * BANDS * half_band))
    covered[:] = cv2.resize(bands, covered.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return picture
