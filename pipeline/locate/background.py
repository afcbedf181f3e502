"""What has come into a fixed camera's view, judged against thumbnails of its other frames.

Any of those may show another scene, other light or the animal itself, so the frame is compared with each on its own
and the comparisons vote.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.locate.boxes import Detection, Floats
from wildprint.schemas.records import Box

ROWS, COLUMNS = 36, 48
THUMBNAIL_SHAPE = (ROWS, COLUMNS, 3)
CELL = 4  # pixels a side, over which roughness is measured
BRIGHTNESS_AND_REDNESS = np.array([[0.3, 0.59, 0.11, 0], [1, -1, 0, 128]], np.float32)
STRIP_ROWS = 3  # the most that an info strip covers, at the top or bottom
NEIGHBOURS = np.ones((3, 3), np.uint8)

LEAST_LIKENESS = 0.45
ENOUGH_WITNESSES = 3
LEAST_CHANGE = np.array([12, 7, 16], np.float32)[:, None, None]  # in each channel, however still the scene
NOISE_MULTIPLE = 6.0  # of the median difference
SWAY = 0.3  # of the contrast round a cell: wind moves what is there, by less than a cell
MARKED = 1.8  # times the tolerance, which some of a region must reach
BOLDNESS = 0.3
LEAST_CELLS = 6

SHADING_NOISE = 0.15
_DOWN, _ACROSS = (np.cos(np.outer(range(4), np.linspace(0, np.pi, cells))) for cells in (ROWS, COLUMNS))
WAVES = np.einsum("ay,bx->abyx", _DOWN, _ACROSS).reshape(16, -1).astype(np.float32)
WAVE_PRODUCTS = np.einsum("an,bn->nab", WAVES, WAVES).reshape(ROWS * COLUMNS, -1)
RIDGE = 10 * np.eye(len(WAVES), dtype=np.float32)


class Change(NamedTuple):
    arrivals: list[Detection]  # surest first
    witnesses: int  # how many of the backgrounds show the same scene

    @property
    def settled(self) -> bool:
        return self.witnesses >= ENOUGH_WITNESSES


def thumbnail(frame: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Brightness, redness and roughness of each cell of an RGB frame. Roughness shows a coat that matches the grass."""
    fine = cv2.resize(frame, (COLUMNS * CELL * 2, ROWS * CELL * 2), interpolation=cv2.INTER_LINEAR)
    fine = cv2.resize(fine, (COLUMNS * CELL, ROWS * CELL), interpolation=cv2.INTER_AREA)
    grey = cv2.cvtColor(fine, cv2.COLOR_RGB2GRAY)
    roughness = cv2.convertScaleAbs(cv2.absdiff(grey, cv2.blur(grey, (3, 3))), alpha=4)
    colour, roughness = (cv2.resize(part, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA) for part in (fine, roughness))
    return np.dstack([cv2.transform(colour, BRIGHTNESS_AND_REDNESS), roughness]).astype(np.uint8)


def change(frame: NDArray[np.uint8], backgrounds: Sequence[NDArray[np.uint8]]) -> Change:
    """Compares a frame's thumbnail with others. Copies of the frame itself say nothing, and are passed over."""
    others = [other for other in backgrounds if not np.array_equal(other, frame)]
    if not others:
        return Change([], 0)
    planes = np.stack([frame, *others]).transpose(0, 3, 1, 2).astype(np.float32, order="C")
    now, before = planes[0], planes[1:]
    before = before[_likeness(planes[:, 0]) >= LEAST_LIKENESS]
    if not len(before):
        return Change([], 0)
    before = _relit(before, now)
    difference = np.abs(now - before)
    edges_now, edges_before = _edges(now), _edges(before)
    tolerance = np.maximum(NOISE_MULTIPLE * _typical(difference), LEAST_CHANGE)
    tolerance = tolerance + SWAY * np.minimum(edges_now, edges_before)
    surprise = np.sqrt(np.square(difference / tolerance).sum(axis=1))
    bold = np.maximum(edges_now - 2 * _typical(edges_now), 0)  # an animal that only shifts is outlined in both
    edge_gain = ((edges_now + BOLDNESS * bold - edges_before) / LEAST_CHANGE).sum(axis=1)
    votes = np.sum([_arrived(*comparison) for comparison in zip(surprise, edge_gain, strict=True)], axis=0)
    return Change(_agreed(votes, len(before)), len(before))


