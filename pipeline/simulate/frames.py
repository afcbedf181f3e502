"""Simulated whole frames from a fixed camera trap, and their JPEG files."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from wildprint.pipeline.simulate.anatomy import Species
from wildprint.pipeline.simulate.animals import blended, posed
from wildprint.pipeline.simulate.scenery import exposed, scenery
from wildprint.schemas.records import Box

_STRIP_HEIGHT = 0.045


class Visitor(NamedTuple):
    """An animal in a frame. Places and sizes are shares of the frame."""

    animal: int
    side: str = "left"
    x: float = 0.5  # its middle
    y: float = 0.85  # its feet
    width: float = 0.45  # seen side-on
    species: Species = "tiger"


def trap_frame(
    camera: int,
    shot: int,
    visitors: Sequence[Visitor] = (),
    size: tuple[int, int] = (1024, 640),
    infrared: bool = False,
    caption: str = "",
) -> tuple[NDArray[np.uint8], list[Box]]:
    """An RGB frame of `size` (width, height), with `caption` in its info strip, and the box of each visitor in view.

    Each camera has its own scenery. Each shot has its own poses, light and noise.
    """
    random = np.random.default_rng([camera, shot, 3])
    picture = scenery(camera, size).copy()
    boxes = [box for visitor in visitors if (box := _draw(picture, visitor, random))]
    if infrared:
        picture = _under_infrared_flash(picture)
    picture = exposed(picture, random, 0.04, 0.6)
    strip = picture[round((1 - _STRIP_HEIGHT) * size[1]) :]
    strip[:] = 0
    text, corner = f"CAM{camera:02}  {caption}", (len(strip) // 2, round(0.75 * len(strip)))
    cv2.putText(strip, text, corner, cv2.FONT_HERSHEY_SIMPLEX, len(strip) / 48, (255, 255, 255), 1, cv2.LINE_AA)
    return picture, boxes


def write_jpeg(path: Path, picture: NDArray[np.uint8], time: datetime | None = None, serial: str | None = None) -> None:
    """Saves RGB as a camera would, with its clock's time and its serial number in EXIF. Makes the folder."""
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "wildprint", "simulated"
    details = exif.get_ifd(ExifTags.IFD.Exif)
    if time:
        details[ExifTags.Base.DateTimeOriginal] = f"{time:%Y:%m:%d %H:%M:%S}"
    if serial:
        details[ExifTags.Base.BodySerialNumber] = serial
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, "JPEG", quality=88, exif=exif)


def _draw(picture: NDArray[np.uint8], visitor: Visitor, random: np.random.Generator) -> Box | None:
    height, width = picture.shape[:2]
    figure = posed(visitor.animal, visitor.side, visitor.species, round(visitor.width * width), random)
    left, top = round(visitor.x * width - figure.shape[1] / 2), round(visitor.y * height) - figure.shape[0]
    figure = figure[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    if not figure[..., 3].any():
        return None
    left, top = max(left, 0), max(top, 0)
    covered = picture[top : top + figure.shape[0], left : left + figure.shape[1]]
    covered[:] = blended(figure[..., :3], covered, figure[..., 3])
    x, y, w, h = cv2.boundingRect(figure[..., 3])
    return Box((left + x) / width, (top + y) / height, w / width, h / height)


def _under_infrared_flash(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Grey, with red fur pale, and dark beyond the flash's reach."""
    y, x = np.mgrid[-1.3:0.7:32j, -1:1:32j]
    flash = cv2.resize((255 * np.exp(-0.5 * x**2 - 0.9 * y**2)).astype(np.uint8), picture.shape[1::-1])
    grey = cv2.multiply(cv2.transform(picture, np.array([[0.85, 0.2, 0.0]])), flash, scale=1 / 255)
    return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)
