"""Files that are run again after people have corrected, retagged or copied them."""

import json
import os
import shutil
from datetime import timedelta

import pytest

from tests.surveys import NOON, enrolled_project, listing, photo, rows
from wildprint import Project
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg

FACTS = "SELECT sighting_id, station, local_time::VARCHAR, side FROM sightings"
STATIONS = "SELECT station, count(*) FROM media GROUP BY 1 ORDER BY 1"


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project", profile="fast", species="Panthera tigris")


def write_card(folder, hours_ahead=0, camera=0):
    for shot in range(14):
        frame, _ = trap_frame(camera, shot, [Visitor(0, "left")] if shot in (2, 9) else [])
        write_jpeg(folder / f"IMG_{shot:04}.JPG", frame, NOON + timedelta(hours=hours_ahead, minutes=10 * shot), None)
    return folder


def test_a_corrected_listing_corrects_its_files_once(project, tmp_path):
    row = {"path": photo(tmp_path / "a.jpg", 0, 0), "station": "Rvier", "date": "2024-03-01 08:00", "side": "right"}
    project.run(listing(tmp_path / "list.csv", [row]), cropped=True)
    ((key, *_),) = rows(project, FACTS)
    listed = listing(tmp_path / "list.csv", [row | {"station": "River", "date": "2025-03-01 08:00", "side": "left"}])
    assert project.run(listed, row["path"], cropped=True)["corrected"].to_pylist() == [1]
    for source in (listed, row["path"]):
        assert project.run(source, cropped=True)["files"].to_pylist() == [0]
    assert rows(project, FACTS) == [(key, "River", "2025-03-01 08:00:00", "left")]

    project.decide("new", key, name="Asha")
    project.run(listing(tmp_path / "list.csv", [{"path": row["path"], "station": "Ridge"}]), cropped=True)
    assert rows(project, FACTS + " WHERE individual = 'Asha'") == [(key, "Ridge", "2025-03-01 08:00:00", "left")]


def test_a_listing_after_a_search_gives_its_facts_and_leaves_the_boxes(project, tmp_path):
    project.run(card := write_card(tmp_path / "card"))
    before = rows(project, "SELECT sighting_id FROM sightings ORDER BY 1")
    project.run(
        listing(tmp_path / "list.csv", [{"path": path, "station": "River", "side": "R"} for path in card.iterdir()])
    )
    assert len(before) == 2
    assert (
        rows(project, "SELECT sighting_id FROM sightings WHERE station = 'River' AND side = 'right' ORDER BY 1")
        == before
    )


def test_times_shifted_in_place_move_the_encounters_and_a_reused_card_adds_its_own(project, tmp_path):
    visits = "SELECT hour(local_start), status = 'confirmed' FROM encounters ORDER BY 1"
    project.run(write_card(tmp_path / "card"))
    project.decide("new", *rows(project, "SELECT sighting_id FROM sightings ORDER BY local_time")[0])
    shutil.copytree(write_card(tmp_path / "card", hours_ahead=6), tmp_path / "archive" / "card")
    assert project.run(tmp_path / "archive", tmp_path / "card")["corrected"].to_pylist() == [14]
    assert rows(project, visits) == [(18, True), (19, False)]
    project.run(write_card(tmp_path / "card"))
    assert rows(project, visits) == [(12, True), (13, False)]
    project.run(write_card(tmp_path / "card", hours_ahead=24, camera=1))
    assert rows(project, "SELECT count(*) FROM media") == [(28,)]


def test_a_detector_that_comes_later_removes_the_people(project, tmp_path):
    project.run(card := write_card(tmp_path / "card"))
    images = [{"file": "IMG_0002.JPG", "detections": [{"category": "2", "conf": 0.9, "bbox": [0, 0, 1, 1]}]}]
    (tmp_path / "found.json").write_text(json.dumps({"images": images}))
    project.run(card, detections=tmp_path / "found.json")
    assert rows(project, "SELECT parse_filename(path) FROM sightings") == [("IMG_0009.JPG",)]
    assert rows(project, "SELECT (SELECT count(*) FROM stored.crops), count(*) FROM stored.thumbnails") == [(1, 13)]


def test_crops_that_were_first_run_as_whole_frames(project, tmp_path):
    crop = photo(tmp_path / "a.jpg", 0, 0)
    assert project.run(crop)["waiting"].to_pylist() == [1]
    assert project.run(crop, cropped=True)["new"].to_pylist() == [1]
    assert project.run(crop, cropped=True)["files"].to_pylist() == [0]


def test_a_listed_species_that_is_plainly_another_is_set_aside(project, tmp_path):
    names = ["Panthera tigris", "Panthera tigris altaica", "Panthera sp.", "tiger", "Panthera pardus", "Homo sapiens"]
    listed = [{"path": photo(tmp_path / f"{n}.jpg", n, 0), "species": name} for n, name in enumerate(names)]
    project.run(listing(tmp_path / "list.csv", listed), cropped=True)
    reasons = "SELECT list(set_aside_reason ORDER BY path) FROM sightings"
    assert rows(project, reasons) == [([None] * 4 + ["other species"] * 2,)]


