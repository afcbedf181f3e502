"""Simulated crops of one animal each. The same arguments always give the same picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.simulate.anatomy import Species
from wildprint.pipeline.simulate.animals import SIDES, blended, posed
from wildprint.pipeline.simulate.scenery import exposed, scenery

_PLACES = 8
_PLACE_SIZE = (800, 560)


def photograph(
    animal: int, shot: int, side: str = "left", size: int = 400, species: Species = "tiger"
) -> NDArray[np.uint8]:
    """An RGB crop, up to about `size` pixels wide. Showing its left flank, the animal faces left.

    Each animal and flank has its own stripes. Each shot has its own pose, foreshortening, light, blur, noise and
    background.
    """
    return simulated_coat(animal, shot, side, size, species).image


def simulated_coat(animal: int, shot: int, side: str = "left", size: int = 400, species: Species = "tiger") -> Coat:
    """The same photograph with its side and its true mask, which is as large as the picture."""
    random = np.random.default_rng([animal, shot, SIDES.index(side), 1])
    top, bottom, left, right = (int(margin) for margin in random.uniform(0.005, 0.035, 4) * size)
    figure = cv2.copyMakeBorder(
        posed(animal, side, species, size, random), top, bottom, left, right, cv2.BORDER_CONSTANT
    )
    mask = np.asarray(cv2.extractChannel(figure, 3), np.uint8)
    x, y = random.integers((0, 130), (400, 290))
    view = scenery(int(random.integers(_PLACES)), _PLACE_SIZE)[y : y + 270, x : x + 400]
    picture = blended(cv2.cvtColor(figure, cv2.COLOR_RGBA2RGB), cv2.resize(view, mask.shape[::-1]), mask)
    return Coat(exposed(picture, random, 0.22, random.uniform(0.3, 1.1) * size / 400), mask, side=side)
