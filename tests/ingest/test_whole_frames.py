import json
import random
from datetime import timedelta

import numpy as np
import pytest

from tests.surveys import NOON, enrolled_project, listing, photo, rows
from wildprint import Project
from wildprint.connectors.pictures import decode_crop
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg

VISITS = {
    1: [Visitor(0, "left")],
    14: [Visitor(1, "left")],
    20: [Visitor(2, "left", 0.25, width=0.3), Visitor(0, "left", 0.75, width=0.3)],
}
RESULTS = "SELECT sighting_id, path, x, y, w, h, status, individual, encounter_id FROM sightings ORDER BY 1"


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    for shot in range(24):
        frame, _ = trap_frame(0, shot, VISITS.get(shot, []))
        write_jpeg(folder / f"IMG_{shot:04}.JPG", frame, NOON + timedelta(minutes=10 * shot), "CAM1")
    whole = (folder / "IMG_0012.JPG").read_bytes()
    (folder / "IMG_0012.JPG").write_bytes(whole[: len(whole) // 2])
    return sorted(folder.iterdir())


def test_batching_and_order_change_nothing(card, tmp_path):
    at_once, piecemeal = enrolled_project(tmp_path), enrolled_project(tmp_path / "again")
    at_once.run(card[0].parent)
    first_choices = "SELECT individual FROM identifications JOIN sightings s USING (sighting_id, path) WHERE rank = 1"
    found = rows(at_once, first_choices.replace("individual", "identifications.individual") + " ORDER BY path, x")
    assert found == [("Asha",), ("Bheem",), ("Chandni",), ("Asha",)]

    assert piecemeal.run(card[1])["waiting"].to_pylist() == [1]
    shuffled = random.Random(0).sample(card, len(card))
    for start in range(0, len(card), 6):
        piecemeal.run(*shuffled[start : start + 6])
    for query in (
        RESULTS.replace("ORDER", "WHERE status <> 'confirmed' ORDER"),
        "SELECT media_id, background, waiting FROM stored.media ORDER BY 1",
    ):
        assert rows(piecemeal, query) == rows(at_once, query)


def test_a_frame_that_waited_for_its_background_keeps_its_listed_side_and_species(card, tmp_path):
    project = Project.init(tmp_path / "project", profile="fast")
    project.run(listing(tmp_path / "first.csv", [{"path": card[1], "side": "left", "species": "tiger"}]))
    assert rows(project, "SELECT side FROM sightings") == []
    project.run(*card[2:12])
    assert rows(project, "SELECT side, species FROM sightings") == [("left", "tiger")]


def test_an_animal_in_a_whole_frame_is_not_called_new_while_the_species_is_unknown(card, tmp_path):
    project = Project.init(tmp_path / "project", profile="fast")
    project.run(card[0].parent)
    assert rows(project, "SELECT DISTINCT status FROM sightings") == [("review",)]
    assert project.run(photo(tmp_path / "crop.jpg", 0, 0), cropped=True)["new"].to_pylist() == [1]


def test_enrolment_asks_for_a_box_where_a_frame_shows_several(card, tmp_path):
    project = Project.init(tmp_path / "project", profile="fast")
    project.run(card[0].parent)
    project.enroll(listing(tmp_path / "known.csv", [{"path": card[shot], "individual": "Bheem"} for shot in (14, 20)]))
    assert rows(project, "SELECT path FROM sightings WHERE status = 'confirmed'") == [(str(card[14]),)]
    assert rows(project, "SELECT path FROM rejects WHERE reason LIKE '%several animals%'") == [(str(card[20]),)]


def test_a_frame_that_a_person_has_decided_on_keeps_its_sighting_and_stops_waiting(card, tmp_path):
    project = Project.init(tmp_path / "project", profile="fast")
    project.run(*card[:4])
    ((sighting,),) = rows(project, "SELECT sighting_id FROM sightings WHERE path = ?", str(card[1]))
    project.decide("new", sighting)
    project.run(*card[:12])
    assert rows(project, "SELECT sighting_id FROM sightings WHERE path = ?", str(card[1])) == [(sighting,)]
    assert rows(project, "SELECT count(*), count(*) FILTER (waiting) FROM media") == [(12, 0)]


def test_people_that_a_detector_reports_are_neither_identified_nor_kept(card, tmp_path):
    animal, person = (
        {"category": "1", "conf": 0.9, "bbox": [0.2, 0.2, 0.6, 0.7]},
        {"category": "2", "conf": 0.9, "bbox": [0, 0, 0.5, 1]},
    )
    images = [{"file": card[1].name, "detections": [animal, person]}, {"file": card[14].name, "detections": [person]}]
    (tmp_path / "found.json").write_text(json.dumps({"images": images}))
    project = Project.init(tmp_path / "project", profile="fast")
    project.run(card[1], card[14], detections=tmp_path / "found.json")
    ((image,),) = rows(project, "SELECT image FROM stored.crops")
    crop = decode_crop(image)
    assert np.ptp(crop[:, : crop.shape[1] // 2 - 16]) < 4 < np.ptp(crop[:, crop.shape[1] // 2 :])
    assert rows(project, "SELECT count(*) FROM stored.thumbnails") == [(0,)]
