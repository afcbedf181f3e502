import shutil

from tests.surveys import enrolled_project, listing, photo, rows
from wildprint import Project


def test_folders_name_individuals_and_names_stay_text(tmp_path):
    for animal, name in enumerate(("007", "NA")):
        photo(tmp_path / "known" / name / "1.jpg", animal, 0)
    photo(tmp_path / "known" / "loose.jpg", 3, 0)
    project = Project.init(tmp_path / "project", profile="fast")
    project.enroll(tmp_path / "known", cropped=True)
    assert rows(project, "SELECT individual, status FROM sightings ORDER BY 1") == [
        ("007", "confirmed"),
        ("NA", "confirmed"),
    ]
    assert "no individual is named" in rows(project, "SELECT reason FROM rejects")[0][0]
    assert project.enroll(tmp_path / "known", cropped=True)["enrolled"].to_pylist() == [0]


def test_enrolling_a_picture_that_was_run_confirms_its_sighting(tmp_path):
    project, path = enrolled_project(tmp_path), photo(tmp_path / "a.jpg", 7, 0)
    project.run(path, cropped=True)
    project.enroll(listing(tmp_path / "more.csv", [{"path": path, "individual": "Durga", "side": "R"}]), cropped=True)
    found = rows(project, "SELECT status, individual, side FROM sightings WHERE path = ?", str(path))
    assert found == [("confirmed", "Durga", "right")]


def test_one_picture_under_two_names_and_look_alike_names_are_refused(tmp_path):
    project = enrolled_project(tmp_path)
    copy = shutil.copy(tmp_path / "known" / "0-0.jpg", tmp_path / "a.jpg")
    more = [{"path": copy, "individual": "Bheem"}, {"path": photo(tmp_path / "b.jpg", 0, 9), "individual": "ASHA"}]
    project.enroll(listing(tmp_path / "more.csv", more), cropped=True)
    first, second = (reason for (reason,) in rows(project, "SELECT reason FROM rejects ORDER BY path"))
    assert "is confirmed as Asha" in first
    assert "only in letter case" in second
    assert rows(project, "SELECT count(*) FROM sightings") == [(6,)]


def test_references_are_a_recent_and_varied_few_for_each_flank(tmp_path):
    project, day = Project.init(tmp_path / "project", profile="fast", references_per_flank=2), 86_400
    shots = [("left", 0), ("left", day), ("left", 2 * day), ("left", 2 * day + 1), ("right", 0)]
    known = [
        {"path": photo(tmp_path / f"{shot}.jpg", 0, shot, side, seconds), "individual": "Asha", "side": side}
        for shot, (side, seconds) in enumerate(shots)
    ]
    project.enroll(listing(tmp_path / "known.csv", known), cropped=True)
    chosen = rows(project, "SELECT side, day(camera_time) FROM catalog JOIN media USING (path) ORDER BY ALL")
    assert chosen == [("left", 2), ("left", 3), ("right", 1)]


def test_each_box_of_a_frame_is_one_animal(tmp_path):
    project, path = Project.init(tmp_path / "project", profile="fast"), photo(tmp_path / "herd.jpg", 7, 0)

    def boxes(*animals):
        listed = [{"path": path, "x": x, "y": 0, "w": 0.4, "h": 1, "individual": name} for x, name in animals]
        return listing(tmp_path / "boxes.csv", listed)

    project.run(boxes((0, "")))
    project.enroll(boxes((0.1, "Asha"), (0.6, "Asha")))
    assert "same individual" in rows(project, "SELECT reason FROM rejects")[0][0]
    project.enroll(boxes((0.6, "Asha")))
    assert rows(project, "SELECT individual FROM sightings ORDER BY x") == [(None,), ("Asha",)]
    project.enroll(boxes((0.1, "Bheem"), (0.01, "Chandni")))
    assert rows(project, "SELECT individual FROM sightings ORDER BY x") == [("Chandni",), ("Bheem",), ("Asha",)]


def test_trails_of_two_measurement_tables_with_one_name_stay_apart(tmp_path):
    tables = []
    for year in (2025, 2026):
        (tmp_path / str(year)).mkdir()
        measured = [{"trail": "1", "length": year + step, "width": 90 + step, "pad": 50 - step} for step in (0, 1)]
        tables.append(listing(tmp_path / str(year) / "prints.csv", measured))
    project = Project.init(tmp_path / "project", profile="fast")
    project.run(*tables)
    assert rows(project, "SELECT sightings FROM encounters") == [(2,), (2,)]
