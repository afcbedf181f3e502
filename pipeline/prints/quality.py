"""Whether traced outlines can be trusted. A trace is poor where any part is past one of these limits."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from wildprint.pipeline.prints.curves import Points, share_inside, to_xy
from wildprint.pipeline.prints.levelled import MIDDLE
from wildprint.pipeline.prints.model import PartModel
from wildprint.pipeline.prints.refinement import WALL_MM, Refined
from wildprint.pipeline.prints.relief import sample
from wildprint.pipeline.prints.surface import Surface

LEAST_SEEN = 0.75  # of its lip
LEAST_WALL = 1.5  # mean slope, in standard deviations of the sand's
LEAST_WALL_SHARE = 0.3  # of the median part's slope
MOST_COST = 9.0  # of its interest curve, per point
MOST_STRAIN = 4.0
MOST_OVERLAP = 0.15  # of its outline inside another part


class TracedPart(NamedTuple):
    part: PartModel
    curve: Points  # the interest curve, before refinement
    cost: float
    refined: Refined


def doubts(surface: Surface, parts: Sequence[TracedPart]) -> Iterator[str]:
    """What is wrong, in words for a reviewer; causes come before their likely effects."""
    for part, _, _, refined in parts:
        lip = refined.outline + WALL_MM * np.sign(refined.outline - refined.outline.mean())
        if sample(surface.seen, lip).mean() < LEAST_SEEN or np.abs(to_xy(lip)).max() > MIDDLE:
            yield f"{part.name} is partly unmeasured"
    usual_slope = float(np.median([traced.refined.slopes.mean() for traced in parts]))
    for part, _, _, refined in parts:
        if refined.slopes.mean() < max(LEAST_WALL * surface.noise, LEAST_WALL_SHARE * usual_slope):
            yield f"{part.name} is too faint"
    for part, _, cost, refined in parts:
        if not (cost <= MOST_COST and refined.strain <= MOST_STRAIN):
            yield f"{part.name} is unlike the marked ones"
    for first, second in permutations(parts, 2):
        if share_inside(first.refined.outline, second.refined.outline) > MOST_OVERLAP:
            yield f"{first.part.name} and {second.part.name} overlap"
