"""Whether a frame shows a print, where, and which way it points."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.level import Floats, project, render
from wildprint.pipeline.prints.curves import grid
from wildprint.pipeline.prints.ground import Ground
from wildprint.pipeline.prints.pose import SIGMA_STEP, Hollows, Layout, Pose, find_poses
from wildprint.pipeline.prints.relief import Image, blur, fill, flatten, sample, spread
from wildprint.schemas.rgbd import Capture

OVERVIEW_SIZE, OVERVIEW_PIXEL_MM = 208, 3.0
FRAME_UP = np.array([0.0, -1.0, 0.0])
OFF_CENTRE_MM = 80.0
# Over five parts these make 2.4: bare sand seldom reaches 2.3, and a print that people can see seldom falls under 3.
LEAST_EVIDENCE, CHANCE_EVIDENCE = 1.6, 1.8
LEAST_SEEN = 0.8  # of the ground round a print
STEEPEST_LAND_MM = 12.0  # the standard deviation of that ground

# Four toes in an arc before a pad, the size of a tiger's, and the sizes at which it is looked for.
PAW = Layout(np.array([-48 + 2j, -18 - 25j, 18 - 25j, 48 + 2j, 46j]), np.array([14.5, 14.5, 14.5, 14.5, 36.0]))
PAW_SCALES = SIGMA_STEP ** np.arange(-3, 2)


@dataclass(frozen=True, slots=True, eq=False)
class Spot:
    """A print's place, in the depth camera's coordinates."""

    centre: Floats
    up: Floats  # from heel to toes
    uv: tuple[float, float]  # the centre's pixel in the frame
    evidence: float


def find_print(capture: Capture, ground: Ground, layouts: tuple[Layout, ...] = ()) -> Spot | None:
    """The clearest print near the middle of the frame: a paw, or one of the feet whose `layouts` are given."""
    view = ground.view(ground.aimed_at(), FRAME_UP, ground.distance_mm, OVERVIEW_PIXEL_MM, OVERVIEW_SIZE)
    filled, seen = fill(render(capture, view, rounds=1, color=False)[0], OVERVIEW_PIXEL_MM)
    relief = flatten(filled, seen, OVERVIEW_PIXEL_MM)
    hollows = Hollows(relief, seen, OVERVIEW_PIXEL_MM)
    searches = [(layout, layout.scales()) for layout in layouts] or [(PAW, PAW_SCALES)]
    poses = [(find_poses(hollows, layout, scales, OFF_CENTRE_MM)[0], layout) for layout, scales in searches]
    pose, layout = max(poses, key=lambda found: found[0].evidence)
    least_evidence = LEAST_EVIDENCE + CHANCE_EVIDENCE / np.sqrt(len(layout.radii))
    if pose.evidence < least_evidence or not _on_ground(filled, seen, pose, layout) or _one_hole(relief, pose, layout):
        return None
    middle, up = pose.origin + pose.turn * layout.middle(), -1j * pose.turn
    centre = view.centre + np.array([middle.real, middle.imag]) @ view.axes[:2]
    u, v, _ = project(capture.calibration, centre[None])[0].tolist()
    return Spot(centre, np.array([up.real, up.imag]) @ view.axes[:2], (u, v), pose.evidence)


def _on_ground(filled: Image, seen: NDArray[np.bool_], pose: Pose, layout: Layout) -> bool:
    surroundings = (pose.origin + pose.turn * layout.reach() * grid(6) / 6) / OVERVIEW_PIXEL_MM
    land = sample(filled, surroundings)
    cover = float(sample(seen.astype(np.float32), surroundings).mean())
    return cover >= LEAST_SEEN and spread(land - np.median(land)) <= STEEPEST_LAND_MM


def _one_hole(relief: Image, pose: Pose, layout: Layout) -> bool:
    """The wall of a deep hole can stand in for toes, but it is one hollow at any depth."""
    around = blur(sample(relief, (pose.origin + pose.turn * layout.reach() * grid(24) / 16) / OVERVIEW_PIXEL_MM), 1)
    regions = [
        cv2.connectedComponents((around > share * around.max()).astype(np.uint8))[0] - 1 for share in (0.3, 0.55)
    ]
    return bool(max(regions) < 2)
