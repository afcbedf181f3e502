"""Closed curves in the plane.

Points are complex numbers, x + iy with y downwards, so that turning and scaling is one multiplication.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats

Points = NDArray[np.complexfloating[Any, Any]]

SPLINE_SAMPLES = 192


def to_points(xy: Floats) -> Points:
    return np.asarray(xy[..., 0] + 1j * xy[..., 1])


def to_xy(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def grid(reach: int) -> Points:
    """The square of whole points from -reach to reach."""
    steps = np.arange(-reach, reach + 1)
    return steps + 1j * steps[:, None]


def rays(count: int) -> Points:
    """Evenly spaced directions, clockwise on the screen from straight up."""
    return np.asarray(-1j * np.exp(2j * np.pi * np.arange(count) / count))


def cross(a: Points, b: Points) -> Floats:
    return np.asarray((a.conj() * b).imag)


def area(curve: Points) -> float:
    return abs(float(cross(curve, np.roll(curve, -1)).sum())) / 2


def centroid(curve: Points) -> complex:
    """The centre of mass of the region inside."""
    after = np.roll(curve, -1)
    weights = cross(curve, after)
    return (
        complex((curve + after) @ weights / (3 * weights.sum())) if abs(weights.sum()) > 1e-6 else complex(curve.mean())
    )


def menger_curvature(curve: Points) -> Floats:
    """At each point, the signed inverse radius of the circle through it and its neighbours."""
    before, after = curve - np.roll(curve, 1, axis=-1), np.roll(curve, -1, axis=-1) - curve
    return np.asarray(2 * cross(before, after) / np.abs(before * after * (before + after)))


def spline(knots: Points) -> Points:
    """The closed cubic spline through `knots`, by chord length, at SPLINE_SAMPLES points."""
    apart = np.abs(np.roll(knots, -1) - knots) > 1e-6
    if apart.sum() < 3:
        return np.resize(knots, SPLINE_SAMPLES)
    knots = knots[apart]
    index = np.arange(len(knots))
    last, following = index - 1, (index + 1) % len(knots)
    lengths = np.abs(knots[following] - knots)
    slopes = (knots[following] - knots) / lengths
    system = np.diag(2 * (lengths[last] + lengths))
    system[index, last], system[index, following] = lengths[last], lengths
    bends = np.linalg.solve(system, slopes - slopes[last])
    place = np.interp(
        np.arange(SPLINE_SAMPLES) * lengths.sum() / SPLINE_SAMPLES, [0, *lengths.cumsum()], [*index, len(index)]
    )
    piece = place.astype(int)
    t, s = place - piece, 1 + piece - place
    bowing = (s**3 - s) * bends[piece] + (t**3 - t) * bends[following[piece]]
    return np.asarray(s * knots[piece] + t * knots[following[piece]] + lengths[piece] ** 2 * bowing)


def radii_along(curve: Points, directions: Points) -> Floats:
    """How far a dense curve round the origin lies in each direction."""
    return np.asarray(np.interp(np.angle(directions), np.angle(curve), np.abs(curve), period=2 * np.pi))


def share_inside(points: Points, curve: Points) -> float:
    """The share of `points` inside a star-shaped curve."""
    centre = curve.mean()
    return float(np.mean(np.abs(points - centre) < radii_along(curve - centre, points - centre)))


def similarity(source: Points, target: Points) -> tuple[complex, complex]:
    """The origin and turn for which origin + turn * source lies nearest to `target`."""
    spokes = source - source.mean()
    turn = np.vdot(spokes, target) / np.vdot(spokes, spokes)
    return complex(target.mean() - turn * source.mean()), complex(turn)


def distances(points: Points, curve: Points) -> Floats:
    """From each point to the closed polygon `curve`."""
    step, offset = np.roll(curve, -1) - curve, points[:, None] - curve
    along = ((offset * step.conj()).real / (np.abs(step) ** 2 + 1e-12)).clip(0, 1)
    return np.asarray(np.abs(offset - along * step).min(axis=1))
