"""JPEG, PNG and TIFF files."""

import ctypes
import io
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageFile, JpegImagePlugin, PngImagePlugin, TiffImagePlugin, _imaging

from wildprint.connectors.pictures.crops import cut, shrink
from wildprint.connectors.pictures.exif import read_tags
from wildprint.connectors.pictures.file_names import with_name
from wildprint.connectors.pictures.jpeg import decode_jpeg, pixels_key, whole_jpeg
from wildprint.connectors.pictures.picture import RGB, Frame, as_unusable, check_size, reduction
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import Box

# Pillow warns of odd EXIF and large pictures; the first is common and harmless, and we have our own limit.
warnings.filterwarnings("ignore", module=r"PIL\.")
# Pillow raises for a damaged TIFF, but also lets its libtiff print, and has no switch for that.
with suppress(OSError, AttributeError):
    ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)

_READERS: dict[bytes, type[ImageFile.ImageFile]] = {
    b"\xff\xd8": JpegImagePlugin.JpegImageFile,
    b"\x89P": PngImagePlugin.PngImageFile,
    b"II": TiffImagePlugin.TiffImageFile,
    b"MM": TiffImagePlugin.TiffImageFile,
}
_NEAR_ENOUGH = 0.8
_TURNS = {3: cv2.ROTATE_180, 4: cv2.ROTATE_180, 5: cv2.ROTATE_90_CLOCKWISE, 6: cv2.ROTATE_90_CLOCKWISE}
_TURNS |= dict.fromkeys((7, 8), cv2.ROTATE_90_COUNTERCLOCKWISE)
_MIRRORED = (2, 4, 5, 7)


class Photo:
    def __init__(self, data: bytes, path: str, name_pattern: str | None) -> None:
        file = io.BytesIO(data)
        self._image = read_header(file)
        is_jpeg = self._image.format == "JPEG"
        self._data = whole_jpeg(data, file.tell()) if is_jpeg else data
        self.pixels_key = pixels_key(data, file.tell()) if is_jpeg else None
        metadata, self._orientation = read_tags(self._image)
        self.metadata = with_name(metadata, path, name_pattern)
        self._decoded: dict[int, RGB] = {}  # by reduction

    def frames(self, least_side: int, numbers: Sequence[int] | None = None) -> list[Frame]:
        return [Frame(None, 0.0, self._reduced(reduction(max(self._image.size), least_side)))]

    def crop(self, frame_index: int | None, box: Box, side: int) -> RGB:
        long_side = max(box.w * self.metadata.width, box.h * self.metadata.height)
        needed = reduction(long_side, _NEAR_ENOUGH * side)
        at_hand = [factor for factor in self._decoded if factor <= needed]
        return cut(self._reduced(max(at_hand, default=needed)), box, side)

    def _reduced(self, factor: int) -> RGB:
        if factor not in self._decoded:
            if self._image.format == "JPEG":
                rgb = _upright(decode_jpeg(self._data, self._image.size, factor), self._orientation)
            elif factor > 1:
                rgb = shrink(self._reduced(1), factor)
            else:
                rgb = _upright(_decode(self._image), self._orientation)
            self._decoded[factor] = rgb
        return self._decoded[factor]


def read_header(file: BinaryIO) -> ImageFile.ImageFile:
    """The picture with its pixels still unread, if it is of a sane size."""
    start = file.read(2)
    if start not in _READERS:
        raise UnusableFile(
            "not a JPEG, PNG or TIFF picture, nor an AVI, MP4, MOV or ASF video" if start else "empty file"
        )
    file.seek(0)
    with as_unusable(_READERS[start].format):
        image = _READERS[start](file)
    check_size(*image.size)
    return image


def _decode(image: Image.Image) -> RGB:
    with as_unusable(image.format):
        if image.mode.startswith(("I", "F")):
            # Deep grey pictures seldom use their whole range.
            grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
            image = Image.fromarray((grey / (grey.max() or 1) * 255).round().astype(np.uint8))
        elif image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "gray"), image.convert("RGBA"))
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _upright(rgb: RGB, orientation: int) -> RGB:
    if orientation in _TURNS:
        rgb = np.asarray(cv2.rotate(rgb, _TURNS[orientation]))
    return np.asarray(cv2.flip(rgb, 1)) if orientation in _MIRRORED else rgb
