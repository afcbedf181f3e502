from datetime import datetime

import cv2
import numpy as np
import pytest

from tests.inputs.made import clip, scene
from wildprint.connectors.pictures import open_picture, read_metadata
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import Box

# A frame's brightness tells its number.
COUNTING = [np.full((48, 64, 3), 20 + 2 * number, np.uint8) for number in range(96)]
KINDS = [("avi", "mjpeg"), ("avi", "mpeg4"), ("mp4", "libx264"), ("mov", "mpeg4"), ("asf", "wmv2")]


def number_shown(rgb):
    return (rgb.mean() - 20) / 2


@pytest.mark.parametrize("key_every", [8, 250])
@pytest.mark.parametrize(("suffix", "codec"), KINDS)
def test_samples_are_spread_out_and_truly_numbered(tmp_path, suffix, codec, key_every):
    data = clip(tmp_path / f"a.{suffix}", COUNTING, codec, key_every)
    samples = open_picture(data, "a").frames(32)
    assert [frame.index // 12 for frame in samples] == list(range(8))
    asked = open_picture(data, "a").frames(32, [frame.index for frame in samples])
    for sample, again in zip(samples, asked, strict=True):
        assert sample.rgb.shape == (24, 32, 3)
        assert sample.seconds == pytest.approx(sample.index / 10, abs=0.02)
        assert number_shown(sample.rgb) == pytest.approx(sample.index, abs=1.6)
        np.testing.assert_array_equal(sample.rgb, again.rgb)


def test_the_sharp_frames_are_chosen(tmp_path):
    sharp = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    frames = [sharp if number % 3 == 2 else cv2.blur(sharp, (5, 5)) for number in range(24)]
    picture = open_picture(clip(tmp_path / "a.avi", frames, "mjpeg"), "a.avi")
    assert [frame.index for frame in picture.frames(64)] == list(range(2, 24, 3))


def test_crops_and_frames_asked_for(tmp_path):
    picture = open_picture(clip(tmp_path / "a.avi", COUNTING[:5], "mjpeg"), "a.avi")
    crop = picture.crop(4, Box(0, 0, 0.5, 0.5), 100)
    assert (crop.shape, number_shown(crop)) == ((24, 32, 3), pytest.approx(4, abs=0.9))
    assert [frame.index for frame in picture.frames(64)] == [0, 1, 2, 3, 4]
    with pytest.raises(UnusableFile, match="no frame 5"):
        picture.frames(64, [5])


def test_a_turned_clip_is_upright(tmp_path):
    picture = open_picture(clip(tmp_path / "a.mp4", [scene()], rotation=90), "a.mp4")
    assert (picture.metadata.width, picture.metadata.height) == (240, 320)
    assert np.abs(picture.frames(999)[0].rgb.astype(int) - np.rot90(scene())).mean() < 5


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("a.mp4", {"creation_time": "2023-04-11T20:43:09Z"}, datetime(2023, 4, 11, 20, 43, 9)),
        ("a.avi", {"date": "2023-04-11 20:43:09"}, datetime(2023, 4, 11, 20, 43, 9)),
        ("a.avi", {"date": "2023-04-11"}, None),
        ("a.mp4", {}, None),
        ("a.asf", {}, None),
        ("2023-04-11_2043.avi", {}, datetime(2023, 4, 11, 20, 43)),
    ],
)
def test_a_clips_time_is_its_cameras_or_none(tmp_path, name, tags, expected):
    clip(tmp_path / name, COUNTING[:2], tags=tags)
    assert read_metadata(str(tmp_path / name), "%Y-%m-%d_%H%M").camera_time == expected


def test_a_tag_in_another_encoding_is_still_text(tmp_path):
    data = clip(tmp_path / "a.mov", COUNTING[:2], tags={"make": "CamXra"}).replace(b"CamXra", b"Cam\xe9ra")
    assert open_picture(data, "a.mov").metadata.make == "Cam?ra"


@pytest.mark.parametrize(
    ("suffix", "options"), [("avi", {}), ("asf", {}), ("mp4", {}), ("mp4", {"movflags": "faststart"})]
)
def test_half_a_clip_is_refused_quietly(tmp_path, suffix, options, capfd):
    data = clip(tmp_path / f"a.{suffix}", [np.roll(scene(), 9 * n, 0) for n in range(12)], options=options)
    with pytest.raises(UnusableFile, match="cut off"):
        open_picture(data[: len(data) // 2], "a").frames(64)
    assert capfd.readouterr() == ("", "")
