import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from tests.inputs.made import photo, scene
from wildprint.connectors.pictures import decode_crop, encode_crop, open_picture
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import WHOLE_PICTURE, Box

pytestmark = pytest.mark.filterwarnings(r"ignore:::PIL\..*")
JPEG = photo(quality=95)
END = b"\xff\xd9"


def pixels(data, least_side=10_000):
    (frame,) = open_picture(data, "a.jpg").frames(least_side)
    assert (frame.index, frame.seconds, frame.rgb.dtype) == (None, 0, np.uint8)
    return frame.rgb


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_upright(format, orientation):
    data = photo(format=format, main={Base.Orientation: orientation})
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    metadata = open_picture(data, "a").metadata
    assert expected.shape[:2] == (metadata.height, metadata.width) == ((320, 240) if orientation > 4 else (240, 320))
    assert difference(pixels(data), expected) < 1


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "L"), ("JPEG", "CMYK"), ("PNG", "P"), ("PNG", "RGBA"), ("PNG", "LA"), ("TIFF", "CMYK"), ("TIFF", "L")],
)
def test_any_colour_mode_becomes_rgb(format, mode):
    image = Image.fromarray(scene()).convert(mode)
    assert difference(pixels(photo(image, format)), np.asarray(image.convert("RGB"))) < 3


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_not_clipped(format):
    grey = scene()[..., 0]
    assert difference(pixels(photo(grey.astype(np.uint16) * 16, format))[..., 1], grey) < 1


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_frames_are_as_small_as_allowed(format):
    data = photo(scene(640, 480), format)
    widths = [pixels(data, least).shape[1] for least in (1, 80, 81, 320, 321, 9999)]
    assert widths == [80, 80, 160, 320, 640, 640]


def test_crops_come_at_the_resolution_the_box_needs():
    whole = scene(1600, 1200)
    picture = open_picture(photo(whole, quality=95), "a.jpg")
    picture.frames(200)
    assert picture.crop(None, WHOLE_PICTURE, 480).shape == (300, 400, 3)  # a cheap scale, near enough
    assert picture.crop(None, WHOLE_PICTURE, 600).shape == (450, 600, 3)
    assert difference(picture.crop(None, Box(0.5, 0.25, 0.1, 0.1), 400), whole[300:420, 800:960]) < 2
    assert picture.crop(None, Box(1, 1, 0, 0), 400).shape == (1, 1, 3)


def test_a_crop_is_the_callers_own_and_keeps_no_location():
    picture = open_picture(photo(main={Base.Make: "Secret", IFD.GPSInfo: {1: "N", 2: (1.0, 2.0, 3.0)}}), "a.jpg")
    picture.crop(None, WHOLE_PICTURE, 999)[:] = 0
    stored = encode_crop(picture.crop(None, WHOLE_PICTURE, 999))
    assert b"Exif" not in stored and b"Secret" not in stored
    assert difference(decode_crop(stored), scene()) < 4


@pytest.mark.parametrize(
    "data",
    [
        JPEG + bytes(5000),
        JPEG[:-2] + bytes(300) + END,
        JPEG[:-2],
        JPEG[:-2] + bytes(300),
        JPEG.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1),
        JPEG[:-40] + END,
        photo(quality=95, progressive=True),
        JPEG[:2] + b"\xff\xe1\x00\x14Exif\0\0II*\0\xff\xff\xff\x7f\0\0\0\0" + JPEG[2:],
    ],
    ids=["padded", "extraneous", "no-end", "no-end-padded", "gap", "last-block", "progressive", "broken-exif"],
)
def test_cameras_quirks_are_read(data, capfd):
    assert difference(pixels(data), scene()) < 3
    assert capfd.readouterr() == ("", "")


def _claiming(width, height):
    png = bytearray(photo(format="PNG"))
    png[16:24] = struct.pack(">II", width, height)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return bytes(png)


def _scrambled(data):
    return data[:100] + bytes(range(256)) * 20 + data[5220:]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty file"),
        (b"<html>404</html>", "not a JPEG"),
        (bytes(5000), "not a JPEG"),
        (JPEG[:100], "cut off"),
        (JPEG[: len(JPEG) // 2], "cut off"),
        (JPEG[: len(JPEG) // 2] + END, "cut off"),
        (JPEG[: len(JPEG) // 2].ljust(len(JPEG), b"\0"), "cut off"),
        (JPEG.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1)[: len(JPEG) // 2] + END, "cut off"),
        (photo(comment=END)[:3000], "cut off"),
        (photo(format="PNG")[:9000], "cut off"),
        (photo(format="TIFF")[:9000], "cut off"),
        (photo(format="TIFF", compression="tiff_lzw")[:9000], "cut off"),
        (_scrambled(photo(format="TIFF", compression="tiff_adobe_deflate")), "damaged"),
        (JPEG.replace(b"\x00\xf0\x01\x40", b"\xff\x00\xff\x00", 1), "too large: the limits are 120 megapixels"),
        (JPEG.replace(b"\x00\xf0\x01\x40", b"\x32\x00\x32\x00", 1), "too large: 12800 x 12800"),
        (_claiming(20_000, 20_000), "too large"),
        (_claiming(2_000_000, 1), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_name_their_cause_quietly(data, cause, capfd):
    with pytest.raises(UnusableFile, match=cause):
        pixels(data)
    assert capfd.readouterr() == ("", "")
