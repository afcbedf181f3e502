"""Decoding JPEG with libjpeg-turbo, telling cameras' harmless quirks from lost data."""

import numpy as np
import simplejpeg

from wildprint.connectors.pictures.picture import RGB
from wildprint.schemas.errors import UnusableFile

_END = b"\xff\xd9"
_HARMLESS = ("extraneous bytes", "Invalid SOS parameters", "unknown JFIF revision", "Adobe color transform")
_ENDS_EARLY = "premature end"
_CUT_OFF = "the JPEG is cut off"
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


def decode_jpeg(data: bytes, width: int, height: int) -> RGB:
    """The picture as stored, at the smallest scale that gives `width` x `height`."""
    try:
        return np.asarray(simplejpeg.decode_jpeg(data, min_width=width, min_height=height))
    except ValueError as error:
        complaint = str(error)
    damaged = UnusableFile(f"the JPEG is damaged ({complaint})")
    if _ENDS_EARLY not in complaint.lower() and not any(quirk in complaint for quirk in _HARMLESS):
        raise damaged
    try:
        rgb = np.asarray(simplejpeg.decode_jpeg(data, min_width=width, min_height=height, strict=False))
    except ValueError:
        raise damaged from None
    if (rgb[int(_ROWS_NEEDED * len(rgb)) :] == 128).all():  # the grey that stands in for missing blocks
        raise UnusableFile(_CUT_OFF)
    return rgb
