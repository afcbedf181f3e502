"""The secr and camtrapR exports."""

import math
from datetime import date
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.population.fieldwork import left_out, table
from wildprint.connectors.exports.flanks import surely_distinct
from wildprint.schemas.errors import WildprintError


def fields(path):
    return [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]


def captures(folder):
    return [" ".join(row[1:]) for row in fields(folder / "captures.txt")]


def traps(folder):
    return {row[0]: [float(cell) for cell in row[1:]] for row in fields(folder / "traps.txt")}


def test_secr_holds_each_capture_and_stations_in_metres(surveyed, tmp_path):
    report = surveyed.project.export("secr", tmp_path)
    assert captures(tmp_path) == [
        *("Asha 2 River", "Asha 3 Ridge", "Bheem 4 River", "Bheem 6 Saltlick", "Chandni 2 Ridge"),
        *("Chandni 4 Saltlick", "Durga 3 Saltlick", "Farah 5 Ridge", "Farah 6 River"),
    ]
    detectors = traps(tmp_path)
    assert {name: row[2:] for name, row in detectors.items()} == {
        name: [1] * 6 for name in ("Ridge", "River", "Saltlick")
    }
    assert math.dist(detectors["River"][:2], detectors["Ridge"][:2]) == pytest.approx(3247, abs=5)
    assert left_out(report) == {"encounters with no date": 10}
    assert "occasions of 24 hours, from 2025-02-10 00:00" in (tmp_path / "README.txt").read_text()


def test_occasions_have_the_stated_length_start_and_period(surveyed, tmp_path):
    days = {"first_day": date(2025, 2, 11), "last_day": date(2025, 2, 13)}
    report = surveyed.project.export("secr", tmp_path, occasion_days=2, occasion_start=12, **days)
    assert captures(tmp_path) == [
        "Asha 1 Ridge",
        "Bheem 1 River",
        "Chandni 1 Ridge",
        "Chandni 2 Saltlick",
        "Durga 1 Saltlick",
    ]
    assert traps(tmp_path)["River"][2:] == [1, 0.5]
    assert left_out(report)["encounters outside the days asked for"] == 4


def test_effort_follows_the_deployments_and_what_lies_outside_is_told(survey, tmp_path):
    def change(stays):
        stays[0]["end"] = "2025-02-14 06:00"  # the camera that faces it stays
        ridge = stays[2] | {"end": "2025-02-11 18:00"}, stays[2] | {"start": "2025-02-14 00:00"}
        unseen = stays[3] | {"camera": "X", "station": "Quiet", "latitude": 22.29}
        return [*stays[:2], *ridge, stays[3] | {"latitude": "", "longitude": ""}, unseen]

    survey.redeploy(change)
    report = survey.project.export("secr", tmp_path / "secr")
    assert {name: row[2:] for name, row in traps(tmp_path / "secr").items()} == {
        "Quiet": [1] * 6,
        "Ridge": [1, 0.75, 0, 0, 1, 1],
        "River": [1] * 6,
    }
    assert left_out(report) == {
        "encounters with no date": 10,
        "encounters dated outside their deployment": 1,
        "stations with no coordinates": 1,
        "encounters at stations with no coordinates or dates": 3,
    }
    survey.project.export("camtrapr", tmp_path / "camtrapr")
    ridge = table(tmp_path / "camtrapr/camtraps.csv")[1]
    assert (ridge["Problem1_from"], ridge["Problem1_to"]) == ("2025-02-11 18:00:00", "2025-02-14 00:00:00")


def test_a_mistyped_camera_is_told_and_never_becomes_a_station_where_nothing_passed(survey, tmp_path):
    survey.redeploy(lambda stays: [*stays[:2], stays[2] | {"camera": "WP003"}, stays[3]])
    warnings = [line["value"] for line in survey.project.status().to_pylist() if line["warning"]]
    assert "no deployment names 1 camera: WP0003" in warnings
    with pytest.raises(WildprintError, match="Ridge has no files, and no deployment names the camera WP0003"):
        survey.project.export("secr", tmp_path / "secr")


