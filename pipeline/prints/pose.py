"""Where a foot's parts lie among the hollows of the ground, at any turn and over a range of sizes."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats
from wildprint.pipeline.prints.curves import Points, grid
from wildprint.pipeline.prints.relief import Image, resize, sample, spread

SIGMA_PER_RADIUS = 0.62  # of the blur that shows a part best
SIGMA_STEP = 1.26  # from one level of hollows to the next
SIGMA_PIXELS = 1.5  # at every level
ELONGATION_PENALTY = 0.5  # one would give a groove nothing, zero as much as a round hollow
LEAST_NOISE_MM = 0.02
NOISE_PER_DEPTH, DEEPEST_MM = 0.015, 20.0
ANCHORS = 48
PAD_FROM = 1.3  # times the other parts' radius
GAP_WEIGHT = 0.25  # of the ridge between the largest part and each other one; a corner of the pad has none
OFF_CENTRE_COST = 0.6
TURNS = np.exp(2j * np.pi * np.arange(36) / 36)

_NEIGHBOURHOOD = grid(10) / 4
_NEIGHBOURHOOD_COST = np.abs(_NEIGHBOURHOOD) ** 2
# The mean of the two principal curvatures, and the two components of their difference.
_HESSIAN = np.array(
    [
        [[0, -1, 0], [-1, 4, -1], [0, -1, 0]],
        [[0, -1, 0], [1, 0, 1], [0, -1, 0]],
        [[0.5, 0, -0.5], [0, 0, 0], [-0.5, 0, 0.5]],
    ],
    np.float32,
)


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
    """How much each place looks like a round hollow of a given size, in standard deviations of the sand.

    Sizes are the levels of a pyramid, each worked out when first asked for.
    """

    def __init__(self, relief: Image, seen: NDArray[np.bool_], pixel_mm: float) -> None:
        self.width_mm = len(relief) * pixel_mm
        self._first_sigma = SIGMA_PIXELS * pixel_mm
        self._last_level = int(math.log(len(relief) / 12, SIGMA_STEP))
        self._blurred = [_smooth(relief, SIGMA_PIXELS)]
        # Beside a clear print the sand's noise no longer matters, and every size must be held to one measure.
        quarter = len(relief) // 4
        deepest = min(float(self._blurred[0][quarter:-quarter, quarter:-quarter].max()), DEEPEST_MM)
        self._least_noise = max(LEAST_NOISE_MM, NOISE_PER_DEPTH * deepest)
        self._cover = seen.astype(np.float32)
        self._roundness: dict[int, Image] = {}

    def level_of(self, radius: float) -> int:
        level = round(math.log(SIGMA_PER_RADIUS * max(radius, 1) / self._first_sigma, SIGMA_STEP))
        return max(0, min(level, self._last_level))

    def roundness(self, level: int) -> Image:
        while len(self._blurred) <= level:
            smaller = resize(self._blurred[-1], round(len(self._blurred[-1]) / SIGMA_STEP))
            self._blurred.append(_smooth(smaller, SIGMA_PIXELS * math.sqrt(1 - SIGMA_STEP**-2)))
        if level not in self._roundness:
            image = self._blurred[level]
            bowl, oval, slant = (np.asarray(cv2.filter2D(image, -1, kernel), np.float32) for kernel in _HESSIAN)
            seen = cv2.blur(resize(self._cover, len(image)), (7, 7)) > 0.8
            noise = max(spread(bowl[::3, ::3][seen[::3, ::3]]), self._least_noise)
            roundness = cv2.addWeighted(bowl, 1 / noise, cv2.magnitude(oval, slant), -ELONGATION_PENALTY / noise, 0)
            self._roundness[level] = np.where(seen, np.asarray(roundness, np.float32), np.float32(0))
        return self._roundness[level]

    def nearest(self, place: complex, radius: float, doubt_mm: float) -> complex:
        """The likeliest centre of a hollow that is expected at `place`, give or take `doubt_mm`."""
        roundness = self.roundness(self.level_of(radius))
        places = place + doubt_mm * _NEIGHBOURHOOD
        found = np.maximum(sample(roundness, places * (len(roundness) / self.width_mm), smooth=True), 0)
        return complex(places.flat[np.argmax(found**2 - _NEIGHBOURHOOD_COST)])


def find_poses(hollows: Hollows, layout: Layout, scales: Floats, off_centre_mm: float) -> list[Pose]:
    """The pose that puts most parts in hollows at each of TURNS, best first.

    The largest part is tried in the likeliest places. People aim at the print, so a pose loses evidence away from
    the middle: half of OFF_CENTRE_COST at `off_centre_mm`.
    """
    anchor = int(np.argmax(layout.radii))
    others = np.arange(len(layout.radii)) != anchor
    arms, radius = (layout.centres - layout.centres[anchor])[others, None], float(layout.radii[others].mean())
    gaps = arms * (1 + (layout.radii[anchor] - layout.radii[others, None]) / np.abs(arms).clip(1)) / 2
    probes = np.array([arms, gaps])
    longest_mm = float(scales.max() * np.abs(probes).max())

    @cache
    def anchors(level: int) -> tuple[Points, Image]:
        large = hollows.roundness(level)
        cells = np.argpartition(large, -ANCHORS, axis=None)[-ANCHORS:]
        rows, columns = np.divmod(cells, len(large))
        places = ((columns + 1j * rows + 0.5 + 0.5j) / len(large) - 0.5 - 0.5j) * hollows.width_mm
        return places, _capped(large.take(cells))

    @cache
    def padded(level: int) -> tuple[Image, float]:
        """Roundness with a rim that no arm reaches beyond, and its pixels a millimetre."""
        small = hollows.roundness(level)
        per_mm = len(small) / hollows.width_mm
        rim = int(longest_mm * per_mm) + 3
        return np.asarray(
            cv2.copyMakeBorder(_capped(small), rim, rim, rim, rim, cv2.BORDER_CONSTANT), np.float32
        ), per_mm

    @cache
    def lenient(level: int) -> Image:
        """The best roundness within a pixel, since no foot has the mean layout."""
        return np.asarray(cv2.dilate(padded(level)[0], np.ones((3, 3))), np.float32)

    turns = scales[:, None] * TURNS
    places = np.empty((len(scales), ANCHORS, 1), np.complex64)
    total = np.empty((len(scales), ANCHORS, len(TURNS)), np.float32)
    for row, scale in enumerate(scales.tolist()):
        places[row, :, 0], own = anchors(hollows.level_of(scale * layout.radii[anchor]))
        level = hollows.level_of(scale * radius)
        small, per_mm = padded(level)
        start = _flat(places[row] * per_mm + (len(small) - 1) * (0.5 + 0.5j), len(small))
        at_parts, at_gaps = start + _flat(probes * per_mm * turns[row], len(small))[:, :, None]
        total[row] = own[:, None] + (lenient(level).take(at_parts) - GAP_WEIGHT * small.take(at_gaps)).sum(axis=0)
    origins = places - (layout.centres[anchor] * turns[:, None]).astype(np.complex64)
    away = origins.real**2 + origins.imag**2
    evidence = (total / len(layout.radii) - OFF_CENTRE_COST * away / (away + off_centre_mm**2)).reshape(-1, len(TURNS))
    best, each = np.argmax(evidence, axis=0), np.arange(len(TURNS))
    found = origins.reshape(evidence.shape)[best, each], turns[best // ANCHORS, each], evidence[best, each]
    poses = sorted(map(Pose, *(column.tolist() for column in found)), key=lambda pose: -pose.evidence)
    # A hoof looks much the same from behind, so it is taken to point up the frame.
    return poses if layout.radii[anchor] > PAD_FROM * radius else [pose for pose in poses if pose.turn.real > 0]


def _smooth(image: Image, sigma: float) -> Image:
    taps = 2 * math.ceil(2 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(image, (taps, taps), sigma), np.float32)


def _capped(roundness: Image) -> Image:
    """Grows ever more slowly, so that one deep hole does not pass for a foot."""
    return np.asarray(np.arcsinh(roundness / 2) * 2, np.float32)


def _flat(points: Points, width: int) -> NDArray[np.intp]:
    return np.asarray(np.rint(points.imag) * width + np.rint(points.real), np.intp)
