"""The interface that photos and videos share, and what makes either unusable."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import DecompressionBombError

from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import Box, CameraMetadata

RGB = NDArray[np.uint8]  # height x width x 3

MAX_PIXELS = 120_000_000
MAX_SIDE = 30_000
_LIMITS = f"the limits are {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} pixels a side"


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    index: int | None  # in a video, from 0; None for a photo
    seconds: float  # into the clip
    rgb: RGB  # upright


class Picture(Protocol):
    """One opened file. Crops come from the very arrays that `frames` gave, so paint only on copies."""

    metadata: CameraMetadata
    pixels_key: str | None  # of a JPEG

    def frames(self, least_side: int, numbers: Sequence[int] | None = None) -> list[Frame]:
        """A photo's one frame; or a video's frames of these numbers, or else about eight sharp, spread-out ones.

        Each is the picture halved up to three times, while its long side stays at least `least_side`.
        """
        ...

    def crop(self, frame_index: int | None, box: Box, side: int) -> RGB:
        """The box, with a long side of at most `side`: at least 0.8 of it, unless the file has fewer pixels."""
        ...


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise UnusableFile(f"too large: {width} x {height} pixels, and {_LIMITS}")
    if min(width, height) < 1:
        raise UnusableFile("the picture has no pixels")


@contextmanager
def as_unusable(format_name: str | None) -> Iterator[None]:
    """Turn the many ways in which Pillow refuses a file into one."""
    try:
        yield
    except DecompressionBombError:
        raise UnusableFile(f"too large: {_LIMITS}") from None
    except (OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, OverflowError, struct.error) as error:
        if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
            raise
        raise UnusableFile(f"the {format_name} is cut off or damaged ({error})") from None


def reduction(long_side: float, least_side: float) -> int:
    """The largest of 1, 2, 4 and 8 that leaves `least_side`. JPEG's other scales decode slower than full size."""
    return next((factor for factor in (8, 4, 2) if long_side / factor >= least_side), 1)
