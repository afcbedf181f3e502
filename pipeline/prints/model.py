"""What is learned from marked outlines."""

import hashlib
import io
import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from wildprint.native.level import Floats
from wildprint.pipeline.prints.curves import Points, rays
from wildprint.pipeline.prints.pose import Layout
from wildprint.schemas.errors import WildprintError

FORMAT = 1
RAYS = 48  # along which a part's outline is held
HARMONICS = 7
TOE_POINTS, PAD_POINTS = 8, 16  # of an interest curve


def is_pad(part: str) -> bool:
    return part.startswith("pad")


@dataclass(frozen=True, slots=True, eq=False)
class PartModel:
    """A toe or a pad of an upright foot of mean size, in millimetres. Its interest curve has k points."""

    name: str
    centre: complex
    radii: Floats  # RAYS, from the centre to the mean outline
    step: float  # between a patch's samples
    patches: Floats  # k x samples: each point's mean patch
    eigenpatches: Floats  # k x samples x 4, each shortened by how little it is to be forgiven
    expected: Floats  # k x 4: mean arc length and its weight, mean curvature and its weight
    stiffness: Floats  # the inverse covariance of the outline's Fourier coefficients
    offsets: Floats  # RAYS, from the steepest place on the wall out to where people mark it

    @property
    def curve(self) -> Points:
        """The mean interest curve, from the part's centre."""
        return np.asarray((self.radii * rays(RAYS))[:: RAYS // len(self.patches)])


@dataclass(frozen=True, slots=True, eq=False)
class FootModel:
    parts: tuple[PartModel, ...]
    prints: int  # that it was learned from

    @property
    def layout(self) -> Layout:
        return Layout(
            np.array([part.centre for part in self.parts]), np.array([part.radii.mean() for part in self.parts])
        )


@dataclass(frozen=True, eq=False)
class PrintModel:
    """A project's outline models: one for each foot that its marked outlines name, or one for None."""

    feet: dict[str | None, FootModel]

    @property
    def prints(self) -> int:
        return sum(foot.prints for foot in self.feet.values())

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    def to_bytes(self) -> bytes:
        """A JSON table of contents, then each part's fields, all as NumPy arrays one after another."""
        contents = [[side, foot.prints, len(foot.parts)] for side, foot in self.feet.items()]
        stream = io.BytesIO()
        np.save(stream, json.dumps({"format": FORMAT, "feet": contents}))
        for part in (part for foot in self.feet.values() for part in foot.parts):
            for field in fields(part):
                np.save(stream, np.asarray(getattr(part, field.name), order="C"))
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        stream = io.BytesIO(data)

        def value() -> Any:
            array = np.load(stream)
            return array if array.ndim else array.item()

        def part() -> PartModel:
            return PartModel(*(value() for _ in fields(PartModel)))

        contents = json.loads(value())
        if contents["format"] != FORMAT:
            raise WildprintError("the footprint model is from another version of wildprint: run train-prints again")
        return cls(
            {side: FootModel(tuple(part() for _ in range(parts)), prints) for side, prints, parts in contents["feet"]}
        )
