"""Whatever the bytes, each parser gives a result or one of our own errors, and prints nothing."""

import io
import json
import os
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL.ExifTags import Base

from tests.inputs.made import clip, photo, scene
from wildprint.connectors.deployments import read_deployments
from wildprint.connectors.detections import apply_detections
from wildprint.connectors.pictures import open_picture
from wildprint.connectors.rgbd import read_capture
from wildprint.connectors.sources import list_source
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.records import Box, MediaFile

pytestmark = pytest.mark.filterwarnings(r"ignore:::PIL\..*")
fuzz = settings(
    max_examples=int(os.environ.get("WILDPRINT_FUZZ_EXAMPLES", 30)),
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
TOKENS = [*',;"\n\t-+.:/\\ 09[]{}%*\0°٣²', "NA", "1e999", "9" * 30, "null", "Z", "PM", "Feb", "nan", "0001", "9999"]
SMALL = scene(32, 24)


def mutated(data, text=False):
    """The data with a few stretches overwritten, or for text, replaced."""

    def apply(edits):
        edited = bytearray(data)
        for at, length, new in edits:
            edited[at : at + (length if text else len(new))] = new
        return bytes(edited)

    new = st.sampled_from(TOKENS).map(str.encode) if text else st.binary(min_size=1, max_size=4)
    return st.lists(st.tuples(st.integers(0, len(data)), st.integers(0, 6), new), min_size=1, max_size=4).map(apply)


def use(data):
    with suppress(UnusableFile):
        picture = open_picture(data, "a")
        for frame in picture.frames(16):
            crop = picture.crop(frame.index, Box(0.2, 0.2, 0.5, 0.5), 8)
            assert frame.rgb.shape[2] == crop.shape[2] == 3 and 0 < max(crop.shape[:2]) <= 8


@pytest.mark.parametrize(
    ("format", "options"), [("JPEG", {}), ("PNG", {}), ("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"})]
)
@fuzz
@given(st.data())
def test_photos(capfd, format, options, data):
    note = b"\x01\xf1" + struct.pack("<40H", *range(40))
    detail = {Base.DateTimeOriginal: "2024:02:13 18:30:00", Base.MakerNote: note} if not options else None
    xmp = b"<x><TagsList><li>individual/T1</li></TagsList></x>"
    use(data.draw(mutated(photo(SMALL[:8, :8], format, {Base.Orientation: 6}, detail, xmp=xmp, **options))))
    assert capfd.readouterr() == ("", "")


@pytest.fixture(scope="module", params=["avi", "mp4", "asf"])
def video(request, tmp_path_factory):
    return clip(tmp_path_factory.mktemp("clips") / f"a.{request.param}", [SMALL] * 3)


@fuzz
@given(st.data())
def test_videos(capfd, video, data):
    use(data.draw(mutated(video)))
    assert capfd.readouterr() == ("", "")


@fuzz
@given(st.text("%YmdHMSIpbjz*?_[(\\", max_size=6), st.text("0123456789_Apr+Z", max_size=30))
def test_name_patterns(extra, name):
    with suppress(WildprintError):
        assert open_picture(photo(SMALL), name, extra + "%y%m%d%H%M").metadata.width == 32


LISTING = (
    b"path,individual,captured_at,x,y,w,h,bbox\n"
    b'a.jpg,T1,13/02/2024 6:30 PM,"0,1",0,1,1,\nC:\\b.jpg,,2 Feb 2024,,,,,1 2 3 4'
)
DEPLOYMENTS = (
    b"station,camera,lat,lon,setup_date,end,zone,clock_offset,problem1_from,problem1_to\n"
    b"A,c,1 30 S,36.5,2024-01-01T00:00+01:00,2024-02-01,Asia/Kolkata,-1h 30m,2024-01-05,2024-01-09\n"
    b"B,c,,,2024-02-01,,+05:30,12:00,,\n"
)
FOUND = {"category": "1", "conf": 0.9, "bbox": [0.1, 0.1, 0.5, 0.5], "frame_number": 3}
DETECTIONS = json.dumps({"images": [{"file": "a/v.mp4", "detections": [FOUND, FOUND | {"category": "2"}]}]}).encode()
PACKAGE = b'{"resources": [{"name": "deployments", "path": "d.csv"}]}'
READERS = {
    "listing.csv": (LISTING, lambda path: list_source(str(path))),
    "deployments.csv": (DEPLOYMENTS, read_deployments),
    "md.json": (DETECTIONS, lambda path: apply_detections([MediaFile("/a/v.mp4", 1, 1)], path)),
    "datapackage.json": (PACKAGE, read_deployments),
}


@pytest.mark.parametrize("name", READERS)
@fuzz
@given(st.data())
def test_tables_and_documents(tmp_path, name, data):
    clean, read = READERS[name]
    (tmp_path / name).write_bytes(data.draw(mutated(clean, text=True)))
    try:
        list(read(tmp_path / name))
    except WildprintError as error:
        assert "\n" not in str(error)


CALIBRATIONS = {
    "camera.json": b'{"fx": 30, "fy": 30, "cx": 16, "cy": 12, "distortion": [[0.1, 0, 0, 0]], '
    b'"depth_units_per_metre": 1000, "color": {"K": [30, 0, 16, 0, 30, 12, 0, 0, 1], "translation_mm": [25, 0, 0]}}',
    "camera.yaml": b"%YAML:1.0\nK: !!opencv-matrix\n  data: [30., 0, 16, 0, 30, 12, 0, 0, 1]\n"
    b"depth_units_per_metre: 1000",
}


@pytest.mark.parametrize("name", CALIBRATIONS)
@fuzz
@given(st.data())
def test_captures(tmp_path, name, data):
    array = io.BytesIO()
    np.save(array, np.full((24, 32), 600, np.uint16))
    header, values = array.getvalue()[:128], array.getvalue()[128:]
    png = photo(np.full((24, 32), 600, np.uint16), "PNG")
    (tmp_path / "a.color.jpg").write_bytes(photo(SMALL))
    for calibration, depth in (
        (data.draw(mutated(CALIBRATIONS[name], text=True)), png),
        (CALIBRATIONS[name], data.draw(mutated(header, text=True)) + values),
        (CALIBRATIONS[name], data.draw(mutated(png))),
    ):
        (tmp_path / name).write_bytes(calibration)
        with suppress(UnusableFile):
            assert np.isfinite(read_capture(str(tmp_path / "a.npy"), depth).depth).all()
