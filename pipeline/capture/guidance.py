"""Telling the person who holds the sensor what to change."""

from typing import NamedTuple

from wildprint.pipeline.prints.finding import find_print
from wildprint.pipeline.prints.ground import fit_ground
from wildprint.schemas.rgbd import Capture

NEAREST_MM, FARTHEST_MM = 500, 800  # a Kinect sees nothing nearer, and too little detail from farther
STEEPEST_DEGREES = 20
OFF_CENTRE = 0.12  # of the frame's height
LEAST_MEASURED = 0.7  # of the middle of the frame


class Aim(NamedTuple):
    """A view that is good enough to keep."""

    uv: tuple[float, float]  # the print's centre in the frame
    distance_mm: float


def aim(frame: Capture) -> Aim | str:
    """Where the print is, or else advice."""
    height, width = frame.depth.shape
    middle = frame.depth[height // 4 : 3 * height // 4 : 4, width // 4 : 3 * width // 4 : 4]
    ground = fit_ground(frame) if (middle > 0).mean() >= LEAST_MEASURED else None
    if ground is None:
        return "Too little depth: hold the sensor about 60 cm above the ground, and shade the print from the sun"
    if ground.tilt_degrees > STEEPEST_DEGREES:
        return "Point the sensor straight down"
    if ground.distance_mm < NEAREST_MM:
        return "Raise the sensor to about 60 cm"
    if ground.distance_mm > FARTHEST_MM:
        return "Lower the sensor to about 60 cm"
    spot = find_print(frame, ground)
    if spot is None:
        return "No print in view: hold the sensor over one"
    right, down = spot.uv[0] - width / 2, spot.uv[1] - height / 2
    if max(abs(right), abs(down)) > OFF_CENTRE * height:
        way = ("right" if right > 0 else "left") if abs(right) > abs(down) else ("bottom" if down > 0 else "top")
        return f"Centre the print: move the sensor towards the {way} of its view"
    return Aim(spot.uv, ground.distance_mm)
