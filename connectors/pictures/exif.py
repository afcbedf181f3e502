"""A photo's own account of itself, from EXIF, Reconyx's notes and XMP."""

import re
import struct
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from wildprint.connectors.pictures.reconyx import read_note
from wildprint.connectors.pictures.xmp import read_identity
from wildprint.connectors.spellings import parse_utc_offset
from wildprint.schemas.records import CameraMetadata

_TIME = re.compile(r"(\d{4})\D(\d\d?)\D(\d\d?)\D+(\d\d?)\D(\d\d?)\D(\d\d?)")
# Cheap cameras all carry the same made-up number, which would make them one camera.
_PLACEHOLDER_SERIAL = re.compile(r"(.)\1*|0*1|0?1234\d*|none|n/?a|unknown|default|serial ?(number)?", re.IGNORECASE)


def read_tags(image: Image.Image) -> tuple[CameraMetadata, int]:
    """The metadata, and the EXIF orientation that the decoded pixels still need."""
    main, detail = _directories(image)
    # A TIFF's size and pixels come upright already.
    orientation = main.get(Base.Orientation) if image.format != "TIFF" else 1
    if not isinstance(orientation, int):
        orientation = 1
    width, height = image.size[::-1] if 5 <= orientation <= 8 else image.size

    make, model = _text(main.get(Base.Make)), _text(main.get(Base.Model))
    if model and model.upper() == "CUDDEBACK":
        make, model = model, make
    note = read_note(detail.get(Base.MakerNote), image.info.get("comment"))
    serial = note.serial or _text(detail.get(Base.BodySerialNumber))
    individual, species = read_identity(image.info.get("xmp"))
    # EXIF's plain DateTime is left alone: editors set it to when they saved the file.
    camera_time = (
        _time(detail.get(Base.DateTimeOriginal), detail.get(Base.OffsetTimeOriginal))
        or note.time
        or _time(detail.get(Base.DateTimeDigitized), detail.get(Base.OffsetTimeDigitized))
    )
    metadata = CameraMetadata(
        width,
        height,
        camera_time,
        make,
        model,
        serial=None if serial is None or _PLACEHOLDER_SERIAL.fullmatch(serial) else serial,
        burst_index=note.burst_index,
        burst_length=note.burst_length,
        individual=individual,
        species=species,
    )
    return metadata, orientation


def _directories(image: Image.Image) -> tuple[dict[int, Any], dict[int, Any]]:
    if image.format != "TIFF" and "exif" not in image.info:  # looking further would decode a whole PNG
        return {}, {}
    try:
        exif = image.getexif()
        main = {int(tag): exif.get(tag) for tag in (Base.Orientation, Base.Make, Base.Model)}
        return main, exif.get_ifd(IFD.Exif)
    except (OSError, SyntaxError, ValueError, TypeError, LookupError, OverflowError, struct.error):
        return {}, {}  # the pixels may still be good


def _text(value: object) -> str | None:
    return value.partition("\0")[0].strip() or None if isinstance(value, str) else None


def _time(written: object, offset: object) -> datetime | None:
    match = _TIME.match(_text(written) or "")
    if match is None:
        return None
    year, month, day, hour, minute, second = map(int, match.groups())
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=parse_utc_offset(_text(offset) or ""))
    except ValueError:  # an unset clock writes zeros
        return None