def test_a_given_grid_is_kept_and_an_open_deployment_needs_a_last_day(survey, tmp_path):
    def change(stays):
        return [
            {
                "camera": stay["camera"],
                "station": stay["station"],
                "start": stay["start"],
                "utm_x": 1000 * len(stay["station"]),
                "utm_y": 7,
            }
            for stay in stays
        ]

    survey.redeploy(change)
    with pytest.raises(WildprintError, match="--last-day"):
        survey.project.export("secr", tmp_path / "out")
    survey.project.export("secr", tmp_path / "out", last_day=date(2025, 2, 16))
    assert traps(tmp_path / "out")["Saltlick"] == [8000, 7, *[1] * 7]


def test_a_station_in_two_places_is_refused(survey, tmp_path):
    survey.redeploy(lambda stays: [stays[0] | {"latitude": 22.3}, *stays[1:]])
    with pytest.raises(WildprintError, match=r"station River are 2,1\d\d m apart"):
        survey.project.export("secr", tmp_path / "out")


def test_unreviewed_encounters_are_left_out_only_when_allowed(survey, tmp_path):
    survey.unname_stranger()
    for format, options in (("secr", {}), ("camtrapr", {"include_matched": True})):
        with pytest.raises(WildprintError, match=r"unreviewed encounters \(2 of 9\).*--allow-unreviewed"):
            survey.project.export(format, tmp_path / "out", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["project"]
    report = survey.project.export("secr", tmp_path / "out", allow_unreviewed=True)
    assert left_out(report)["encounters that await review"] == 2


def test_unlinked_flanks_count_once_until_they_are_linked(survey, tmp_path):
    survey.project.decide("split", *survey.sightings_of("Chandni", "Ridge"), name="Rightie")
    survey.project.decide("split", *survey.sightings_of("Chandni", "Saltlick"), name="Leftie")

    def counted(name, **options):
        survey.project.export("secr", tmp_path / name, **options)
        return {line.split()[0] for line in captures(tmp_path / name)} - {"Asha", "Bheem", "Durga", "Farah"}

    assert counted("default") == {"Leftie"}
    assert "Rightie" in (tmp_path / "default/README.txt").read_text()
    assert counted("right", flank="right") == {"Rightie"}
    survey.project.decide("link", "Leftie", "Rightie")
    assert counted("linked") == {"Rightie"}
    assert len(captures(tmp_path / "linked")) == 9


@given(
    st.dictionaries(
        st.text("abcdef", max_size=2), st.frozensets(st.sampled_from(["left", "right", "coat", "print"]), min_size=1)
    )
)
def test_any_two_counted_animals_could_have_been_compared(animals):
    counted = surely_distinct(animals)
    for one, other in combinations([animals[name] for name in counted], 2):
        both_flanks_and_an_unknown = any(
            a >= {"left", "right"} and "coat" in b for a, b in ((one, other), (other, one))
        )
        assert one & other or both_flanks_and_an_unknown
    assert len(counted) >= max(
        sum(flank in marks for marks in animals.values()) for flank in ("left", "right", "print")
    )


def test_camtrapr_has_its_columns_and_times_between_records(survey, tmp_path):
    survey.project.decide("merge", "Bheem", "Asha")
    survey.project.export("camtrapr", tmp_path / "records.csv")
    records = table(tmp_path / "records.csv")
    assert " ".join(records[0]) == (
        "Station Species Individual DateTimeOriginal Date Time "
        "delta.time.secs delta.time.mins delta.time.hours delta.time.days Directory FileName"
    )
    at_river = [list(row.values())[2:10] for row in records if row["Station"] == "River"]
    assert at_river[:2] == [
        ["Asha", "2025-02-11 08:07:11", "2025-02-11", "08:07:11", "0", "0.0", "0.0", "0.0"],
        ["Asha", "2025-02-13 08:21:33", "2025-02-13", "08:21:33", "173662", "2894.4", "48.2", "2.0"],
    ]
    assert len(table(tmp_path / "records-camtraps.csv")) == 3
