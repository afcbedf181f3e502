"""From a depth frame to its print, seen from above."""

from wildprint.pipeline.prints.finding import find_print
from wildprint.pipeline.prints.ground import fit_ground
from wildprint.pipeline.prints.levelled import Levelled
from wildprint.pipeline.prints.model import PrintModel
from wildprint.schemas.rgbd import Capture


def level(capture: Capture, model: PrintModel | None = None) -> Levelled | None:
    """The frame's print, centred and upright, or None where it shows none.

    With a model it looks for the model's feet; without one, for a paw of four or five toes.
    """
    ground = fit_ground(capture)
    if ground is None:
        return None
    spot = find_print(capture, ground, tuple(foot.layout for foot in model.feet.values()) if model else ())
    return Levelled.of(capture, ground, spot.centre, spot.up) if spot else None
