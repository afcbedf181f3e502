from dataclasses import replace

import cv2
import numpy as np
import pytest

from wildprint.pipeline.capture import Recorder
from wildprint.pipeline.capture.guidance import Aim, aim
from wildprint.pipeline.capture.merging import merge
from wildprint.pipeline.capture.recorder import FRAMES_AWAY, FRAMES_MERGED
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print


def noisy(frame, count, seed=0):
    """Frames of one view, with 1.5 mm of noise and holes that flicker."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        seen = (frame.depth > 0) & (rng.random(frame.depth.shape, np.float32) > 0.02)
        yield replace(frame, depth=seen * (frame.depth + 1.5 * rng.standard_normal(frame.depth.shape, np.float32)))


def moved(frame, right=0, turn=0.0):
    motion = cv2.getRotationMatrix2D((320, 240), turn, 1) + np.array([[0, 0, right], [0, 0, 0]])
    return replace(frame, depth=cv2.warpAffine(frame.depth, motion, (640, 480), flags=cv2.INTER_NEAREST))


def finished(recorder, frames):
    return [step.finished for step in map(recorder.see, frames) if step.finished]


def test_advice(paw):
    u, _ = aim(paw).uv
    slope = 600 / (1 - 0.6 * (np.arange(640, dtype=np.float32) - 319.5) / 575.8) * np.ones((480, 1), np.float32)
    assert isinstance(aim(paw), Aim)
    assert "Too little depth" in aim(replace(paw, depth=paw.depth * 0))
    assert "Lower" in aim(replace(paw, depth=paw.depth * 2))
    assert "Raise" in aim(replace(paw, depth=paw.depth * 0.7))
    assert "straight down" in aim(replace(paw, depth=slope))
    assert "No print" in aim(simulate_print(None, 1).capture)
    assert "towards the right" in aim(moved(paw, right=round(385 - u)))


def test_merging_cuts_noise_and_ignores_strays(paw):
    frames = list(noisy(paw, FRAMES_MERGED))
    frames[3].depth[100:200, 100:200] = 300  # a passing insect
    merged = merge(frames).depth
    np.testing.assert_array_equal(merged > 0, paw.depth > 0)
    assert (merged - paw.depth).std() < 0.55
    assert np.abs(merged - paw.depth).max() < 4


def test_one_capture_per_print(paw):
    recorder, sand = Recorder(), [simulate_print(None, 1).capture] * FRAMES_AWAY
    assert len(finished(recorder, noisy(paw, 3 * FRAMES_MERGED))) == 1
    # Neither a wobble nor something passing before the sensor makes it a new print.
    assert not finished(recorder, [moved(paw, right=10)] * FRAMES_MERGED)
    assert not finished(recorder, [*sand, *noisy(paw, FRAMES_MERGED, seed=1)])
    next_step = simulate_print(simulate_foot(1), 2).capture
    assert len(finished(recorder, [*sand, *noisy(next_step, FRAMES_MERGED)])) == 1


@pytest.mark.parametrize(
    "move",
    [
        lambda frame, step: moved(frame, right=step - 7),
        lambda frame, step: moved(frame, turn=step / 2),
        lambda frame, step: replace(frame, depth=frame.depth * np.float32(1 + step / 1000)),
    ],
    ids=["sliding", "turning", "rising"],
)
def test_a_moving_view_is_never_kept(paw, move):
    steps = list(map(Recorder().see, (move(paw, step) for step in range(FRAMES_MERGED + 4))))
    assert set(steps) == {("Hold still", None)}
