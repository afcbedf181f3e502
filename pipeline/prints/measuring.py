"""Lengths, angles and areas of a print, from its outlines on the ground."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from wildprint.pipeline.prints.curves import Points, area, centroid, radii_along, rays
from wildprint.pipeline.prints.model import is_pad

_RAYS = rays(48)


def heading(centres: Mapping[str, complex]) -> complex | None:
    """The direction from the pad to the toes, for a foot that has both."""
    pads, toes = ([centre for part, centre in centres.items() if is_pad(part) == pad] for pad in (True, False))
    forward = sum(toes) / len(toes) - sum(pads) / len(pads) if pads and toes else 0
    return forward / abs(forward) if forward else None


def measure(outlines: Mapping[str, Points]) -> dict[str, float]:
    """Measurements that do not depend on where the print lies or points. Each name ends in its unit.

    Lengths run along the foot and widths across it, except a toe's, which follow its own axis. Angles are clockwise.
    A foot without a pad has no heading but that of the outlines, which are taken to be upright.
    """
    centres = {part: centroid(outline) for part, outline in outlines.items()}
    upright = -1j / (heading(centres) or -1j)
    whole = np.concatenate(list(outlines.values())) * upright
    found = {"print_length_mm": np.ptp(whole.imag), "print_width_mm": np.ptp(whole.real)}
    for part, outline in outlines.items():
        shape = (outline - centres[part]) * upright
        found[f"{part}_area_mm2"] = area(shape)
        found |= _pad(part, shape) if is_pad(part) else _toe(part, shape)
    for first, second in combinations(centres, 2):
        found[f"{first}_to_{second}_mm"] = abs(centres[first] - centres[second])
    if pads := [centre for part, centre in centres.items() if is_pad(part)]:
        for part, centre in centres.items():
            if not is_pad(part):
                found[f"{part}_bearing_deg"] = np.angle((centre - pads[0]) * upright * 1j, deg=True)
    return {name: float(value) for name, value in found.items()}


def _toe(part: str, shape: Points) -> dict[str, float]:
    """The ellipse that the outline is nearest to."""
    radii = radii_along(shape, _RAYS)
    stretch = complex(2 * np.mean(radii * (1j * _RAYS) ** 2))
    return {
        f"{part}_length_mm": 2 * (radii.mean() + abs(stretch)),
        f"{part}_width_mm": 2 * (radii.mean() - abs(stretch)),
        f"{part}_angle_deg": np.angle(stretch, deg=True) / 2,
    }


def _pad(part: str, shape: Points) -> dict[str, float]:
    """Its extent, and its radius towards each hour of a clock, which shows its lobes."""
    radii = radii_along(shape, rays(12))
    found = {f"{part}_length_mm": float(np.ptp(shape.imag)), f"{part}_width_mm": float(np.ptp(shape.real))}
    return found | {f"{part}_radius_{hour or 12}_oclock_mm": radius for hour, radius in enumerate(radii)}
