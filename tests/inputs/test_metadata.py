import struct
from datetime import datetime

import pytest
from PIL.ExifTags import Base

from tests.inputs.made import photo
from wildprint.connectors.pictures import check_name_pattern, open_picture, read_metadata
from wildprint.schemas.errors import WildprintError

WHEN = datetime(2023, 4, 11, 20, 43, 9)
TAKEN = {Base.DateTimeOriginal: "2023:04:11 20:43:09"}


def metadata(name="a.jpg", pattern=None, **tags):
    return open_picture(photo(**tags), f"/cards/2001-01-01/{name}", pattern).metadata


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_a_time_has_a_zone_only_if_the_camera_wrote_one(format):
    assert metadata(format=format, detail=TAKEN).camera_time == WHEN
    zoned = metadata(format=format, detail=TAKEN | {Base.OffsetTimeOriginal: "+05:30"}).camera_time
    assert zoned.isoformat() == "2023-04-11T20:43:09+05:30"


def test_no_other_date_passes_for_the_capture_time(tmp_path):
    path = tmp_path / "20230411_204309.jpg"
    path.write_bytes(
        photo(main={Base.DateTime: "2024:01:01 10:00:00"}, detail={Base.DateTimeOriginal: "0000:00:00 00:00:00"})
    )
    assert read_metadata(str(path)).camera_time is None


def test_the_header_is_enough(tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo(detail=TAKEN)[:1000])
    assert read_metadata(str(tmp_path / "a.jpg")).camera_time == WHEN


@pytest.mark.parametrize(("written", "serial"), [("B0417 ", "B0417"), ("0000000", None), ("123456789", None)])
def test_placeholder_serials_name_no_camera(written, serial):
    assert metadata(detail={Base.BodySerialNumber: written}).serial == serial


def test_cuddeback_is_a_make():
    found = metadata(main={Base.Make: "G4", Base.Model: "CUDDEBACK"})
    assert (found.make, found.model) == ("CUDDEBACK", "G4")


WORDS = struct.pack("<2H", 2, 3), struct.pack("<6H", 9, 43, 20, 4, 11, 2023), "H500X1".encode("utf-16-le")
BYTES = bytes([2, 3]), struct.pack("<5BH", 9, 43, 20, 11, 4, 2023), b"H500X1"


@pytest.mark.parametrize(
    ("signature", "offsets", "fields"),
    [
        (b"\x01\xf1\x03\x00", (0x0E, 0x16, 0x2A), WORDS),
        (b"RECONYXH2", (0x36, 0x3E, 0x7E), WORDS),
        (b"RECONYXMF", (0x46, 0x4E, 0x8C), WORDS),
        (b"RECONYXUF", (0x35, 0x3B, 0x4B), BYTES),
        (b"RECONYXHF4K", (0x29, 0x2F, 0x84), BYTES),
    ],
)
def test_reconyx_notes(signature, offsets, fields):
    note = bytearray(signature.ljust(200, b"\0"))
    for offset, field in zip(offsets, fields, strict=True):
        note[offset : offset + len(field)] = field
    found = metadata(detail={Base.MakerNote: bytes(note)})
    assert (found.camera_time, found.serial, found.burst_index, found.burst_length) == (WHEN, "H500X1", 2, 3)
    assert metadata(detail={Base.MakerNote: bytes(note[:40])}).serial is None


@pytest.mark.parametrize(
    ("name", "pattern", "expected"),
    [
        ("CAM7_04112023_204309.jpg", "%m%d%Y_%H%M%S", WHEN),
        ("CAM7_04112023_204309.jpg", "%d%m%Y_%H%M%S", WHEN.replace(month=11, day=4)),
        ("p[1] 11Apr23 x 08.43.09 PM.JPG", "p[?] %d%b%y*%I.%M.%S %p.jpg", WHEN),
        ("912304112043.jpg", "%y%m%d%H%M.", None),
        ("CAM7_13132023_204309.jpg", "%m%d%Y_%H%M%S", None),
        ("IMG_0001.jpg", "%m%d%Y_%H%M%S", None),
    ],
)
def test_a_stated_pattern(name, pattern, expected):
    assert metadata(name, pattern).camera_time == expected


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("%Y%m%d", "no hour"),
        ("YYYYMMDD", "no year"),
        ("%Y%m%d%I%M", "AM or PM"),
        ("%Y%m%d%H%m%M", "%m twice"),
        ("%Q", "%Q"),
    ],
)
def test_a_bad_pattern_names_the_cause(pattern, cause):
    with pytest.raises(WildprintError, match=cause):
        check_name_pattern(pattern)


def test_camtrapr_names():
    one = metadata("Ridge_2__2023-04-11__20-43-09(1).JPG")
    two = metadata("Ridge_2__Cam B__2020-01-01__00-00-00(12)__Tiger.JPG", detail=TAKEN)
    assert [(found.station, found.camera, found.camera_time) for found in (one, two)] == [
        ("Ridge_2", None, WHEN),
        ("Ridge_2", "Cam B", WHEN),
    ]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["Species|Tiger", "Individual|007", "Sex|F"], ("007", "Tiger")),
        (["individual/NA"], ("NA", None)),
        (["Individual|T1", "Individual|T2"], (None, None)),
        (["Individual|unknown"], (None, None)),
        (["<broken"], (None, None)),
    ],
)
def test_identity_tags(tags, expected):
    items = "".join(f"<r:li>{tag}</r:li>" for tag in tags)
    packet = f'<x xmlns:r="r" xmlns:lr="lr"><lr:hierarchicalSubject><r:Bag>{items}</r:Bag></lr:hierarchicalSubject></x>'
    found = metadata(xmp=packet.encode())
    assert (found.individual, found.species) == expected
