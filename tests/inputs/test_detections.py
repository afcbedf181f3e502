import json

import pytest

from wildprint.connectors.detections import apply_detections
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import Box, Label, MediaFile

LEFT, RIGHT = Box(0.1, 0.2, 0.3, 0.4), Box(0.6, 0.2, 0.3, 0.4)


def found(box=LEFT, category="1", conf=0.9, **more):
    return {"category": category, "conf": conf, "bbox": list(box), **more}


@pytest.fixture
def apply(tmp_path):
    def apply(images, *paths, labels=()):
        entries = [{"file": name, "detections": boxes} for name, boxes in images.items()]
        (tmp_path / "md.json").write_text(json.dumps({"images": entries}))
        return list(apply_detections((MediaFile(path, 1, 1, labels=labels) for path in paths), tmp_path / "md.json"))

    return apply


def test_animals_empty_frames_failures_and_files_it_never_saw(apply):
    images = {"a.jpg": [found(), found(RIGHT), found(conf=0.1)], "b.jpg": [], "c.jpg": None}
    files = apply(images, "/x/a.jpg", "/x/b.jpg", "/x/c.jpg", "/x/d.jpg")
    assert [file.detected for file in files] == [True, True, False, False]
    assert [file.labels for file in files] == [(Label(LEFT), Label(RIGHT)), (), (), ()]


@pytest.mark.parametrize(
    ("boxes", "animals", "private"),
    [
        ([found(), found(RIGHT, "2", 0.06)], [LEFT], [RIGHT]),
        ([found(), found(RIGHT, "3", 0.5)], [LEFT], [RIGHT]),
        ([found(), found(LEFT, "2", 0.06)], [LEFT], []),
        ([found(conf=0.3), found(LEFT, "2", 0.1)], [], [LEFT]),
        ([found(), found(LEFT, 2, 0.3)], [], [LEFT]),
    ],
)
def test_people_and_vehicles_are_private(apply, boxes, animals, private):
    (file,) = apply({"a.jpg": boxes}, "/x/a.jpg")
    assert ([label.box for label in file.labels], list(file.private_boxes)) == (animals, private)


def test_paths_from_a_windows_machine(apply):
    images = {"D:\\Traps\\A\\100RECNX\\IMG_1.JPG": [found()], "D:\\Traps\\B\\100RECNX\\IMG_1.JPG": [found(RIGHT)]}
    files = apply(images, *(f"/data/{station}/100RECNX/img_1.jpg" for station in "ABC"))
    assert [file.labels for file in files] == [(Label(LEFT),), (Label(RIGHT),), ()]


def test_one_cards_boxes_never_land_on_another_card(apply, tmp_path):
    with pytest.raises(WildprintError, match=r"could be /x/A/IMG_1\.JPG or /x/B/IMG_1\.JPG"):
        apply({"IMG_1.JPG": [found()]}, "/x/A/IMG_1.JPG", "/x/B/IMG_1.JPG")
    beside = apply({"IMG_1.JPG": [found()]}, "/x/B/IMG_1.JPG", f"{tmp_path}/IMG_1.JPG")
    named = apply({"E:/A/IMG_1.JPG": [found()]}, "/x/B/IMG_1.JPG", "/x/A/IMG_1.JPG")
    assert [file.detected for file in beside + named] == [False, True, False, True]


def test_a_name_takes_the_box_of_a_lone_animal_only(apply):
    name = (Label(individual="T1"),)
    one, two = apply({"a.jpg": [found()], "b.jpg": [found(), found(RIGHT)]}, "/a.jpg", "/b.jpg", labels=name)
    assert (one.labels, two.labels) == ((Label(LEFT, "T1"),), name)


def test_a_video_keeps_its_best_eight_frames(apply):
    boxes = [found(conf=0.9 if frame % 10 == 3 else 0.5, frame_number=frame) for frame in range(80)]
    (file,) = apply({"v.mp4": boxes}, "/x/v.mp4")
    assert [label.frame for label in file.labels] == list(range(3, 80, 10))


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ({"other.jpg": []}, "describes none of these files: it has 'other.jpg'"),
        ({}, "lists no images"),
        ({"a.jpg": [found((10, 10, 200, 100))]}, "must run from 0 to 1"),
        ({"a.jpg": [{"category": "1", "conf": 1}]}, "not MegaDetector JSON: it has no 'images.0.detections.0.bbox'"),
    ],
)
def test_faults_name_their_cause(apply, images, cause):
    with pytest.raises(WildprintError, match=cause):
        apply(images, "/x/a.jpg")
