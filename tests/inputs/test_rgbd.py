import io
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest
from PIL import Image

from tests import needs
from wildprint.connectors.rgbd import read_capture, write_capture
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.rgbd import Calibration, Capture

LENS = {"width": 64, "height": 48, "fx": 58, "fy": 58, "cx": 31.5, "cy": 23.5}
CAMERA = LENS | {"depth_units_per_metre": 1000}
DEPTH = np.linspace(600, 700, 48 * 64, dtype=np.float32).reshape(48, 64)


def read(path):
    return read_capture(str(path), path.read_bytes())


def saved(folder, depth=DEPTH, camera=CAMERA):
    if camera is not None:
        (folder / "camera.json").write_text(json.dumps(camera))
    np.save(folder / "a.depth.npy", depth)
    return folder / "a.depth.npy"


def test_a_written_capture_reads_back(tmp_path):
    depth = DEPTH.copy()
    depth[0, :2] = 0, 9000  # a hole, and a point beyond what 16 bits hold
    calibration = Calibration(**LENS, distortion=(0.1, -0.2, 0.001, 0.002, 0.05))
    color = np.full((48, 64, 3), (200, 100, 30), np.uint8)
    capture = Capture(depth, calibration, color, datetime(2024, 3, 1, 7, tzinfo=UTC), "Амур 007", "left-hind")

    back = read(write_capture(tmp_path / "new", "one", capture))

    depth[0, 1] = 0
    np.testing.assert_allclose(back.depth, depth, atol=0.051)
    np.testing.assert_allclose(back.color, color, atol=3)
    assert (back.calibration, back.captured_at) == (calibration, capture.captured_at)
    assert (back.trail, back.foot) == ("Амур 007", "left-hind")
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == [
        "camera.json",
        "one.color.jpg",
        "one.depth.png",
    ]


def test_another_camera_may_not_share_a_folder(tmp_path):
    first = write_capture(tmp_path, "one", Capture(DEPTH, Calibration(**LENS)))
    with pytest.raises(WildprintError, match="another camera"):
        write_capture(tmp_path, "two", Capture(DEPTH, replace(Calibration(**LENS), fx=60)))
    assert read(first).calibration.fx == 58


def test_metres_with_holes_in_fortran_order(tmp_path):
    metres = np.asfortranarray(DEPTH.astype(">f8") / 1000)
    metres[0, :3] = np.nan, np.inf, -1
    depth = read(saved(tmp_path, metres, LENS | {"Depth units per meter": 1})).depth
    assert depth.dtype == np.float32 and depth.flags.c_contiguous and not depth[0, :3].any()
    np.testing.assert_allclose(depth[1:], DEPTH[1:], rtol=1e-6)


def test_yaml_as_opencv_writes_it(tmp_path):
    storage = cv2.FileStorage(str(tmp_path / "lab.yml"), cv2.FILE_STORAGE_WRITE)
    storage.write("camera_matrix", np.array([[58.0, 0, 31], [0, 59, 24], [0, 0, 1]]))
    storage.write("distortion_coefficients", np.array([[0.1], [-0.2], [0], [0.01]]))
    storage.release()
    with pytest.raises(UnusableFile, match=r"lab\.yml states no units"):
        read(saved(tmp_path, camera=None))
    capture = read(saved(tmp_path, camera={"depth_units_per_metre": 1000}))
    assert capture.calibration == Calibration(64, 48, 58, 59, 31, 24, (0.1, -0.2, 0, 0.01, 0))


