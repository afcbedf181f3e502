"""Finding animals in whole frames, by the background and by their looks."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.locate.needs import model
from tests.needs import data
from wildprint.pipeline.locate.boxes import corners_of, overlap
from wildprint.pipeline.locate.finder import THUMBNAIL_SHAPE, Finder, thumbnail
from wildprint.pipeline.simulate.frames import Visitor, trap_frame

FAST = Finder("fast", "side")
PAIR = [Visitor(1, x=0.25, width=0.35), Visitor(2, "right", x=0.72, width=0.35)]


@pytest.fixture(scope="module")
def accurate():
    model()
    return Finder("accurate", "side")


@pytest.fixture(params=["fast", "accurate"])
def finder(request):
    return FAST if request.param == "fast" else request.getfixturevalue("accurate")


def frame(shot, *visitors, camera=1, **options):
    return trap_frame(camera, shot, visitors, (512, 320), caption=f"{shot * 1111111:09}", **options)


def backgrounds(*visitors, count=4, **options):
    return [thumbnail(frame(100 + shot, *visitors, **options)[0]) for shot in range(count)]


def assert_found(found, boxes):
    assert len(found.animals) == len(boxes)
    for box in boxes:
        assert max(overlap(corners_of(box), corners_of(animal.box)) for animal in found.animals) > 0.5


@pytest.mark.parametrize("infrared", [False, True])
@pytest.mark.parametrize("visitors", [[], PAIR[:1], PAIR])
def test_each_animal_gets_one_box(finder, visitors, infrared):
    picture, boxes = frame(0, *visitors, infrared=infrared)
    found = finder.find(picture, backgrounds(infrared=infrared))
    assert_found(found, boxes)
    assert found.settled


def test_an_animal_that_has_left_is_not_found(finder):
    assert not finder.find(frame(0)[0], backgrounds(PAIR[0], count=8) + backgrounds(count=2)).animals


def test_a_lingering_animal_is_found(finder):
    picture, boxes = frame(0, PAIR[0])
    assert_found(finder.find(picture, backgrounds(PAIR[0], count=5) + backgrounds(count=5)), boxes)


def test_a_small_thing_that_never_moves_is_scenery(accurate):
    statue = Visitor(1, width=0.07)
    picture = frame(0, statue)[0]
    flickers = [thumbnail(cv2.convertScaleAbs(picture, alpha=0.9 + step / 100)) for step in range(8)]
    assert accurate.find(picture, []).animals
    assert not accurate.find(picture, flickers).animals


def test_other_scenes_and_copies_of_the_frame_are_no_background():
    picture = frame(0, PAIR[0])[0]
    found = FAST.find(picture, [thumbnail(picture)] * 4 + backgrounds(camera=2))
    assert not found.animals and not found.settled


def test_a_passing_cloud_is_no_animal():
    shaded = frame(0)[0] * np.linspace(0.5, 0.9, 512)[:, None]
    assert not FAST.find(shaded.astype(np.uint8), backgrounds()).animals


def test_looks_alone_suffice_until_the_background_comes(accurate):
    picture, boxes = frame(0, *PAIR)
    found = accurate.find(picture, [])
    assert_found(found, boxes)
    assert not found.settled


@pytest.mark.parametrize("level", [0, 12, 255])
def test_a_featureless_frame_is_empty(finder, level):
    noise = np.random.default_rng(0).normal(level, 2, (5, 384, 512, 1)).clip(0, 255).astype(np.uint8).repeat(3, axis=3)
    assert not finder.find(noise[0], [thumbnail(other) for other in noise[1:]]).animals


def test_a_real_burst_holds_one_heron_in_every_frame(finder):
    files = sorted(data("cameras/camtrap-dp/example/media").glob("*.JPG"))
    frames = [cv2.imread(str(file), cv2.IMREAD_REDUCED_COLOR_4) for file in files]
    others = [thumbnail(each) for each in frames]
    assert [len(finder.find(each, others).animals) for each in frames] == [1] * 10


def test_the_order_of_backgrounds_changes_nothing():
    picture, others = frame(0, PAIR[0])[0], backgrounds(PAIR[1]) + backgrounds(infrared=True) + backgrounds()
    assert FAST.find(picture, others).animals
    assert FAST.find(picture, others) == FAST.find(picture, others[::-1])


@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 99))
def test_boxes_lie_inside_any_frame(height, width, seed):
    random = np.random.default_rng(seed)
    before = cv2.resize(random.integers(0, 256, (9, 9, 3), np.uint8), (width, height))
    now = before.copy()
    now[random.integers(height) :, random.integers(width) :] = random.integers(0, 256, 3)
    assert thumbnail(now).shape == THUMBNAIL_SHAPE
    for (x, y, w, h), confidence in FAST.find(now, [thumbnail(before)]).animals:
        assert 0 <= x < x + w <= 1 + 1e-9 and 0 <= y < y + h <= 1 + 1e-9 and 0 < confidence <= 1


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 700, 3)])
def test_a_sliver_of_a_frame_is_empty(accurate, shape):
    assert not accurate.find(np.full(shape, 90, np.uint8), backgrounds(count=1)).animals
