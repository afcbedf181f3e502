"""Learning the outline model from marked prints."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wildprint.native.level import Floats, back_project
from wildprint.pipeline.prints.curves import (
    Points,
    area,
    centroid,
    cross,
    radii_along,
    rays,
    share_inside,
    similarity,
    spline,
    to_points,
)
from wildprint.pipeline.prints.finding import FRAME_UP
from wildprint.pipeline.prints.ground import fit_ground
from wildprint.pipeline.prints.interest_curves import learn_geometry, learn_manifold, patches
from wildprint.pipeline.prints.levelled import MIDDLE, Levelled
from wildprint.pipeline.prints.measuring import heading
from wildprint.pipeline.prints.model import PAD_POINTS, RAYS, TOE_POINTS, FootModel, PartModel, is_pad
from wildprint.pipeline.prints.refinement import ANALYSIS, BASIS, learn_stiffness, refine
from wildprint.pipeline.prints.surface import Surface
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.rgbd import Capture

STEP_PER_RADIUS = 0.15  # a patch's samples are this share of the smallest part's radius apart
LEAST_AREA_MM2 = 20.0
LEAST_ONWARDS = 0.8  # of an outline, that goes one way round its centre


class Example(NamedTuple):
    """A marked print, levelled by its marks."""

    surface: Surface
    outlines: dict[str, Points]  # dense, in pixels from the middle of the picture


def example(capture: Capture, marks: Mapping[str, Floats]) -> Example:
    """`marks` holds each part's points (n x 2) in the depth frame."""
    ground = fit_ground(capture)
    if ground is None:
        raise UnusableFile("it shows no ground")
    middle = np.concatenate(list(marks.values())).mean(axis=0)
    ray = back_project(capture.calibration, np.array([[*middle, 1.0]]))[0]
    levelled = Levelled.of(capture, ground, ray * ground.distance_mm / (ground.normal @ ray), FRAME_UP)
    outlines = {part: spline(to_points(levelled.from_frame(uv) - MIDDLE)) for part, uv in marks.items()}
    if not all(np.abs([outline.real, outline.imag]).max() <= MIDDLE for outline in outlines.values()):
        raise UnusableFile("its marks do not fit in 30 cm of ground")
    for part, outline in outlines.items():
        spokes = outline - centroid(outline)
        onwards = np.mean(cross(spokes, np.roll(spokes, -1)) > 0)
        if area(outline) < LEAST_AREA_MM2 or max(onwards, 1 - onwards) < LEAST_ONWARDS:
            raise UnusableFile(f"the marks of {part} do not go round a hollow; number them in order along its edge")
        for other in outlines.keys() - {part}:
            if share_inside(np.array([centroid(outlines[other])]), outline):
                raise UnusableFile(f"{other} is marked inside {part}")
    return Example(Surface.of(levelled), outlines)


def learn_foot(examples: Sequence[Example]) -> FootModel:
    """The model of one foot, from prints that all have the same parts marked."""
    names = list(examples[0].outlines)
    centres = np.array([[centroid(example.outlines[name]) for name in names] for example in examples])
    layout, turns = _mean_layout(names, centres)
    directions = turns[:, None] / np.abs(turns)[:, None] * rays(RAYS)
    radii = (
        np.array(
            [
                [radii_along(example.outlines[name] - centre, outward) for name, centre in zip(names, own, strict=True)]
                for example, own, outward in zip(examples, centres, directions, strict=True)
            ]
        )
        / np.abs(turns)[:, None, None]
    )
    step = STEP_PER_RADIUS * float(radii.mean(axis=(0, 2)).min())
    parts = (
        _learn_part(name, layout[index], step, examples, centres[:, index], turns, radii[:, index])
        for index, name in enumerate(names)
    )
    return FootModel(tuple(parts), len(examples))


def misplacement(marked: Example, foot: FootModel) -> float:
    """How far a print's parts lie from the mean layout, at most, in radii of the smallest."""
    layout, centres = foot.layout, np.array([centroid(marked.outlines[part.name]) for part in foot.parts])
    origin, turn = similarity(layout.centres, centres)
    return float(np.abs(origin + turn * layout.centres - centres).max() / (abs(turn) * layout.radii.min()))


def _mean_layout(names: list[str], centres: Points) -> tuple[Points, Points]:
    """Procrustes' mean of the parts' centres (prints x parts), upright and of mean size, and each print's turn."""
    layout = centres[0] - centres[0].mean()
    for _ in range(3):
        turns = np.array([similarity(layout, own)[1] for own in centres])
        layout = ((centres - centres.mean(axis=1, keepdims=True)) / turns[:, None]).mean(axis=0)
    # A foot without a pad points where the marked prints mostly do.
    forward = heading(dict(zip(names, layout, strict=True))) or -1j / np.exp(1j * np.angle(turns.sum()))
    upright = -1j / forward * np.abs(turns).mean()
    return layout * upright, turns / upright


def _learn_part(
    name: str, centre: complex, step: float, examples: Sequence[Example], centres: Points, turns: Points, radii: Floats
) -> PartModel:
    outlines = radii * rays(RAYS)
    curves = outlines[:, :: RAYS // (PAD_POINTS if is_pad(name) else TOE_POINTS)]
    posed = list(zip(examples, centres, turns, strict=True))
    seen = [
        patches(e.surface.relief, at + turn * curve, turn * step)
        for (e, at, turn), curve in zip(posed, curves, strict=True)
    ]
    part = PartModel(
        name,
        complex(centre),
        radii.mean(axis=0),
        step,
        *learn_manifold(np.concatenate(seen, axis=1)),
        learn_geometry(curves, step),
        learn_stiffness(radii),
        np.zeros(RAYS),
    )
    # People mark a wall at its lip or its foot as they please; the refinement finds its steepest place.
    for _ in range(2):
        misses = []
        for (e, at, turn), outline in zip(posed, outlines, strict=True):
            found = refine(e.surface.relief, part, at + turn * outline, turn, e.surface.noise).outline
            misses.append(np.abs(turn * outline) - radii_along((found - at) / turn * abs(turn), rays(RAYS)))
        part = replace(part, offsets=part.offsets + BASIS[:, :5] @ (ANALYSIS[:5] @ np.median(misses, axis=0)))
    return part
