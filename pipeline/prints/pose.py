"""Where a foot's parts lie among the hollows of the ground, at any turn and over a range of sizes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats
from wildprint.pipeline.prints.curves import Points, grid
from wildprint.pipeline.prints.relief import Image, blur, resize, sample, spread

SIGMA_PER_RADIUS = 0.62  # of the blur that shows a part best
SIGMA_STEP = 1.26  # from one level of hollows to the next
SIGMA_PIXELS = 1.5  # at every level
ELONGATION_PENALTY = 0.5  # one would give a groove nothing, zero as much as a round hollow
LEAST_NOISE_MM = 0.02
ANCHORS = 100
OFF_CENTRE_COST = 0.6
TURNS = np.exp(2j * np.pi * np.arange(36) / 36)
NEIGHBOURHOOD = grid(10) / 4


class Layout(NamedTuple):
    """An upright foot's parts as discs, in millimetres from its centre."""

    centres: Points
    radii: Floats

    def middle(self) -> complex:
        """Halfway between the foot's front and back."""
        return 0.5j * float((self.centres.imag - self.radii).min() + (self.centres.imag + self.radii).max())

    def reach(self) -> float:
        return float((np.abs(self.centres) + self.radii).max())

    def scales(self) -> Floats:
        """The sizes at which a learned foot is looked for, from a large cub's to a large male's."""
        return np.asarray(SIGMA_STEP ** np.arange(-2, 1.6, 0.5))


class Pose(NamedTuple):
    """Takes a layout's point p to origin + turn * p, in millimetres from the middle of the picture."""

    origin: complex
    turn: complex  # its length is the scale
    evidence: float  # how far the parts stand out of the sand, in standard deviations


class Hollows:
    """How much each place looks like a round hollow of a given size, in standard deviations of the sand."""

    def __init__(self, relief: Image, seen: NDArray[np.bool_], pixel_mm: float) -> None:
        self.width_mm = len(relief) * pixel_mm
        self._first_sigma = SIGMA_PIXELS * pixel_mm
        self._blurred = [blur(relief, SIGMA_PIXELS)]
        self._cover = seen.astype(np.float32)
        self._levels: dict[int, Image] = {}

    def of_radius(self, radius: float) -> Image:
        level = round(math.log(SIGMA_PER_RADIUS * radius / self._first_sigma, SIGMA_STEP))
        level = max(0, min(level, int(math.log(len(self._cover) / 12, SIGMA_STEP))))
        while len(self._blurred) <= level:
            smaller = resize(self._blurred[-1], round(len(self._blurred[-1]) / SIGMA_STEP))
            self._blurred.append(blur(smaller, SIGMA_PIXELS * math.sqrt(1 - SIGMA_STEP**-2)))
        if level not in self._levels:
            self._levels[level] = self._roundness(self._blurred[level])
        return self._levels[level]

    def _roundness(self, image: Image) -> Image:
        xx, yy, xy = (cv2.Sobel(image, cv2.CV_32F, dx, dy, ksize=1) for dx, dy in ((2, 0), (0, 2), (1, 1)))
        bowl = -(xx + yy)
        cover = cv2.blur(resize(self._cover, len(image)), (7, 7), borderType=cv2.BORDER_CONSTANT)
        seen = cover > 0.8
        noise = max(spread(bowl[::3, ::3][seen[::3, ::3]]), LEAST_NOISE_MM)
        return np.asarray((bowl - ELONGATION_PENALTY * cv2.magnitude(xx - yy, xy / 2)) * seen / noise, np.float32)

    def nearest(self, place: complex, radius: float, doubt_mm: float) -> complex:
        """The likeliest centre of a hollow that is expected at `place`, give or take `doubt_mm`."""
        roundness = self.of_radius(radius)
        places = place + doubt_mm * NEIGHBOURHOOD
        found = np.maximum(sample(roundness, places * len(roundness) / self.width_mm, smooth=True), 0)
        return complex(places.flat[np.argmax(found**2 - np.abs(NEIGHBOURHOOD) ** 2)])


def find_poses(hollows: Hollows, layout: Layout, scales: Iterable[float], off_centre_mm: float) -> list[Pose]:
    """The pose that puts most parts in hollows at each of TURNS, best first.

    The largest part is tried in the likeliest places. People aim at the print, so a pose loses evidence away from
    the middle: half of OFF_CENTRE_COST at `off_centre_mm`.
    """
    anchor = int(np.argmax(layout.radii))
    others = np.arange(len(layout.radii)) != anchor
    best = [Pose(0, 1, -np.inf)] * len(TURNS)
    for scale in scales:
        large = hollows.of_radius(scale * layout.radii[anchor])
        cells = np.argpartition(large, -ANCHORS, axis=None)[-ANCHORS:]
        rows, columns = np.divmod(cells, len(large))
        places = ((columns + 1j * rows + 0.5 + 0.5j) / len(large) - 0.5 - 0.5j) * hollows.width_mm
        total = np.repeat(_capped(large.ravel()[cells])[:, None], len(TURNS), axis=1)
        if others.any():
            arms = scale * (layout.centres[others] - layout.centres[anchor])[:, None] * TURNS
            small = hollows.of_radius(scale * float(np.median(layout.radii[others])))
            per_mm = len(small) / hollows.width_mm
            margin = int(np.abs(arms).max() * per_mm) + 2
            padded = np.pad(_capped(np.asarray(cv2.dilate(small, np.ones((3, 3))))), margin)
            start = _flat(places * per_mm + (len(padded) - 1) * (0.5 + 0.5j), len(padded))
            total += padded.take(start[:, None] + _flat(arms * per_mm, len(padded))[:, None]).sum(axis=0)
        origins = places[:, None] - scale * layout.centres[anchor] * TURNS
        away = origins.real**2 + origins.imag**2
        evidence = total / len(layout.radii) - OFF_CENTRE_COST * away / (away + off_centre_mm**2)
        at = np.argmax(evidence, axis=0), np.arange(len(TURNS))
        found = map(Pose, origins[at].tolist(), (scale * TURNS).tolist(), evidence[at].tolist())
        best = [new if new.evidence > old.evidence else old for new, old in zip(found, best, strict=True)]
    return sorted(best, key=lambda pose: -pose.evidence)


def _capped(roundness: Image) -> Image:
    """Grows ever more slowly, so that one deep hole does not pass for a foot."""
    return np.asarray(np.arcsinh(roundness / 2) * 2, np.float32)


def _flat(points: Points, width: int) -> NDArray[np.intp]:
    return np.asarray(np.rint(points.imag) * width + np.rint(points.real), np.intp)
