"""From a levelled print to the outlines of its toes and pad."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wildprint.native.level import Floats
from wildprint.pipeline.prints.curves import Points, centroid, similarity, to_points, to_xy
from wildprint.pipeline.prints.interest_curves import curve_at_scale, find_curve
from wildprint.pipeline.prints.levelled import MIDDLE, Levelled
from wildprint.pipeline.prints.measuring import measure
from wildprint.pipeline.prints.model import FootModel, PartModel, PrintModel, is_pad
from wildprint.pipeline.prints.pose import Layout, Pose, find_poses
from wildprint.pipeline.prints.quality import MOST_COST, TracedPart, doubts
from wildprint.pipeline.prints.refinement import refine
from wildprint.pipeline.prints.surface import Surface
from wildprint.schemas.records import Box

OFF_CENTRE_MM = 40.0
PLACE_DOUBT = 0.17  # how far a part strays from the mean layout, in radii of the smallest
RIVALS = 5
RIVALS_APART_DEGREES = 25
RIVAL_EVIDENCE = 0.75  # of the best pose's
SIZE_COST = 30.0  # per squared logarithm of a pose's scale


class Outline(NamedTuple):
    """A closed outline, n x 2, clockwise from the part's front."""

    part: str
    pixels: Floats  # in the levelled picture
    uv: Floats  # in the depth frame
    mm: Floats  # on the ground


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    outlines: list[Outline]
    box: Box  # in the depth frame
    measurements: dict[str, float]
    doubt: str | None  # why the outlines cannot be trusted

    @property
    def poor(self) -> bool:
        return self.doubt is not None


def trace(levelled: Levelled, model: PrintModel, side: str | None = None) -> Trace:
    """Trace and measure a print with the model of its foot or, where that is unknown, the one that fits best."""
    surface = Surface.of(levelled)
    feet = [model.feet[side]] if side in model.feet else model.feet.values()
    parts = min(
        (trace_parts(surface, foot) for foot in feet), key=lambda parts: float(np.mean([p.cost for p in parts]))
    )
    outlines = []
    for traced in parts:
        pixels = to_xy(traced.refined.outline) + MIDDLE
        outlines.append(Outline(traced.part.name, pixels, levelled.to_frame(pixels), levelled.to_mm(pixels)))
    frame = levelled.calibration
    corners = (np.concatenate([outline.uv for outline in outlines]) + 0.5) / (frame.width, frame.height)
    low, high = corners.min(axis=0).clip(0, 1), corners.max(axis=0).clip(0, 1)
    measurements = measure({outline.part: to_points(outline.mm) for outline in outlines})
    return Trace(outlines, Box(*low.tolist(), *(high - low).tolist()), measurements, next(doubts(surface, parts), None))


def trace_parts(surface: Surface, foot: FootModel, *, align: bool = True) -> list[TracedPart]:
    """Toes first, then the pad, aligned to them; without `align`, the pad is looked for in its mean place."""
    layout, pose = foot.layout, best_pose(surface, foot)
    places = _places(surface, layout, pose)
    traced = {}
    for index, part in enumerate(foot.parts):
        if not is_pad(part.name):
            traced[index] = _trace_part(surface, part, places[index], pose.turn)
            places[index] = centroid(traced[index].refined.outline)
    pose = Pose(*similarity(layout.centres, places), pose.evidence)
    places = _places(surface, layout, pose)
    for index, part in enumerate(foot.parts):
        if is_pad(part.name):
            place, turn = (places[index], pose.turn) if align else (part.centre - layout.middle(), 1)
            traced[index] = _trace_part(surface, part, place, turn)
    return [traced[index] for index in sorted(traced)]


def best_pose(surface: Surface, foot: FootModel) -> Pose:
    """Turned by one toe, a foot still fills most hollows, so the rivals are judged by their interest curves."""
    layout = foot.layout
    poses = find_poses(surface.hollows, layout, layout.scales(), OFF_CENTRE_MM)
    rivals = [poses[0]]
    for pose in poses:
        apart = all(abs(np.angle(pose.turn / rival.turn, deg=True)) > RIVALS_APART_DEGREES for rival in rivals)
        if apart and len(rivals) < RIVALS and pose.evidence > RIVAL_EVIDENCE * poses[0].evidence:
            rivals.append(pose)
    for _ in range(2):
        rivals = [Pose(*similarity(layout.centres, _places(surface, layout, pose)), pose.evidence) for pose in rivals]

    def cost(pose: Pose) -> float:
        placed = zip(foot.parts, _places(surface, layout, pose), strict=True)
        costs = [curve_at_scale(surface.relief, part, place, pose.turn, reach=2).cost for part, place in placed]
        # Capped, since a twig may hide a toe; and a small foot fits more of the sand's bumps by chance.
        return float(np.minimum(costs, MOST_COST).sum() + SIZE_COST * np.log(abs(pose.turn)) ** 2)

    return min(rivals, key=cost) if len(rivals) > 1 else rivals[0]


def _places(surface: Surface, layout: Layout, pose: Pose) -> Points:
    """The hollow nearest to where the pose puts each part."""
    expected, radii = pose.origin + pose.turn * layout.centres, abs(pose.turn) * layout.radii
    doubt = PLACE_DOUBT * float(radii.min())
    return np.array([surface.hollows.nearest(*part, doubt) for part in zip(expected, radii, strict=True)])


def _trace_part(surface: Surface, part: PartModel, place: complex, turn: complex) -> TracedPart:
    curve = find_curve(surface.relief, part, place, turn)
    return TracedPart(part, curve.points, curve.cost, refine(surface.relief, part, curve.points, turn, surface.noise))
