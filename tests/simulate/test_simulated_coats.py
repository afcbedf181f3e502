import csv
from collections import Counter
from datetime import datetime

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from wildprint.pipeline.simulate.coats import photograph, simulated_coat
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg
from wildprint.pipeline.simulate.survey import KNOWN, STRANGER, simulate_survey


def test_a_photograph_depends_on_its_arguments_alone():
    first = photograph(3, 1)
    others = [photograph(4, 1), photograph(3, 2), photograph(3, 1, "right"), photograph(3, 1, species="zebra")]
    assert np.array_equal(first, photograph(3, 1))
    assert not any(np.array_equal(first, other) for other in others)


def test_stripes_lie_inside_the_mask_and_a_deer_has_none():
    def contrast(species):
        coat = simulated_coat(0, 0, species=species)
        inside = cv2.erode(coat.mask, np.ones((9, 9))) == 255
        return np.abs(cv2.Sobel(coat.image[..., 0], cv2.CV_32F, 1, 0))[inside].mean()

    assert min(contrast("tiger"), contrast("zebra")) > 5 * contrast("deer")


@pytest.mark.parametrize("infrared", [False, True])
@pytest.mark.parametrize("x", [0.05, 0.5])
def test_a_frame_differs_from_an_empty_one_in_the_true_box_alone(infrared, x):
    empty, no_boxes = trap_frame(1, 0, size=(400, 300), infrared=infrared)
    frame, [box] = trap_frame(1, 1, [Visitor(0, x=x, species="zebra")], (400, 300), infrared)
    changed = cv2.boundingRect((cv2.absdiff(frame, empty).max(axis=2) > 30).astype(np.uint8))
    assert no_boxes == []
    assert np.allclose(np.divide(changed, (400, 300, 400, 300)), box, atol=0.04)


def test_an_animal_out_of_view_has_no_box():
    assert trap_frame(1, 0, [Visitor(0, x=-1), Visitor(0, x=2)], (400, 300))[1] == []


def test_a_jpeg_carries_time_and_serial_number(tmp_path):
    write_jpeg(tmp_path / "card" / "a.jpg", photograph(0, 0), datetime(2025, 2, 3, 4, 5, 6), "X1")
    with Image.open(tmp_path / "card" / "a.jpg") as picture:
        details = picture.getexif().get_ifd(ExifTags.IFD.Exif)
    assert details[ExifTags.Base.DateTimeOriginal] == "2025:02:03 04:05:06"
    assert details[ExifTags.Base.BodySerialNumber] == "X1"


def test_a_survey_tells_the_truth_about_its_files(tmp_path):
    survey = simulate_survey(tmp_path)
    assert sorted(survey.cards.rglob("*.JPG")) == survey.frames
    assert sorted(folder.name for folder in survey.known.iterdir()) == sorted(KNOWN)
    assert Counter(sighting.individual for sighting in survey.sightings)[STRANGER] > 1
    assert len(survey.sightings) < len(survey.frames) / 2
    with survey.deployments.open() as file:
        deployments = {row["camera"]: row for row in csv.DictReader(file)}
    for sighting in survey.sightings:
        deployment = deployments[sighting.path.parents[1].name]
        assert deployment["station"] == sighting.station
        assert deployment["start"] < str(sighting.camera_time) < deployment["end"]
