"""Moving an interest curve onto the wall of its hollow (Lokare and others 2014, section VIII).

In polar form, r = r0 + a Fourier series, where r0 is the spline through the curve's points. The coefficients maximise
the sum of 1 - exp(-alpha * radial slope) round the outline, less a Gaussian prior. The prior is learned and holds
the whole shape, so that where the wall is faint, as at the heel, the outline follows the marked ones.
"""

from typing import NamedTuple

import numpy as np

from wildprint.native.level import Floats
from wildprint.pipeline.prints.curves import Points, centroid, radii_along, rays, spline
from wildprint.pipeline.prints.model import HARMONICS, RAYS, PartModel
from wildprint.pipeline.prints.relief import Image, sample

REACH_MM, STEP_MM = 10.0, 0.5  # of the slopes read along each ray
SATURATION = 0.2  # alpha times the part's usual slope
WALL_MM = 3.0  # half its usual width
WALL_WEIGHT = 0.6  # against the prior
ROUNDS = 10
SIZE_FLOOR, SHAPE_FLOOR = 0.06, 0.02  # the least that size and place, and then shape, may vary, in mean radii

_ORDERS = np.repeat(np.arange(HARMONICS + 1), 2)[1:]
_PHASES = np.outer(2 * np.pi * np.arange(RAYS) / RAYS, _ORDERS)
BASIS = np.where(np.arange(len(_ORDERS)) % 2, np.sin(_PHASES), np.cos(_PHASES))
ANALYSIS = np.linalg.pinv(BASIS)
_OFFSETS = np.arange(-REACH_MM, REACH_MM + STEP_MM / 2, STEP_MM)


class Refined(NamedTuple):
    outline: Points  # RAYS points
    slopes: Floats  # of the wall at each, falling inwards
    strain: float  # how unusual the shape is: about one for the marked ones


def learn_stiffness(radii: Floats) -> Floats:
    """PartModel.stiffness from outlines (prints x RAYS), leaving room for shapes that a few prints do not show."""
    deviations = (radii - radii.mean(axis=0)) @ ANALYSIS.T
    covariance = deviations.T @ deviations / len(radii)
    floor = radii.mean() * np.where(_ORDERS < 2, SIZE_FLOOR, SHAPE_FLOOR * (2 / _ORDERS.clip(2)) ** 1.5)
    return np.asarray(np.linalg.inv((covariance + np.diag(covariance.diagonal())) / 2 + np.diag(floor**2)))


def refine(relief: Image, part: PartModel, curve: Points, turn: complex, noise: float) -> Refined:
    """The outline nearest to `curve`. `noise` is the standard deviation of the sand's slope."""
    base = spline(curve)
    centre, scale, directions = centroid(base), abs(turn), rays(RAYS) * turn / abs(turn)
    start = BASIS @ (ANALYSIS @ radii_along(base - centre, directions)) - part.offsets
    profiles = sample(relief, centre + directions[:, None] * (start[:, None] + _OFFSETS).clip(0))
    slopes = -np.gradient(profiles, STEP_MM, axis=1)
    usual = max(float(np.median(slopes[:, np.abs(_OFFSETS) <= WALL_MM].max(axis=1))), noise)
    edges = usual / SATURATION * -np.expm1(-SATURATION * slopes.clip(-usual) / usual)
    pulls = np.gradient(edges, STEP_MM, axis=1)
    # A wall of the usual slope is as far out of the noise as this, for each of the independent stretches of outline.
    weight = WALL_WEIGHT * usual / noise**2 * (start.mean() / RAYS)
    stiffness = part.stiffness / scale**2
    unusual = ANALYSIS @ (start + part.offsets - scale * part.radii)
    coefficients = np.zeros(len(_ORDERS))
    for _ in range(ROUNDS):  # Newton's method, with each ray's curvature taken from the height of its wall
        moved = BASIS @ coefficients
        sharpness = weight * (_along(edges, moved).clip(0) + 0.3 * usual) / WALL_MM**2
        gradient = weight * _along(pulls, moved) @ BASIS - stiffness @ (unusual + coefficients)
        coefficients += np.linalg.solve(BASIS.T * sharpness @ BASIS + stiffness, gradient)
    moved, unusual = (BASIS @ coefficients).clip(-REACH_MM, REACH_MM), unusual + coefficients
    outline = centre + directions * (start + moved + part.offsets).clip(STEP_MM)
    return Refined(outline, _along(slopes, moved), float(unusual @ stiffness @ unusual) / len(_ORDERS))


def _along(profiles: Floats, offsets: Floats) -> Floats:
    """Each ray's profile at its own offset."""
    place = ((offsets + REACH_MM) / STEP_MM).clip(0, len(_OFFSETS) - 1) + np.arange(RAYS) * len(_OFFSETS)
    return np.asarray(np.interp(place, np.arange(profiles.size), profiles.ravel()))
