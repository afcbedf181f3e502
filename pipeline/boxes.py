"""Arithmetic on boxes that run from 0 to 1."""

from wildprint.schemas.records import Box


def intersection(first: Box, second: Box) -> Box | None:
    left, top = max(first.x, second.x), max(first.y, second.y)
    right, bottom = min(first.x + first.w, second.x + second.w), min(first.y + first.h, second.y + second.h)
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None


def overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    shared = intersection(first, second)
    return shared.w * shared.h / (first.w * first.h + second.w * second.h - shared.w * shared.h) if shared else 0.0


def within(box: Box, outer: Box) -> Box | None:
    """The part of `box` that lies in `outer`, as fractions of `outer`."""
    part = intersection(box, outer)
    return part and Box((part.x - outer.x) / outer.w, (part.y - outer.y) / outer.h, part.w / outer.w, part.h / outer.h)
