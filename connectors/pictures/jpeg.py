"""Decoding JPEG with libjpeg-turbo, telling cameras' harmless quirks from lost data."""

import io

import numpy as np
import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from wildprint.connectors.pictures.picture import RGB, as_unusable
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.keys import content_key

_END = b"\xff\xd9"
_QUIRKS = ("extraneous bytes", "premature end", "sos parameters", "jfif revision", "adobe color", "subsampling")
_CUT_OFF = "the JPEG is cut off"
_BYTES_KEYED = 1 << 16
_ROWS_NEEDED = 0.97  # some cameras always drop their last few blocks, which lie in the info strip


def whole_jpeg(data: bytes, scan_start: int) -> bytes:
    """The file, given the end marker that some cameras omit, if all its pixels are there."""
    if data.rfind(_END, scan_start) >= 0:
        return data
    data = data.rstrip(b"\0\xff") + _END  # an unfinished copy may be filled with either
    try:
        simplejpeg.decode_jpeg(data, min_width=1, min_height=1)
    except ValueError:
        raise UnusableFile(_CUT_OFF) from None
    return data


def pixels_key(data: bytes, scan_start: int) -> str:
    """The same after a program has rewritten the file's times or tags. Sensor noise tells frames apart early on."""
    return content_key(data[scan_start : scan_start + _BYTES_KEYED].partition(_END)[0])


def decode_jpeg(data: bytes, size: tuple[int, int], factor: int) -> RGB:
    """The picture as stored, with its width and height of `size` divided by 1, 2, 4 or 8."""
    width, height = (-(-length // factor) for length in size)
    try:
        return np.asarray(simplejpeg.decode_jpeg(data, min_width=width, min_height=height))
    except ValueError as error:
        if not any(quirk in str(error).lower() for quirk in _QUIRKS):
            raise UnusableFile(f"the JPEG is damaged ({error})") from None
    # Pillow is slower, but carries on past anything.
    with as_unusable("JPEG"):
        image = JpegImageFile(io.BytesIO(data))
        image.draft("RGB", (max(1, size[0] // factor), max(1, size[1] // factor)))
        rgb = np.array(image.convert("RGB"))
    if (rgb[int(_ROWS_NEEDED * len(rgb)) :] == 128).all():  # the grey that stands in for missing blocks
        raise UnusableFile(_CUT_OFF)
    return rgb