def _typical(values: Floats) -> Floats:
    """The median over the last two axes, from a sample clear of the info strips."""
    sample = values[..., STRIP_ROWS:-STRIP_ROWS:2, ::3]
    ordered = np.sort(sample.reshape(*values.shape[:-2], -1))
    return ordered[..., ordered.shape[-1] // 2, None, None]


def _likeness(brightness: Floats) -> Floats:
    """For each picture after the first: near 1 where its slopes run as the first's do, near 0 for another scene."""
    inner = brightness[:, STRIP_ROWS:-STRIP_ROWS]
    slopes = np.concatenate([np.diff(inner, axis=axis).reshape(len(inner), -1) for axis in (1, 2)], axis=1)
    slopes = np.clip(slopes, -3, 3)  # so that an animal's outline counts for no more than a stone's
    slopes /= np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-6
    return np.asarray(slopes[1:] @ slopes[0])


def _relit(before: Floats, now: Floats) -> Floats:
    """The backgrounds with the frame's exposure and colour balance."""
    level_before, level_now = _typical(before), _typical(now)
    before, now = before - level_before, now - level_now
    weight = np.ones_like(before[:, :1])
    for _ in range(2):  # the second fit leaves out what the first shows to have changed
        weighted = weight * before
        gain = (np.einsum("nchw,chw->nc", weighted, now) + 500) / (np.einsum("nchw,nchw->nc", weighted, before) + 500)
        relit = before * np.clip(gain, 0.4, 2.5)[..., None, None]
        relit += _typical(now - relit)
        misfit = np.abs(now[0] - relit[:, :1])
        weight = (misfit <= 3 * _typical(misfit) + 1).astype(np.float32)
    relit += level_now
    relit[:, 0] *= _shading((now[0] + level_now[0] + 10) / (relit[:, 0].clip(0) + 10))
    return np.asarray(relit)


def _shading(ratios: Floats) -> Floats:
    """The smooth part of each ratio of brightness: cloud and a low sun, but not an animal."""
    excess = ratios.reshape(len(ratios), -1) - 1
    smooth = np.zeros_like(excess)
    for _ in range(3):
        weight = 1 / np.square(1 + np.square((excess - smooth) / SHADING_NOISE))
        normal = (weight @ WAVE_PRODUCTS).reshape(-1, *RIDGE.shape) + RIDGE
        smooth = np.linalg.solve(normal, ((weight * excess) @ WAVES.T)[..., None])[..., 0] @ WAVES
    return 1 + smooth.reshape(ratios.shape)


def _edges(planes: Floats) -> Floats:
    """The range of values round each cell."""
    ranges = cv2.morphologyEx(planes.reshape(-1, COLUMNS), cv2.MORPH_GRADIENT, NEIGHBOURS)
    return np.asarray(ranges, np.float32).reshape(planes.shape)


def _arrived(surprise: Floats, edge_gain: Floats) -> NDArray[np.bool_]:
    """The changed regions that the frame outlines. One that the background outlines is where an animal has left."""
    changed = cv2.morphologyEx((surprise > 1).astype(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS)
    count, regions = cv2.connectedComponents(changed)
    rim = changed > cv2.erode(changed, NEIGHBOURS)
    outlined = np.bincount(regions[rim], edge_gain[rim], count) > 0
    marked = np.bincount(regions[surprise > MARKED], minlength=count) >= 2
    return np.asarray((outlined & marked)[np.asarray(regions, np.intp)] & (changed > 0))


def _agreed(votes: NDArray[np.intp], witnesses: int) -> list[Detection]:
    quorum = 1 if witnesses < 4 else 2
    count, regions, stats, _ = cv2.connectedComponentsWithStats((votes >= quorum).astype(np.uint8))
    arrivals = []
    for region in np.flatnonzero(stats[1:count, cv2.CC_STAT_AREA] >= LEAST_CELLS) + 1:
        own = np.where(regions == region, votes, 0)
        core = own > own.max() / 2  # drops the places that an animal held in a few backgrounds
        x, y, w, h = cv2.boundingRect(core.astype(np.uint8))
        if core[STRIP_ROWS:-STRIP_ROWS].sum() >= LEAST_CELLS and min(w, h) > 1:
            cells = int(core.sum())
            confidence = float(own[core].mean()) / witnesses * cells / (cells + LEAST_CELLS)
            arrivals.append(Detection(Box(x / COLUMNS, y / ROWS, w / COLUMNS, h / ROWS), confidence))
    return sorted(arrivals, key=lambda arrival: -arrival.confidence)
