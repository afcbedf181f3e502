"""The discrete interest curve of a toe or pad (Lokare and others 2014, sections VI and VII).

Each point of the curve has a mean patch of relief and four eigen-patches, which span the manifold that its patches
lie near. Arc lengths and Menger curvatures have means. The curve that strays least from all three is a shortest path.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wildprint.native.closed_path import CANDIDATES, closed_path
from wildprint.native.level import Floats
from wildprint.pipeline.prints.curves import Points, grid, menger_curvature, to_xy
from wildprint.pipeline.prints.model import PartModel
from wildprint.pipeline.prints.relief import Image, sample

EIGENPATCHES = 4
PATCH_REACH = 4  # in samples
SEARCH_REACH = 4  # likewise
SCALES = (0.87, 1.0, 1.15)
FLAT_MM = 0.5  # a patch with less relief than this is not stretched to look like a wall
MANIFOLD_WEIGHT = 20.0  # arc lengths and curvatures are weighted by their inverse variances
STRAY_WEIGHT = 0.25  # per squared step from a point's mean place: the paper's Gaussian, as a cost
SCALE_WEIGHT = 60.0  # per squared logarithm of the scale

_DISC = np.abs(grid(PATCH_REACH)) <= PATCH_REACH + 0.5


class InterestCurve(NamedTuple):
    points: Points
    cost: float  # per point


def patches(relief: Image, points: Points, step: complex, reach: int = 0) -> Floats:
    """Round patches (k x (2 reach + 1)^2 x samples) at and around k points, of zero mean and about unit length."""
    windows = sample(relief, points[:, None, None] + step * grid(PATCH_REACH + reach))
    found = sliding_window_view(windows, _DISC.shape, axis=(1, 2))[..., _DISC].reshape(len(points), -1, _DISC.sum())
    found = found - found.mean(axis=-1, keepdims=True)
    energy = np.einsum("kcs,kcs->kc", found, found) + found.shape[-1] * FLAT_MM**2
    return np.asarray(found / np.sqrt(energy)[..., None], np.float32)


def learn_manifold(examples: Floats) -> tuple[Floats, Floats]:
    """Mean patches and eigen-patches from examples (k x prints x samples).

    A deviation along an eigen-patch is forgiven only as far as it is usual (probabilistic PCA). Forgiving it wholly
    would put flat sand on the manifold, since the first eigen-patch is the print's depth.
    """
    mean = examples.mean(axis=1)
    deviations = (examples - mean[:, None]).astype(float)
    variances, axes = np.linalg.eigh(deviations.transpose(0, 2, 1) @ deviations / examples.shape[1])
    kept = variances[:, -EIGENPATCHES:].clip(0)
    rest = variances[:, -EIGENPATCHES - 1, None].clip(0) + 0.02
    return mean, (axes[..., -EIGENPATCHES:] * np.sqrt(kept / (kept + rest))[:, None]).astype(np.float32)


def learn_geometry(curves: Points, step: float) -> Floats:
    """PartModel.expected from curves (prints x k). The weights allow for candidates lying `step` apart."""
    lengths, curvatures = np.abs(np.roll(curves, -1, axis=1) - curves), menger_curvature(curves)
    length = lengths.mean(axis=0)
    length_variance = lengths.var(axis=0) + step**2 / 2
    curvature_variance = curvatures.var(axis=0) + step**2 / length**4
    return np.column_stack([length, 1 / length_variance, curvatures.mean(axis=0), 1 / curvature_variance])


def find_curve(relief: Image, part: PartModel, centre: complex, turn: complex) -> InterestCurve:
    """The best curve, over SCALES, of a part expected round `centre`, turned and scaled by `turn`."""
    return min((curve_at_scale(relief, part, centre, turn, scale) for scale in SCALES), key=lambda curve: curve.cost)


def curve_at_scale(
    relief: Image, part: PartModel, centre: complex, turn: complex, scale: float = 1, reach: int = SEARCH_REACH
) -> InterestCurve:
    """A point's candidates are the best of a square grid that goes `reach` steps, at least 2, from its mean place."""
    turn, curve, search = turn * scale, part.curve, grid(reach).ravel()
    deviations = patches(relief, centre + turn * curve, turn * part.step, reach) - part.patches[:, None]
    errors = np.einsum("kcs,kcs->kc", deviations, deviations) - np.square(deviations @ part.eigenpatches).sum(axis=-1)
    costs = MANIFOLD_WEIGHT * errors.clip(0) + STRAY_WEIGHT * np.abs(search) ** 2
    best = np.argsort(costs, axis=1, kind="stable")[:, :CANDIDATES]
    candidates = curve[:, None] + part.step * search[best]
    chosen, cost = closed_path(to_xy(candidates), np.take_along_axis(costs, best, axis=1), part.expected)
    points = candidates[np.arange(len(curve)), chosen] if np.isfinite(cost) else curve
    return InterestCurve(centre + turn * points, cost / len(curve) + SCALE_WEIGHT * float(np.log(scale)) ** 2)
