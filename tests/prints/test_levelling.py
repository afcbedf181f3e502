from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.prints_data import independent_normal, real_frames
from tests import needs
from wildprint.native import isa
from wildprint.native.level import back_project, render
from wildprint.pipeline.prints import Levelled, level
from wildprint.pipeline.prints.curves import area, to_points
from wildprint.pipeline.prints.finding import FRAME_UP
from wildprint.pipeline.prints.ground import fit_ground
from wildprint.pipeline.simulate.prints import KINECT, simulate_foot, simulate_print
from wildprint.schemas.rgbd import Calibration, Capture

WIDE_LENS = Calibration(256, 212, 190, 192, 127, 95, (0.1, -0.2, -0.01, 0.004, 0.05))


def rays_of(camera):
    """From OpenCV, so that the kernels' lens is checked against another's."""
    pixels = np.mgrid[: camera.height, : camera.width][::-1].reshape(2, -1).T.astype(float)
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    xy = cv2.undistortPoints(pixels[:, None], matrix, np.array(camera.distortion))[:, 0]
    return np.column_stack([xy, np.ones(len(xy))]).reshape(camera.height, camera.width, 3)


WIDE_RAYS = rays_of(WIDE_LENS)


@given(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5), st.floats(400, 1500))
def test_the_ground_is_found_despite_lens_holes_and_clutter(x, y, distance):
    normal = np.array([x, y, 1]) / np.linalg.norm([x, y, 1])
    depth = (distance / (WIDE_RAYS @ normal)).astype(np.float32)
    depth[80:130, 100:150] += 25
    depth[:, :50] *= 0.6
    depth[::7, ::3] = 0
    ground = fit_ground(Capture(depth, WIDE_LENS))
    assert np.degrees(np.arccos(min(1, ground.normal @ normal))) < 0.3
    assert ground.distance_mm == pytest.approx(distance, rel=0.003)


def test_the_lens_agrees_with_opencv():
    pixels = np.array([[30, 40, 1], [200, 180, 1], [127, 95, 1]], float)
    expected = WIDE_RAYS[pixels[:, 1].astype(int), pixels[:, 0].astype(int)]
    assert back_project(WIDE_LENS, pixels) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_a_print_at_any_turn_comes_out_centred_upright_and_to_scale(seed):
    foot = simulate_foot(seed)
    made = simulate_print(foot, seed, turn_degrees=180)
    levelled = level(made.capture)
    parts = {part: to_points(levelled.to_mm(levelled.from_frame(uv))) for part, uv in made.outlines.items()}
    heading = np.mean([parts[f"toe{n}"].mean() for n in range(1, 5)]) - parts["pad"].mean()
    assert levelled.depth.shape == levelled.color.shape[:2] == (300, 300)
    assert abs(np.angle(heading * 1j, deg=True)) < 15
    assert abs(np.concatenate(list(parts.values())).mean()) < 20
    assert area(parts["pad"]) == pytest.approx(area(foot["pad"][::3]), rel=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_bare_sand_gives_no_print(seed, model):
    capture = simulate_print(None, seed).capture
    assert level(capture) is None
    assert level(capture, model) is None


@pytest.mark.parametrize("radius", [12, 20, 35, 50])
def test_one_hole_is_no_print(radius):
    pit = {"pad": radius * np.exp(2j * np.pi * np.arange(48) / 48)}
    assert level(simulate_print(pit, radius, depth_mm=15).capture) is None


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0, np.nan, np.inf, -5, 600, 1e30]), st.integers(0, 99))
def test_senseless_frames_give_no_print(height, width, value, seed):
    rng = np.random.default_rng(seed)
    depth = np.where(rng.random((height, width)) < 0.7, value, rng.uniform(1, 5000, (height, width)))
    assert level(Capture(depth.astype(np.float32), replace(KINECT, width=width, height=height))) is None


def test_positions_map_to_the_frame_and_the_ground_and_back():
    levelled = level(simulate_print(simulate_foot(1), 1).capture)
    pixels = np.random.default_rng(0).uniform(60, 240, (200, 2))
    assert levelled.from_frame(levelled.to_frame(pixels)) == pytest.approx(pixels, abs=0.1)
    assert levelled.from_mm(levelled.to_mm(pixels)) == pytest.approx(pixels, abs=0.02)


@pytest.mark.parametrize("color", [True, False])
def test_a_stored_print_keeps_its_depth_and_cameras(color):
    capture = simulate_print(simulate_foot(2), 2).capture
    levelled = level(capture if color else replace(capture, color=None))
    data = levelled.to_bytes()
    stored = Levelled.from_bytes(data)
    pixels = np.array([[100.0, 120.0], [180.0, 200.0]])
    assert len(data) < 80_000
    assert np.array_equal(stored.depth, levelled.depth, equal_nan=True)
    assert np.array_equal(stored.to_frame(pixels), levelled.to_frame(pixels))
    assert np.abs(stored.color - levelled.color.astype(int)).mean() < 4 if color else stored.color is None
    assert stored.shaded()[levelled.depth > 4].mean() < stored.shaded()[levelled.depth < 1].mean()


def test_every_instruction_set_renders_the_same():
    capture = simulate_print(simulate_foot(3), 3).capture
    ground = fit_ground(capture)
    view = ground.view(ground.aimed_at(), FRAME_UP, 500, 2, 300)
    depth, color = render(capture, view, 3, color=True)
    for name in isa.supported():
        with isa.forced(name):
            other_depth, other_color = render(capture, view, 3, color=True)
        assert np.array_equal(other_depth, depth, equal_nan=True)
        assert np.array_equal(other_color, color)
    with pytest.raises(ValueError, match="not registered"):
        render(replace(capture, color=capture.color[1:]), view, 3, color=True)


def test_real_frames_level_like_an_independent_fit_and_give_no_print(model):
    needs.data("depth")
    for name, (capture, ground_only) in real_frames().items():
        assert level(capture) is None, name
        assert level(capture, model) is None, name
        assert level(ground_only) is None, name
        turn = np.degrees(np.arccos(min(1, fit_ground(ground_only).normal @ independent_normal(ground_only))))
        assert turn < 0.5, name
