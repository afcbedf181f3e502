import multiprocessing
from contextlib import closing

import numpy as np
import pytest

from wildprint.connectors.kinect import DRIVERS, Kinect, SensorLost, sensor
from wildprint.schemas.errors import WildprintError


@pytest.mark.parametrize("driver", DRIVERS)
def test_frames_come_unmirrored_and_again_after_unplugging(driver, show, tmp_path, capfd):
    shape = (480, 640) if driver == "freenect" else (424, 512)
    rng = np.random.default_rng(0)
    depth, color = rng.integers(0, 900, shape).astype(np.float32), rng.integers(0, 256, (*shape, 3), np.uint8)
    show(depth, color)
    kinect = Kinect(driver)

    frames = kinect.frames()
    frame = next(frames)
    np.testing.assert_array_equal(frame.depth, depth)
    np.testing.assert_array_equal(frame.color, None if driver == "pyfreenect2" else color)
    assert (frame.calibration.height, frame.calibration.width) == shape
    if driver == "freenect2":
        assert (frame.calibration.fx, frame.calibration.cx) == (366, 511 - 258.5)

    (tmp_path / "unplugged").touch()
    with pytest.raises(SensorLost):
        list(frames)
    with pytest.raises(SensorLost, match="no Kinect found"):
        next(kinect.frames())

    (tmp_path / "unplugged").unlink()
    (tmp_path / "stopped").unlink(missing_ok=True)
    with closing(kinect.frames()) as frames:
        np.testing.assert_array_equal(next(frames).depth, depth)
    assert (tmp_path / "stopped").exists()
    assert not multiprocessing.active_children()
    assert capfd.readouterr() == ("", "")


def test_with_no_driver_it_says_how_to_get_one(monkeypatch):
    monkeypatch.setattr(sensor, "find_spec", lambda name: None)
    with pytest.raises(WildprintError, match=r"no Kinect driver is installed.*pip install freenect"):
        Kinect()
    with pytest.raises(WildprintError, match="choose from freenect2, pyfreenect2, freenect"):
        Kinect("openni")


def test_a_binding_without_its_library_says_so_and_the_next_is_tried(show, paw, tmp_path, monkeypatch):
    (tmp_path / "freenect2.py").write_text("raise ImportError('libfreenect2.so.0.2: cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    show(paw.depth, paw.color)
    with pytest.raises(WildprintError, match=r"cannot be loaded \(libfreenect2\.so") as raised:
        next(Kinect("freenect2").frames())
    assert not isinstance(raised.value, SensorLost)
    with closing(Kinect().frames()) as frames:
        np.testing.assert_array_equal(next(frames).depth, paw.depth)