@pytest.mark.parametrize("first", ["enrolled", "favourites", "backup"])
def test_a_copy_elsewhere_never_takes_a_frame_from_its_camera(project, tmp_path, first):
    cards = [
        photo(tmp_path / "cards" / place / f"{place}{n}.jpg", 0, n, seconds=len(place))
        for place in ("Ford", "Ridge")
        for n in range(3)
    ]
    folder = tmp_path / "copies" / "Asha"
    folder.mkdir(parents=True)
    for path in cards if first == "backup" else cards[2:4]:
        shutil.copy(path, folder)
    if first == "backup":
        photo(folder / "other.jpg", 1, 0, seconds=0)
    (project.enroll if first == "enrolled" else project.run)(folder.parent, cropped=True)
    project.run(tmp_path / "cards", cropped=True)
    for view in ("media", "sightings"):
        assert rows(project, STATIONS.replace("media", view))[-2:] == [("Ford", 3), ("Ridge", 3)]


def test_a_card_keeps_its_frames_from_several_favourites_and_from_a_larger_backup(project, tmp_path):
    card = write_card(tmp_path / "Ridge")
    for name, shot in (("Best", 2), ("Asha", 9)):
        (tmp_path / name).mkdir()
        project.run(shutil.copy(card / f"IMG_{shot:04}.JPG", tmp_path / name), cropped=True)
    project.run(card)
    photo(shutil.copytree(card, tmp_path / "backup") / "other.jpg", 1, 0)
    project.run(tmp_path / "backup")
    assert rows(project, STATIONS) == [("Ridge", 14), ("backup", 1)]


def test_the_copy_that_a_deployment_names_is_the_home(project, tmp_path):
    project.run(photo(tmp_path / "SD" / "a.jpg", 0, 0, seconds=0, serial="X1"), cropped=True)
    project.run(shutil.copytree(tmp_path / "SD", tmp_path / "camera7"), cropped=True)
    project.deployments(listing(tmp_path / "stations.csv", [{"camera": "camera7", "station": "River"}]))
    assert rows(project, STATIONS) == [("River", 1)]


@pytest.mark.parametrize("decision", [("reject", "Asha"), ("not-animal",), ("side", "right")])
def test_enrolling_again_leaves_what_a_person_decided(tmp_path, decision):
    project, state = enrolled_project(tmp_path), "SELECT sighting_id, status, side FROM sightings ORDER BY path"
    project.decide(*decision, rows(project, state)[0][0])
    decided = rows(project, state)
    os.utime(tmp_path / "known" / "0-0.jpg", (0, 0))
    rejected = project.enroll(tmp_path / "known.csv", cropped=True)["rejected"].to_pylist()
    assert (rows(project, state), rejected) == (decided, [decision[0] != "side"])


def test_an_animal_is_not_enrolled_in_two_boxes_of_one_picture(project, tmp_path):
    row = {"path": photo(tmp_path / "a.jpg", 0, 0), "individual": "Asha", "y": 0, "w": 0.4, "h": 1}
    for x in (0, 0.6):
        project.enroll(listing(tmp_path / "known.csv", [row | {"x": x}]))
    assert rows(project, "SELECT x FROM sightings") == [(0,)]
    assert "another box" in rows(project, "SELECT reason FROM rejects")[0][0]


def test_a_listing_and_a_detector_each_keep_their_say(project, tmp_path):
    card = write_card(tmp_path / "card")
    species = {"IMG_0002.JPG": "Panthera pardus", "IMG_0009.JPG": "Panthera tigris"}
    listed = [{"path": path, "side": "right", "species": species.get(path.name)} for path in sorted(card.iterdir())]
    labels, expected = (
        "SELECT side, set_aside_reason FROM sightings ORDER BY path",
        [("right", "other species"), ("right", None)],
    )
    project.run(listing(tmp_path / "list.csv", listed[1:]))
    project.run(card)  # the first frame changes the others' background
    assert rows(project, labels) == expected
    animal = {"category": "1", "conf": 0.9, "bbox": [0.2, 0.2, 0.6, 0.7]}
    (tmp_path / "found.json").write_text(json.dumps({"images": [{"file": "IMG_0002.JPG", "detections": [animal]}]}))
    assert project.run(card, detections=tmp_path / "found.json")["corrected"].to_pylist() == [1]
    assert project.run(tmp_path / "list.csv")["files"].to_pylist() == [0]
    assert rows(project, labels) == expected


def test_two_copies_are_both_heard(project, tmp_path):
    copies = photo(tmp_path / "a.jpg", 0, 0), photo(tmp_path / "b.jpg", 0, 0)
    project.run(*copies, cropped=True)
    listed = [{"path": copies[0], "station": "River"}, {"path": copies[1], "side": "right"}]
    project.run(listing(tmp_path / "list.csv", listed), cropped=True)
    assert rows(project, "SELECT station, side FROM sightings") == [("River", "right")]


def test_frames_whose_station_is_corrected_are_the_background_of_the_next(project, tmp_path):
    frames = sorted(write_card(tmp_path / "card").iterdir())
    for station, count in (("Rvier", 12), ("River", 12), ("River", 14)):
        project.run(listing(tmp_path / "list.csv", [{"path": path, "station": station} for path in frames[:count]]))
    assert rows(project, "SELECT station, count(*), bool_or(waiting) FROM media GROUP BY 1") == [("River", 14, False)]
