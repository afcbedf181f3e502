"""How each simulated species is built and coloured: standing still, facing left, on a canvas of one size."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Species = Literal["tiger", "zebra", "deer"]
Colour = tuple[int, int, int]
WIDTH, HEIGHT = 480, 320

Plane = NDArray[np.float32]


class Patch(NamedTuple):
    """An unstriped ellipse of one colour, such as an eye or a muzzle."""

    centre: tuple[int, int]
    radii: tuple[int, int]
    colour: Colour
    softness: float


@dataclass(frozen=True)
class Anatomy:
    outline: str  # x,y pairs, rounded off when drawn
    tail: str
    tail_width: int
    groin: tuple[int, int]  # the haunch's stripes fan out from here
    elbow: tuple[int, int]
    neck_lean: float
    fur: Colour
    belly: Colour
    stripe_level: float  # the coat is dark where the pattern, from -1 to 1, exceeds this
    stripe_period: float  # pixels
    stripe_breaks: float  # how much stripes swell, taper and end
    patches: tuple[Patch, ...]


_BLACK, _WHITE = (22, 18, 16), (238, 232, 220)
_TIGER = Anatomy(
    outline="12,142 22,130 38,118 50,102 64,95 66,76 82,74 88,93 108,96 130,90 152,81 180,88 220,96 265,94 310,86 "
    "345,88 372,102 386,130 388,165 384,200 392,230 405,246 402,275 401,302 398,313 362,313 363,299 378,292 379,262 "
    "356,242 334,216 321,190 300,198 260,208 220,210 184,203 177,225 171,260 171,290 170,313 128,313 128,299 143,290 "
    "140,255 131,215 120,188 104,172 86,178 62,174 42,170 24,168 21,158",
    tail="366,104 400,122 414,172 428,218 456,228 468,200",
    tail_width=12,
    groin=(300, 204),
    elbow=(155, 205),
    neck_lean=0.25,
    fur=(204, 128, 58),
    belly=_WHITE,
    stripe_level=0.45,
    stripe_period=15,
    stripe_breaks=0.4,
    patches=(
        Patch((30, 158), (19, 12), _WHITE, 3),
        Patch((28, 133), (16, 8), (190, 120, 60), 3),
        Patch((48, 120), (7, 4), _WHITE, 2),
        Patch((45, 124), (6, 2), _BLACK, 0.7),
        Patch((16, 141), (5, 5), (120, 66, 60), 1),
        Patch((32, 158), (14, 1), _BLACK, 0.8),
        Patch((76, 85), (9, 10), _BLACK, 1.5),
        Patch((75, 89), (5, 7), (196, 170, 138), 1.5),
        Patch((146, 308), (24, 12), (226, 196, 150), 4),
        Patch((380, 308), (24, 12), (226, 196, 150), 4),
        Patch((467, 204), (10, 10), _BLACK, 1),
    ),
)
_HOOFED = (
    "40,114 46,96 66,64 84,38 92,28 86,5 98,4 106,22 120,15 150,30 180,58 200,84 230,96 270,100 310,90 345,88 372,102 "
    "386,130 384,165 376,195 381,222 393,238 387,270 389,298 389,314 364,314 373,294 372,250 354,226 334,202 322,183 "
    "295,198 255,206 215,201 201,197 195,225 191,252 188,280 191,298 189,314 164,314 175,294 173,256 171,225 164,192 "
    "152,168 148,140 134,110 118,90 102,104 76,118 62,130 46,128"
)
_HOOFED_PATCHES = (
    Patch((50, 118), (16, 15), (45, 36, 32), 3),
    Patch((86, 58), (5, 4), _BLACK, 0.8),
    Patch((177, 311), (18, 8), (45, 38, 34), 1),
    Patch((377, 311), (18, 8), (45, 38, 34), 1),
    Patch((406, 205), (9, 28), _BLACK, 3),
)
ANATOMY: dict[Species, Anatomy] = {
    "tiger": _TIGER,
    "zebra": Anatomy(
        _HOOFED, "368,104 396,120 402,170 407,222", 8, (285, 200), (183, 195), 0.7, (232, 224, 206), _WHITE,
        stripe_level=0.0, stripe_period=15, stripe_breaks=0.12, patches=_HOOFED_PATCHES,
    ),
    "deer": Anatomy(
        _HOOFED, "368,104 390,112 396,140", 11, (285, 200), (183, 195), 0.7, (136, 96, 60), (196, 172, 138),
        stripe_level=9.0, stripe_period=15, stripe_breaks=0.0, patches=_HOOFED_PATCHES,
    ),
}  # fmt: skip


class Figure(NamedTuple):
    """All that the animals of one species share, each of HEIGHT x WIDTH."""

    pale: NDArray[np.uint8]  # RGBA, as if it had no stripes
    dark: NDArray[np.uint8]  # RGBA, as if it were all stripe
    stripe_level: Plane
    across: Plane  # where each pixel lies in the pattern, across the stripes
    along: Plane


@cache
def figure(species: Species) -> Figure:
    anatomy = ANATOMY[species]
    y, x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
    alpha = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.fillPoly(alpha, [_rounded(anatomy.outline)], (255,), cv2.LINE_AA)
    cv2.polylines(alpha, [_rounded(anatomy.tail)], False, (255,), anatomy.tail_width, cv2.LINE_AA)

    swell = _blurred(np.sqrt(cv2.distanceTransform(alpha, cv2.DIST_L2, 5)), 3)
    facing_up = np.gradient(swell, axis=0)
    underside = _blurred(np.clip(-9 * np.gradient(_blurred(swell, 5), axis=0) - 0.45, 0, 1), 2) * (y < 230)
    colour = _mixed(np.array(anatomy.fur), anatomy.belly, _blurred(underside, 3))
    stripe_level = anatomy.stripe_level + 0.25 * underside
    for patch in anatomy.patches:
        ellipse = cv2.ellipse(np.zeros_like(x), patch.centre, patch.radii, 0, 0, 360, (1,), cv2.FILLED)
        share = _blurred(ellipse, patch.softness)
        colour, stripe_level = _mixed(colour, patch.colour, share), stripe_level + 2 * share

    hair = cv2.GaussianBlur(np.random.default_rng(0).standard_normal(x.shape, np.float32), (0, 0), 1.2, sigmaY=0.6)
    light = (0.66 + 0.045 * swell + np.clip(1.1 * facing_up, -0.16, 0.2) + 0.07 * hair)[..., None]
    pale, dark = (np.dstack([np.clip(light * tone, 0, 255), alpha]).astype(np.uint8) for tone in (colour, (34, 26, 22)))
    return Figure(pale, dark, (stripe_level + 0.2 * hair).astype(np.float32), *_coat_coordinates(anatomy, x, y))


def _coat_coordinates(anatomy: Anatomy, x: Plane, y: Plane) -> tuple[Plane, Plane]:
    """Stripes stand upright on the ribs, lean on the neck, fan out over the haunch and ring the legs."""
    (groin_x, groin_y), (elbow_x, elbow_y) = anatomy.groin, anatomy.elbow
    behind, above = np.maximum(x - groin_x, 0), np.maximum(groin_y - y, 0)
    across = np.minimum(x, groin_x) + 62 * np.arctan2(behind, above + 12) + (behind > 0) * np.maximum(y - groin_y, 0)
    across += anatomy.neck_lean * (y - 130) * np.clip((elbow_x + 40 - x) / 90, 0, 1) + 0.002 * (y - 140) ** 2
    along = groin_y - np.hypot(behind, above)
    foreleg = (y > elbow_y + 8 - 0.9 * (24 - np.abs(x - elbow_x))) & (np.abs(x - elbow_x) < 45) & (y > elbow_y - 14)
    across, along = np.where(foreleg, 1.2 * y + 220, across), np.where(foreleg, x, along)
    return across.astype(np.float32), along.astype(np.float32)


def _rounded(pairs: str) -> NDArray[np.int32]:
    """Chaikin's corner cutting, keeping the two ends."""
    points = np.array([pair.split(",") for pair in pairs.split()], float)
    for _ in range(3):
        cut = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = np.vstack([points[0], cut.reshape(-1, 2), points[-1]])
    return points.round().astype(np.int32)


def _blurred(plane: cv2.typing.MatLike, sigma: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma), np.float32)


def _mixed(under: NDArray[np.float32], over: Colour, share: Plane) -> NDArray[np.float32]:
    return np.asarray(under + share[..., None] * (np.array(over) - under), np.float32)
