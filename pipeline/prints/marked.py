"""From a user's marked outlines to a model, with a plain error for each way in which the marks can be wrong."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wildprint.connectors.outlines import MarkedPrint, read_outlines
from wildprint.connectors.rgbd import read_capture
from wildprint.connectors.sources import read_bytes
from wildprint.pipeline.prints.model import PrintModel, is_pad
from wildprint.pipeline.prints.training import Example, example, learn_foot, misplacement
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.rgbd import Capture

FEWEST_PRINTS, MOST_PRINTS = 3, 500  # of a foot
MOST_MISPLACED = 2.0  # in radii of the smallest part


class Loaded(NamedTuple):
    """A marked print with its capture. Its marks lie in the depth frame, toes first."""

    marked: MarkedPrint
    capture: Capture
    example: Example


def train_print_model(path: str | Path) -> PrintModel:
    """Learn each foot that is marked in a CSV, a LabelMe file or a folder of those."""
    feet = {}
    for side, prints in marked_feet(path).items():
        examples = [load(marked).example for marked in prints]
        feet[side] = learn_foot(examples)
        misplaced = [misplacement(one, feet[side]) for one in examples]
        if max(misplaced) > MOST_MISPLACED:
            raise WildprintError(
                f"{path}: the parts of {prints[int(np.argmax(misplaced))].path} lie unlike those of the other prints; "
                "number the toes in the same order on each"
            )
    return PrintModel(feet)


def marked_feet(path: str | Path) -> dict[str | None, list[MarkedPrint]]:
    """The marked prints by foot, checked to be enough and alike."""
    feet: dict[str | None, list[MarkedPrint]] = {}
    for marked in sorted(read_outlines(path), key=lambda marked: (marked.side or "", marked.path)):
        feet.setdefault(marked.side, []).append(marked)
    for side, prints in feet.items():
        if not FEWEST_PRINTS <= len(prints) <= MOST_PRINTS:
            raise WildprintError(
                f"{path} marks {len(prints)} prints of {side or 'a foot'}; mark {FEWEST_PRINTS} to {MOST_PRINTS}"
            )
        [(usual, _)] = Counter(frozenset(marked.marks) for marked in prints).most_common(1)
        for marked in prints:
            if odd := usual.symmetric_difference(marked.marks):
                raise WildprintError(
                    f"{path}: {marked.path} differs from the other prints in {', '.join(sorted(odd))}; "
                    "mark the same parts on each, or tell the feet apart in a 'side' column"
                )
    return feet


def load(marked: MarkedPrint) -> Loaded:
    try:
        capture = read_capture(marked.path, read_bytes(marked.path))
        size = capture.depth.shape[::-1]
        if marked.marked_size not in (None, size):
            raise UnusableFile(f"it is {size[0]} x {size[1]}, unlike the picture that was marked; mark one of its size")
        marks = {part: marked.marks[part] for part in sorted(marked.marks, key=_toes_first)}
        if not all(((points >= -0.5) & (points <= np.array(size))).all() for points in marks.values()):
            raise UnusableFile("some marks lie outside it; u and v are pixels of the depth file")
        return Loaded(marked._replace(marks=marks), capture, example(capture, marks))
    except OSError as problem:
        raise WildprintError(f"cannot read {marked.path}: {problem.strerror}") from None
    except UnusableFile as problem:
        raise WildprintError(f"cannot learn from {marked.path}: {problem}") from None


def _toes_first(part: str) -> tuple[bool, str]:
    return is_pad(part), re.sub(r"\d+", lambda number: number[0].zfill(3), part)
