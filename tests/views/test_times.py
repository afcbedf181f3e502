from datetime import UTC, datetime, timedelta

from tests.surveys import NOON, listing, rows
from tests.views.facts import project_with, seen
from wildprint.connectors.store.store import Store
from wildprint.schemas.keys import key_of

DAY = 86_400


def test_a_time_in_an_unknown_zone_is_not_an_instant(tmp_path):
    project = project_with(tmp_path, [seen("a", 0)])
    assert rows(project, "SELECT camera_time, local_time, captured_at FROM media") == [(NOON, NOON, None)]
    assert rows(project, "SELECT started_at, local_start FROM encounters WHERE station = 'cam'") == [(None, NOON)]
    assert "time zone" in project.status()["topic"].to_pylist()


def test_a_later_zone_and_offset_correct_every_view(tmp_path):
    project = project_with(tmp_path / "project", [seen("a", 0, "matched", "A")], timezone="UTC")
    stay = {"camera": "cam", "station": "River", "timezone": "Asia/Kolkata", "clock_offset": "-12:00"}
    project.deployments(listing(tmp_path / "deployments.csv", [stay]))
    true_time = datetime(2026, 2, 28, 18, 30, tzinfo=UTC)
    assert rows(project, "SELECT station, camera_time, captured_at FROM media") == [("River", NOON, true_time)]
    assert rows(project, "SELECT started_at, ended_at FROM encounters WHERE station = 'River'") == [(true_time,) * 2]
    assert rows(project, "SELECT first_seen FROM individuals WHERE individual = 'A'") == [(true_time,)]


def test_a_files_own_offset_outranks_the_zone(tmp_path):
    project = project_with(tmp_path, [seen("a", 0, utc_offset_s=0)], timezone="Africa/Nairobi")
    assert rows(project, "SELECT captured_at, local_time FROM media") == [
        (NOON.replace(tzinfo=UTC), NOON.replace(hour=15))
    ]


def test_a_moved_camera_is_placed_by_its_corrected_time(tmp_path):
    def stay(station, first_day, clock_offset_s=0):
        start = NOON + timedelta(first_day)
        dates = {"started_at": start, "ended_at": start + timedelta(9)}
        return {"camera": "CAM", "station": station, "clock_offset_s": clock_offset_s, **dates}

    sightings = [seen("a", DAY), seen("b", 11 * DAY), seen("c", -344 * DAY), seen("d", 50 * DAY), seen("e")]
    project = project_with(tmp_path, sightings, [stay("First", 0), stay("Second", 10), stay("Third", 20, 365 * DAY)])
    assert rows(project, "SELECT station, outside_deployment FROM media ORDER BY path") == [
        ("First", False),
        ("Second", False),
        ("Third", False),
        ("Second", True),
        ("cam", False),
    ]


def test_cameras_with_like_named_folders_stay_apart(tmp_path):
    project = project_with(tmp_path, [seen("a", 0, camera="east/cam1"), seen("b", 0, camera="west/cam1")])
    assert rows(project, "SELECT camera FROM media ORDER BY 1") == [("/cards/east/cam1",), ("/cards/west/cam1",)]


def test_status_points_out_wrong_clocks(tmp_path):
    sightings = [
        *(seen(f"right{day}", day * DAY, camera="right", infrared=False) for day in range(4)),
        *(seen(f"flipped{day}", (day + 0.5) * DAY, camera="flipped", infrared=False) for day in range(4)),
        seen("year", -365 * DAY, camera="year"),
        seen("future", 40_000 * DAY, camera="future"),
        seen("fine", 0, camera="fine"),
    ]
    status = project_with(tmp_path, sightings, timezone="UTC").status().to_pylist()
    assert [line["value"].split()[1] for line in status if line["topic"] == "clock"] == ["flipped", "future", "year"]


def test_cameras_that_are_numbered_afresh_at_each_station_find_their_deployments(tmp_path):
    stays = [{"camera": f"{station}/1", "station": station, "timezone": "UTC"} for station in ("Ford", "Ridge")]
    project = project_with(tmp_path, [], stays)
    with Store(tmp_path).transaction() as transaction:
        listed = {"listed_station": "Ridge", "listed_camera": "1", "folder": "/renamed"}
        transaction.append("cameras", [{"camera_key": key_of("cam"), **listed}])
        transaction.append("media", [seen("a", 0)])
    assert rows(project, "SELECT station, deployment_id FROM media") == [("Ridge", 2)]
