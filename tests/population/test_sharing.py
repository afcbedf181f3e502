"""The Camtrap DP, Wildbook and CSV exports, and what all exports have in common."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from tests import needs
from tests.population.fieldwork import left_out, table
from tests.surveys import command, listing, rows
from wildprint import Project
from wildprint.connectors.exports import wildbook
from wildprint.connectors.exports.codes import codes_for, survives_guessing
from wildprint.connectors.exports.options import FORMATS
from wildprint.pipeline.simulate.coats import photograph
from wildprint.schemas.errors import WildprintError

AWKWARD = {"Asha": "NA", "Bheem": "NONE", "Chandni": "007", "Durga": '=Zoë #1, "a_b"', "Farah": "id-NA"}
STATIONS = {"River": "River_bend #2", "Ridge": "NA", "Saltlick": "-salt__lick"}


def rename_awkwardly(survey):
    for name, new_name in AWKWARD.items():
        survey.project.decide("rename", name, new_name)
    survey.redeploy(lambda stays: [stay | {"station": STATIONS[stay["station"]]} for stay in stays])


def test_camtrap_dp_meets_the_standards_schemas(survey, tmp_path):
    import frictionless
    import jsonschema

    standard, out = needs.data("cameras/camtrap-dp"), tmp_path / "out"
    rename_awkwardly(survey)
    survey.unname_stranger()
    survey.project.export("camtrap-dp", out)
    package = json.loads((out / "datapackage.json").read_text())

    # The profile's two remote references are left out: frictionless checks the data package's own rules below.
    profile = json.loads((standard / "camtrap-dp-profile.json").read_text())
    del profile["allOf"][0], profile["allOf"][0]["properties"]["spatial"]["$ref"]
    jsonschema.validate(package, profile)
    del package["profile"]
    for resource in package["resources"]:
        resource["schema"] = json.loads((standard / resource["schema"].rpartition("/")[2]).read_text())
    report = frictionless.Package(package, basepath=str(out)).validate()
    assert report.flatten(["type", "message"]) == []
    assert [task.stats["rows"] for task in report.tasks] == [4, 24, 24 + 9]


def test_camtrap_dp_names_only_confirmed_animals_and_can_be_read_back(survey, tmp_path):
    survey.unname_stranger()
    survey.redeploy(lambda stays: [stay | {"timezone": "-03:30"} for stay in stays])
    report = survey.project.export("camtrap-dp", tmp_path / "out")
    events = [row for row in table(tmp_path / "out/observations.csv") if row["observationLevel"] == "event"]
    assert [row["individualID"] for row in events] == [
        "Asha",
        "Chandni",
        "Asha",
        "Durga",
        "Bheem",
        "Chandni",
        "",
        "",
        "Bheem",
    ]
    assert events[0]["eventStart"] == "2025-02-11T08:07:11-03:30"
    assert left_out(report)["identities of unreviewed encounters"] == 2

    shutil.copytree(survey.truth.cards, tmp_path / "out/media")
    again = Project.init(tmp_path / "again", profile="fast")
    again.deployments(tmp_path / "out/datapackage.json")
    again.enroll(tmp_path / "out/datapackage.json")
    history = "FROM capture_history ORDER BY ALL"
    assert rows(again, history) == rows(survey.project, history)


def test_camtrap_dp_says_what_it_lacks(survey, tmp_path):
    def on_a_grid(stays):
        return [{"camera": one["camera"], "station": one["station"], "x": 460030, "y": 2463982} for one in stays[:3]]

    survey.redeploy(on_a_grid)
    with pytest.raises(WildprintError, match="no latitude and longitude: 3"):
        survey.project.export("camtrap-dp", tmp_path / "out")
    with pytest.raises(WildprintError, match="no coordinate system"):
        survey.project.export("camtrap-dp", tmp_path / "out", crs="UTM please")
    report = survey.project.export("camtrap-dp", tmp_path / "out", crs="EPSG:32644", exact_coordinates=True)
    ridge = table(tmp_path / "out/deployments.csv")[0]
    assert (float(ridge["latitude"]), float(ridge["longitude"])) == pytest.approx((22.281, 80.612), abs=1e-4)
    assert ridge["deploymentStart"] == "2025-02-11T16:07:11+05:30"
    assert left_out(report)["files of no deployment"] == 6


@pytest.mark.parametrize("format", ["camtrap-dp", "wildbook", "csv"])
def test_formats_for_sharing_coarsen_coordinates(surveyed, tmp_path, format):
    def text(name, **options):
        surveyed.project.export(format, tmp_path / name, **options)
        return "".join(path.read_text() for path in (tmp_path / name).glob("*.*"))

    coarse = text("coarse")
    assert "22.3,80.6," in coarse
    assert not any(exact in coarse for exact in ("22.28", "80.61", "22.30", "80.63"))
    assert "22.281,80.612" in text("exact", exact_coordinates=True)


def test_wildbook_marks_machine_matches_and_copies_no_gps_tag(survey, tmp_path, monkeypatch):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (22.0, 16.0, 51.6), 3: "E", 4: (80.0, 36.0, 43.2)}
    paths = [tmp_path / f"{shot}.jpg" for shot in range(3)]
    for shot, path in enumerate(paths):
        Image.fromarray(photograph(0, 7 + shot)).save(path, exif=exif, quality=95)
    late = [{"path": path, "station": "Ford", "side": "left", "captured_at": "2025-03-01 05:09"} for path in paths]
    survey.project.run(listing(tmp_path / "late.csv", late), cropped=True)
    for path in paths:
        path.unlink()
    monkeypatch.setattr(wildbook, "ROWS_PER_SHEET", 9)

    report = survey.project.export("wildbook", tmp_path / "confirmed")
    assert left_out(report)["matched encounters that nobody has confirmed"] == 1
    survey.project.export("wildbook", tmp_path / "out", include_matched=True)
    first, (last,) = (table(tmp_path / f"out/encounters-{number}.csv") for number in (1, 2))
    assert {row["Encounter.state"] for row in first} == {"approved"}
    assert ",".join(list(last.values())[3:-1]) == "Panthera,tigris,2025,3,1,5,9,Ford,Asha,unapproved"
    named = [cell for row in [*first, last] for column, cell in row.items() if "mediaAsset" in column and cell]
    assert sorted(named) == sorted(path.name for path in (tmp_path / "out/photos").iterdir())
    with Image.open(tmp_path / "out/photos" / last["Encounter.mediaAsset0"]) as image:
        assert not image.getexif()


def test_wildbook_needs_a_scientific_name(survey, tmp_path):
    with pytest.raises(WildprintError, match="scientific name"):
        Project.init(survey.project.path, species="tiger").export("wildbook", tmp_path / "out")


def test_awkward_names_survive_every_format(survey, tmp_path):
    rename_awkwardly(survey)
    for format in FORMATS:
        survey.project.export(format, tmp_path / format)

    def column(file, name):
        return [row[name] for row in table(tmp_path / file) if row[name]]

    captured = [line.split() for line in (tmp_path / "secr/captures.txt").read_text().splitlines()[1:]]
    assert {len(row) for row in captured} == {4}
    assert not any("_" in row[3] or "#" in row[1] + row[3] or {"NA", "NONE"} & set(row) for row in captured)
    records, sheet = "camtrapr/recordTableIndividual.csv", "wildbook/encounters-1.csv"
    written = {
        "secr": ([row[1] for row in captured], [row[3] for row in captured]),
        "camtrapr": (column(records, "Individual"), column(records, "Station")),
        "wildbook": (column(sheet, "MarkedIndividual.individualID"), column(sheet, "Encounter.verbatimLocality")),
        "camtrap-dp": (
            column("camtrap-dp/observations.csv", "individualID"),
            column("camtrap-dp/deployments.csv", "locationID"),
        ),
    }
    for format, columns in written.items():
        key = {(row["column"], row["code"]): row["name"] for row in table(tmp_path / format / "key.csv")}
        for kind, codes, names in zip(("individual", "station"), columns, (AWKWARD, STATIONS), strict=True):
            assert not any(code == "NA" or code[0] in "=-'" for code in codes)
            assert {key.get((kind, code), code).removeprefix("'") for code in codes} == set(names.values())
    assert set(column("csv/sightings.csv", "individual")) == {
        "NA",
        "NONE",
        "007",
        "'" + AWKWARD["Durga"],
        "id-NA",
        "Eka",
    }


@given(st.sets(st.text("aNA-_ 07éid=", min_size=1, max_size=5)))
def test_codes_are_distinct_and_fit(names):
    codes = codes_for(names, survives_guessing)
    assert len(set(codes.values())) == len(names)
    assert all(map(survives_guessing, codes.values()))


def test_an_export_replaces_nothing(surveyed, tmp_path):
    for name in ("a.csv", "b-encounters.csv"):
        (tmp_path / name).write_text("mine")
    for out in (tmp_path, tmp_path / "a.csv", tmp_path / "b.csv"):
        with pytest.raises(WildprintError, match="replaces nothing"):
            surveyed.project.export("csv", out)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": "mine", "b-encounters.csv": "mine"}


def test_an_export_is_of_one_commit(survey, tmp_path, monkeypatch):
    register = wildbook.register_shared_places

    def meanwhile(draft):
        survey.redeploy(lambda stays: [stay | {"latitude": 1} for stay in stays])
        register(draft)

    monkeypatch.setattr(wildbook, "register_shared_places", meanwhile)
    survey.project.export("wildbook", tmp_path / "out")
    assert {row["Encounter.decimalLatitude"] for row in table(tmp_path / "out/encounters-1.csv")} == {"22.3"}


@pytest.mark.parametrize(
    ("format", "options", "cause"),
    [
        ("excel", {}, "choose from camtrap-dp"),
        ("csv", {"occasion_days": 7}, "no use for --occasion-days"),
        ("secr", {"occasion_days": 0}, "1 to 366"),
        ("secr", {"flank": "top"}, "left or right"),
    ],
)
def test_bad_options_are_named(surveyed, tmp_path, format, options, cause):
    with pytest.raises(WildprintError, match=cause):
        surveyed.project.export(format, tmp_path, **options)


def test_an_empty_project_gives_empty_tables_or_a_reason(tmp_path):
    project = Project.init(tmp_path / "project", profile="fast", species="Panthera tigris")
    for format in ("csv", "camtrapr"):
        project.export(format, tmp_path / f"{format}.csv")
        assert table(tmp_path / f"{format}.csv") == []
    for format in ("secr", "camtrap-dp", "wildbook"):
        with pytest.raises(WildprintError, match=r"wildprint deployments|nothing to import"):
            project.export(format, tmp_path / format)


def test_the_command_tells_what_it_left_out(surveyed, tmp_path):
    done = command("export", surveyed.project.path, "secr", tmp_path / "a/b", "--last-day", "2025-02-12")
    assert (done.returncode, done.stdout) == (0, "")
    assert "Left out: encounters outside the days asked for: 5" in done.stderr
