"""Simulated footprints: a foot from a seed, pressed into sand, and recorded by a tilted Kinect v1.

Points on the ground are complex numbers in millimetres, with the toes towards negative y.
"""

from typing import NamedTuple

import cv2
import numpy as np

from wildprint.native.level import Floats, project
from wildprint.pipeline.prints.curves import Points, rays, to_xy
from wildprint.pipeline.prints.relief import Image, blur, resize, sample
from wildprint.schemas.rgbd import Calibration, Capture

KINECT = Calibration(640, 480, 575.8, 575.8, 319.5, 239.5)
DISPARITY_MM = 350_000.0  # depth times disparity, in the sensor's steps
GROUND_MM = 512  # the sand's side; it is mirrored beyond
OUTLINE_POINTS = 48

Foot = dict[str, Points]  # each part's outline


class SimulatedPrint(NamedTuple):
    capture: Capture
    outlines: dict[str, Floats]  # the true ones, in the depth frame: 8 points round a toe, 16 round the pad


def simulate_foot(seed: int, toes: int = 4, size: float = 1.0, pad: bool = True) -> Foot:
    """One animal's foot, of about `size` times a tiger's."""
    rng = np.random.default_rng([seed, 1])
    outward = rays(OUTLINE_POINTS)
    angles = np.angle(1j * outward)
    foot = {}
    fan, reach = (toes - 1) * rng.normal(0.28, 0.015), rng.normal(74, 2.5)
    for number, bearing in enumerate(np.linspace(-fan, fan, toes) + rng.normal(0, 0.02, toes), 1):
        width, length = rng.normal(12.5, 0.9), rng.normal(18, 1.3)
        oval = width * outward.real * (1 + 0.12 * outward.imag) + 1j * length * outward.imag
        place = -1j * np.exp(1j * bearing) * reach * (rng.normal(1, 0.03) - 0.08 * min(bearing**2, 1))
        foot[f"toe{number}"] = place + oval * np.exp(1j * (0.45 * bearing + rng.normal(0, 0.1)))
    if pad:
        lobes = rng.normal(0.07, 0.025) * np.cos(3 * angles) + rng.normal(0.05, 0.02) * np.cos(
            6 * angles
        ) * outward.imag.clip(0)
        lobes += rng.normal(0, 0.02) * np.sin(2 * angles) + rng.normal(0, 0.015) * np.sin(3 * angles)
        foot["pad"] = (rng.normal(40, 2.2) * outward.real + 1j * rng.normal(32, 1.8) * outward.imag) * (1 + lobes)
    scale = size * rng.uniform(0.85, 1.12)
    return {part: (outline + 25j) * scale for part, outline in foot.items()}


