"""How finely, and from how many directions, each profile looks at a coat."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from wildprint.native.agreement import Neighbourhood
from wildprint.schemas.records import Profile, View


class Pose(NamedTuple):
    """A way to redraw the query so that it may look like a reference taken from elsewhere."""

    scale: float = 1.0
    stretch: float = 1.0  # across, against down
    turn: float = 0.0  # degrees


@dataclass(frozen=True)
class Effort:
    """Of one search of the catalog."""

    shortlisted: int  # references that each stage keeps
    verified: int
    aligned: int
    refined: int  # by the rounds of alignment after the first
    radii: tuple[int, ...]  # in fine cells: how far each round of alignment looks
    further_poses: tuple[Pose, ...] = ()  # tried on the references that are verified
    further_probes: int = 0

    def for_catalog(self, references: int) -> "Effort":
        """Among thousands of references, more get through the cheap stages by chance, so those must keep more."""
        return replace(
            self, shortlisted=max(self.shortlisted, references // 100), verified=max(self.verified, references // 800)
        )


@dataclass(frozen=True)
class Recipe:
    crop_side: int
    size: int  # pixels in one body unit: the square root of the animal's area
    cell: int  # pixels, for stored descriptors
    fine_cell: int  # pixels, for comparing aligned coats
    stride: int  # fine cells from one compared point to the next
    torso: float  # how much more the thick of the body counts than its limbs and outline, from 0 to 1
    stored: int  # descriptors of a reference, at most
    poses: tuple[Pose, ...]  # tried on every shortlisted reference
    probes: int  # descriptors of a query, over those poses
    neighbourhood: Neighbourhood  # in body units
    gain: float  # of the alignment score: strangers score about alike in every recipe, so one set of thresholds serves
    efforts: tuple[Effort, ...]  # each is made only if the one before found no clear match


_UPRIGHT = (Pose(),)
_OBLIQUE = (
    Pose(0.65), Pose(0.8), Pose(1.25), Pose(1.55), Pose(turn=16), Pose(turn=-16), Pose(turn=35), Pose(turn=-35),
    Pose(1.12, 0.68), Pose(0.9, 1.45), Pose(1.2, 0.48), Pose(0.85, 2.0),
    Pose(1.1, 0.7, 20), Pose(1.1, 0.7, -20), Pose(0.9, 1.4, 20), Pose(0.9, 1.4, -20),
)  # fmt: skip


def _turns(count: int) -> tuple[Pose, ...]:
    return tuple(Pose(turn=360 * step / count) for step in range(count))


_GLANCE = Effort(shortlisted=16, verified=8, aligned=4, refined=1, radii=(3, 2))
_STUDY = Effort(shortlisted=64, verified=32, aligned=10, refined=3, radii=(3, 2, 2))
_ACCURATE = Recipe(
    crop_side=512, size=180, cell=5, fine_cell=3, stride=2, torso=0.6, stored=1152,
    poses=_UPRIGHT, probes=384, neighbourhood=Neighbourhood(0.04, 0.25, 0.05, 0.35), gain=0.65,
    efforts=(_GLANCE, replace(_STUDY, further_poses=_OBLIQUE, further_probes=2048)),
)  # fmt: skip
_FAST = replace(
    _ACCURATE, crop_side=400, size=118, cell=4, fine_cell=4, torso=0.0, stored=1024, probes=256, gain=0.5,
    efforts=(Effort(shortlisted=14, verified=5, aligned=3, refined=0, radii=(2,)),),
)  # fmt: skip


def recipe_for(profile: Profile, view: View) -> Recipe:
    recipe = _ACCURATE if profile == "accurate" else _FAST
    if view == "side":
        return recipe
    # A back seen from above may point anywhere, fills its picture with few pixels, and bears patches, not stripes.
    turns, each, efforts = (24, 48, (_GLANCE, _STUDY)) if profile == "accurate" else (12, 32, recipe.efforts)
    return replace(
        recipe, size=56, cell=5, fine_cell=3, stride=1, torso=0.0, poses=_turns(turns), probes=turns * each,
        neighbourhood=Neighbourhood(0.06, 0.7, 0.08, 0.2), efforts=efforts,
    )  # fmt: skip