@pytest.mark.parametrize(
    ("camera", "cause"),
    [
        (None, "no calibration"),
        ([1], "no named values"),
        (LENS, "states no units"),
        (CAMERA | {"depth_units_per_metre": 1}, "puts the scene 6.* m away"),
        (CAMERA | {"depth_units_per_metre": 0}, "depth_units_per_metre"),
        (CAMERA | {"fx": 3.6, "fy": 3.6}, "in pixels"),
        (CAMERA | {"fy": None}, "has no 'fy'"),
        (CAMERA | {"fy": float("nan")}, "fy"),
        (CAMERA | {"cx": 0.5}, "far from the middle"),
        (CAMERA | {"width": 640}, "is 64 x 48, but its calibration is for 640 x 48"),
        (CAMERA | {"distortion": [0, 0, 0, 0, 0, 1, 0, 0]}, "only the distortion terms"),
    ],
)
def test_a_bad_calibration_names_the_cause(tmp_path, camera, cause):
    with pytest.raises(UnusableFile, match=cause):
        read(saved(tmp_path, camera=camera))


@pytest.mark.parametrize(
    ("depth", "cause"),
    [
        (np.zeros((48, 64, 3)), "shape"),
        (np.zeros((48, 64), np.uint8), "16 bits"),
        (np.array([{}], object), "16 bits"),
        (np.zeros((2, 5000)), "too large"),
        (np.where(DEPTH > 690, 2047, DEPTH).astype(np.uint16), "disparity"),
    ],
)
def test_a_bad_array_names_the_cause(tmp_path, depth, cause):
    with pytest.raises(UnusableFile, match=cause):
        read(saved(tmp_path, depth))


def test_bad_files_name_the_cause(tmp_path):
    path = saved(tmp_path)
    with pytest.raises(UnusableFile, match="cut off"):
        read_capture(str(path), path.read_bytes()[:-9])
    preview = io.BytesIO()
    Image.new("L", (64, 48)).save(preview, "PNG")
    with pytest.raises(UnusableFile, match="16-bit"):
        read_capture(str(path), preview.getvalue())
    Image.new("RGB", (100, 80)).save(tmp_path / "a.color.jpg")
    with pytest.raises(UnusableFile, match="another size"):
        read(path)


def test_colour_from_another_viewpoint_is_registered(tmp_path):
    turn, shift = np.array([0.01, -0.03, 0.02]), np.array([52.0, 1, -2])
    ours, theirs = np.array([0.1, -0.05, 0.01, 0, 0]), np.array([-0.1, 0.05, 0.002, 0.004, 0.01])
    color = {"fx": 170, "fy": 170, "cx": 128, "cy": 100, "distortion": theirs.tolist()}
    color |= {"rotation": cv2.Rodrigues(turn)[0].tolist(), "translation_mm": shift.tolist()}
    # Each colour pixel holds its own coordinates, so the registered picture tells where it was sampled.
    u, v = np.meshgrid(np.arange(256), np.arange(200))
    Image.fromarray(np.dstack([u, v, u * 0]).astype(np.uint8)).save(tmp_path / "a.color.png")

    capture = read(saved(tmp_path, camera=CAMERA | {"distortion": ours.tolist(), "color": color}))

    pixels = np.array([[5.0, 7], [32, 24], [55, 40]])
    rays = cv2.undistortPoints(pixels, np.array([[58, 0, 31.5], [0, 58, 23.5], [0, 0, 1]]), ours).reshape(-1, 2)
    at = pixels[:, 1].astype(int), pixels[:, 0].astype(int)
    points = np.column_stack([rays, np.ones(3)]) * DEPTH[at][:, None]
    expected = cv2.projectPoints(points, turn, shift, np.array([[170.0, 0, 128], [0, 170, 100], [0, 0, 1]]), theirs)[0]
    np.testing.assert_allclose(capture.color[at][:, :2], expected.reshape(-1, 2), atol=0.6)


def test_a_real_kinect_frame_with_its_opencv_calibration(tmp_path):
    shutil.copy(needs.data("depth/kinect2-room-calibration.yaml"), tmp_path)
    (tmp_path / "camera.json").write_text('{"depth_units_per_metre": 1000}')
    capture = read_capture(str(tmp_path / "room.depth.png"), needs.data("depth/kinect2-room-1.png").read_bytes())
    assert capture.depth.shape == (424, 512)
    assert (capture.calibration.fx, capture.calibration.distortion[0]) == pytest.approx((378.4166, 0.102083), abs=1e-4)