def simulate_print(
    foot: Foot | None, seed: int, *, turn_degrees: float = 20, depth_mm: float | None = None
) -> SimulatedPrint:
    """One step of `foot`, or bare sand for None, pointing up the frame give or take `turn_degrees`."""
    rng = np.random.default_rng([seed, 2])
    turn = np.exp(1j * np.radians(rng.uniform(-turn_degrees, turn_degrees))) * rng.normal(1, 0.015)
    shift = complex(*rng.normal(0, 12, 2))
    outlines = {part: shift + turn * outline for part, outline in _step(foot or {}, rng).items()}
    pressed = _press(outlines, turn, depth_mm or rng.uniform(5, 11), rng)
    land = 1.3 * _noise(rng, GROUND_MM, 45) + rng.uniform(0.2, 0.6) * _noise(rng, GROUND_MM, 5)
    surface = land + pressed - _debris(rng)

    axes = np.asarray(cv2.Rodrigues(np.append(rng.normal(0, 0.12, 2).clip(-0.25, 0.25), 0))[0], float).T
    centre = np.array([0, 0, rng.uniform(500, 680)])
    capture = _record(surface, _tint(surface, pressed, rng), centre, axes, rng)
    marks = {}
    for part, outline in outlines.items():
        points = outline[:: OUTLINE_POINTS // (16 if part == "pad" else 8)]
        marks[part] = project(KINECT, centre + np.column_stack([to_xy(points), sample(surface, points)]) @ axes)[:, :2]
    return SimulatedPrint(capture, marks)


def _step(foot: Foot, rng: np.random.Generator) -> Foot:
    """No two steps are alike: the toes splay, and each part shifts and sinks a little differently."""
    splay = rng.normal(1, 0.015)
    stepped = {}
    for part, outline in foot.items():
        centre = outline.mean()
        moved = complex(splay * centre.real, centre.imag) + complex(*rng.normal(0, 0.6, 2))
        stepped[part] = moved + (outline - centre) * rng.normal(1, 0.012) * np.exp(1j * rng.normal(0, 0.025))
    return stepped


def _press(outlines: Foot, turn: complex, depth_mm: float, rng: np.random.Generator) -> Image:
    """The hollows, shallower towards the heel, with a rim of the sand that they pushed aside."""
    pressed = np.zeros((GROUND_MM, GROUND_MM), np.float32)
    steps = np.arange(GROUND_MM, dtype=np.float32) - (GROUND_MM - 1) / 2
    backwards = steps[:, None] * np.float32(turn.real) - steps * np.float32(turn.imag)
    for outline in outlines.values():
        inside = np.zeros(pressed.shape, np.uint8)
        corners = np.rint((to_xy(outline) + (GROUND_MM - 1) / 2) * 16).astype(np.int32)
        cv2.fillPoly(inside, [corners], 255, cv2.LINE_AA, 4)
        pressed += inside * np.float32(depth_mm * rng.uniform(0.75, 1.15) / 255)
    pressed *= 1 - np.float32(rng.uniform(0.2, 0.6)) * (backwards / 60).clip(0, 1)
    return blur(pressed, rng.uniform(1.5, 2.5)) * np.float32(1.25) - np.float32(0.4) * blur(pressed, 7)


def _noise(rng: np.random.Generator, size: int, grain: float) -> Image:
    """Smooth noise of unit variance, whose bumps are about `grain` pixels in radius."""
    small = blur(rng.standard_normal((max(4, round(size / grain)),) * 2, np.float32), 1.0)
    return blur(resize(small / small.std(), size), grain / 3)


def _debris(rng: np.random.Generator) -> Image:
    heights = np.zeros((GROUND_MM, GROUND_MM), np.float32)
    for _ in range(rng.integers(4, 12)):
        start = rng.integers(0, GROUND_MM, 2)
        end = start + rng.integers(-35, 36, 2) * (rng.random() < 0.4)  # a twig, or else a stone
        cv2.line(heights, start.tolist(), end.tolist(), rng.uniform(2, 6), int(rng.integers(3, 8)))
    return blur(heights, 1.2)


def _tint(surface: Image, pressed: Image, rng: np.random.Generator) -> Image:
    """Brightness under one low lamp; pressed sand is damp and darker."""
    down, right = np.gradient(surface)
    lamp = rng.uniform(0, 2 * np.pi)
    light = 1 + 0.3 * np.tanh(right * np.float32(np.cos(lamp)) + down * np.float32(np.sin(lamp))) - 0.012 * pressed
    return np.asarray(light + 0.03 * rng.standard_normal(surface.shape, np.float32), np.float32)


def _record(surface: Image, light: Image, centre: Floats, axes: Floats, rng: np.random.Generator) -> Capture:
    """What the sensor makes of the ground whose right, bottom and down are `axes`, and whose middle is `centre`."""
    x = ((np.arange(KINECT.width) - KINECT.cx) / KINECT.fx).astype(np.float32)
    y = ((np.arange(KINECT.height) - KINECT.cy) / KINECT.fy).astype(np.float32)[:, None]
    right, bottom, down = (a * x + b * y + c for a, b, c in axes.tolist())
    origin = (axes @ centre).tolist()
    below: Image = np.zeros_like(down)
    for _ in range(3):
        depth = (origin[2] + below) / down
        at = [ray * depth - start + (GROUND_MM - 1) / 2 for ray, start in zip((right, bottom), origin, strict=False)]
        below = np.asarray(cv2.remap(surface, at[0], at[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))
    brightness = cv2.remap(light, at[0], at[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    color = np.asarray(cv2.merge([cv2.convertScaleAbs(brightness, alpha=level) for level in (178, 146, 104)]), np.uint8)

    disparity = DISPARITY_MM * down / (origin[2] + below) + 0.6 * _noise(rng, KINECT.width, 2)[: KINECT.height]
    depth = np.rint(DISPARITY_MM / np.rint(disparity)).astype(np.float32)
    for u, v, radius in rng.integers((0, 0, 1), (KINECT.width, KINECT.height, 4), (25, 3)).tolist():
        cv2.circle(depth, (u, v), radius, 0, cv2.FILLED)
    depth[:, -8:] = 0  # the sensor's blind columns
    return Capture(depth, KINECT, color)
