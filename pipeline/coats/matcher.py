"""Local pattern matching, the default matcher of coats. docs/methods/coats.md describes the method."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.pipeline.coats.canvas import Canvas, animal_bounds, draw_canvas
from wildprint.pipeline.coats.catalog import Catalog
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.features import extract, features_version
from wildprint.pipeline.coats.index import CoatIndex
from wildprint.pipeline.coats.recipes import recipe_for
from wildprint.schemas.records import Profile, View

__all__ = ["CoatIndex", "CoatMatcher", "Correspondences"]

FULL_STRENGTH = 0.2  # of an aligned point: few reach more, even between two frames of a burst
LEAST_SHOWN = 0.1  # of full strength


class Correspondences(NamedTuple):
    query: NDArray[np.float32]  # n x (x, y), from 0 to 1 across the picture
    reference: NDArray[np.float32]
    strength: NDArray[np.float32]  # from 0 to 1, strongest first


class CoatMatcher:
    def __init__(self, profile: Profile, view: View) -> None:
        self._profile, self._view, self._recipe = profile, view, recipe_for(profile, view)
        self.version = f"coats-{profile}-{view}-{features_version(self._recipe)}"
        self.crop_side = self._recipe.crop_side  # the long side, in pixels, of the pictures it wants

    def describe(self, coat: Coat) -> bytes:
        """A reference's features, to be stored."""
        return extract(coat, self._recipe).to_bytes()

    def index(self, references: pa.Table) -> CoatIndex:
        return CoatIndex(references, self._profile, self._view)

    def correspondences(self, query: Coat, reference: Coat) -> Correspondences:
        """The points at which two coats match once they are aligned."""
        canvas, features, only = (
            draw_canvas(query, self._recipe),
            extract(reference, self._recipe),
            np.zeros(1, np.intp),
        )
        findings = Catalog([features], only, self._recipe).search(canvas, np.ones(1, np.float32))
        _, landings, strengths, _ = findings.alignments[0]
        strengths = (strengths / FULL_STRENGTH).clip(max=1)
        shown = np.argsort(-strengths, kind="stable")[: int((strengths >= LEAST_SHOWN).sum())]
        return Correspondences(
            _in_picture(findings.points[shown], canvas, query),
            _in_picture(landings[shown], features.canvas(), reference),
            strengths[shown],
        )


def _in_picture(points: NDArray[np.float32], canvas: Canvas, coat: Coat) -> NDArray[np.float32]:
    first, last = animal_bounds(coat)
    return np.asarray(first + (last - first) * ((points + 0.5) / canvas.grey.shape[::-1]).clip(0, 1), np.float32)
