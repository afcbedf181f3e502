"""Which sightings are not worth identifying: other species, and pictures too poor to judge."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.schemas.records import View

LEAST_LIKENESS = {"side": 0.53, "top": 0.28}  # backs look less alike than flanks, and less like any other species
DOUBT = 0.11  # taken off that for one confirmed sighting, half as much for two, and so on
SHARE_OF_TYPICAL = 0.72
NEAREST_HANDICAP = 0.12  # the nearest of many is near by chance

OTHER_SPECIES = "other species"

LEAST_SIDE = 40  # pixels, of a square with the box's area
JUDGING_SIDE = 64
LEAST_DETAIL = 0.15


class SpeciesGate:
    """Admits sightings that look like the confirmed ones, on average or one by one. With none it admits all."""

    def __init__(self, confirmed: NDArray[np.float32], view: View = "side") -> None:
        """`confirmed` holds one unit-length embedding a row."""
        self._confirmed = np.asarray(confirmed, np.float32)
        if not self._confirmed.size:
            return
        total = self._confirmed.sum(axis=0)
        self._typical = _unit(total)
        self._least = LEAST_LIKENESS[view] - DOUBT / len(confirmed)
        if len(confirmed) > 1:  # a varied species needs a wider gate
            like_the_rest = (self._confirmed * _unit(total - self._confirmed)).sum(axis=1)
            self._least = min(self._least, SHARE_OF_TYPICAL * float(np.median(like_the_rest)))

    @property
    def knows_species(self) -> bool:
        return bool(self._confirmed.size)

    def admits(self, embedding: NDArray[np.float32] | None) -> bool:
        if embedding is None or not self.knows_species:
            return True
        return bool(
            self._typical @ embedding >= self._least
            or (self._confirmed @ embedding).max() >= self._least + NEAREST_HANDICAP
        )


def unfit(its_detail: float, width: float, height: float) -> str | None:
    """Why nobody could identify this picture, whose box is `width` by `height` pixels in the original; or None."""
    if width * height < LEAST_SIDE**2:
        return "too small"
    if its_detail < LEAST_DETAIL:
        return "too blurred"
    return None


def detail(image: NDArray[np.uint8]) -> float:
    """Fine contrast as a share of coarse contrast, so that neither size nor exposure counts."""
    size = (JUDGING_SIDE, JUDGING_SIDE)
    grey = cv2.cvtColor(cv2.resize(image, (2 * JUDGING_SIDE, 2 * JUDGING_SIDE)), cv2.COLOR_RGB2GRAY)
    sharp = cv2.resize(grey.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    soft = cv2.GaussianBlur(sharp, (3, 3), 0)
    return cv2.norm(sharp, soft) / (cv2.norm(soft, cv2.blur(soft, (9, 9))) + JUDGING_SIDE / 4)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
