"""A table that is run again after an edit keeps its prints. Another survey saved over it adds its own."""

import os
import shutil

import pytest

from tests import needs
from tests.prints.made import measured
from tests.surveys import listing, rows
from wildprint import Project
from wildprint.connectors.measurements import read_measurements
from wildprint.pipeline.ingest.row_pairing import TableRow, pair_rows

PRINTS = "SELECT sighting_id, encounter_id FROM sightings ORDER BY 1"
VALUES = "SELECT value FROM measurements WHERE measurement = 'v0' ORDER BY 1"


def trail(animal, name, steps=range(1, 5), names=12, **columns):
    return [{**columns, "trail": name, **measured(animal, step, names=names)} for step in steps]


def with_typo(table):
    return [table[0] | {"v0": 99.5}, *table[1:]]


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project", profile="fast")


EDITS = {
    "a cell": with_typo,
    "a cell, and the order": lambda table: with_typo(table)[::-1],
    "a cell is cleared": lambda table: [table[0] | {"v1": ""}, *table[1:]],
    "a column is added": lambda table: [row | {"more": row["v1"] * row["v2"]} for row in table],
    "decimals are dropped": lambda table: [
        {name: value if name == "trail" else round(value, 4) for name, value in row.items()} for row in table
    ],
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_changes_the_values_and_nothing_else(project, tmp_path, edit):
    table = trail(0, "1") + trail(1, "2")
    project.run(listing(tmp_path / "prints.csv", table))
    before = rows(project, PRINTS)
    for version in (EDITS[edit](table), table):
        project.run(listing(tmp_path / "prints.csv", version))
        assert rows(project, PRINTS) == before
        assert rows(project, VALUES) == sorted((row["v0"],) for row in version)
        assert project.run(tmp_path / "prints.csv")["files"].to_pylist() == [0]


@pytest.mark.parametrize("names", [3, 5, 40])
def test_a_corrected_copy_of_any_width_goes_on_with_its_trails(project, tmp_path, names):
    table = trail(0, "1", names=names) + trail(1, "2", names=names)
    project.run(listing(tmp_path / "prints.csv", with_typo(table)))
    longer = table + trail(1, "2", steps=[5], names=names)
    project.run(listing(tmp_path / "prints final.csv", longer))
    assert rows(project, "SELECT sightings FROM encounters ORDER BY 1") == [(4,), (5,)]
    assert rows(project, VALUES) == sorted((row["v0"],) for row in longer)


def test_each_survey_that_is_saved_over_a_table_has_trails_of_its_own(project, tmp_path):
    project.run(listing(tmp_path / "prints.csv", trail(0, "1")))
    project.decide("new", rows(project, PRINTS)[0][0], name="Asha")
    for animal in (1, 2):
        project.run(listing(tmp_path / "prints.csv", trail(animal, "1")))
    project.run(listing(tmp_path / "prints.csv", trail(2, "1", steps=range(1, 7))))
    assert rows(project, "SELECT sightings, individual FROM encounters ORDER BY ALL") == [
        (4, "Asha"),
        (4, None),
        (6, None),
    ]


def millimetres(*prints, **columns):
    return [columns | dict(zip(("length", "width", "pad", "toe"), values, strict=True)) for values in prints]


MARCH = [(108, 101, 80, 31), (110, 99, 78, 33), (107, 103, 81, 30), (112, 100, 79, 32)]
JUNE = [(136, 128, 97, 40), (133, 131, 99, 38), (138, 126, 95, 41)]


def test_two_prints_may_have_the_same_few_measurements(project, tmp_path):
    march = millimetres(*MARCH, trail="1") + millimetres(MARCH[1], trail="2")
    project.run(listing(tmp_path / "march.csv", march))
    project.run(listing(tmp_path / "june.csv", millimetres(MARCH[0], *JUNE, trail="1")))
    assert rows(project, "SELECT sightings FROM encounters ORDER BY 1") == [(1,), (4,), (4,)]


def test_a_tiny_table_grows_and_a_repeated_row_stays_one_print(project, tmp_path):
    tiny = [{"trail": "1", "length": length, "width": width, "pad": pad} for length, width, pad, _ in MARCH]
    repeated = trail(0, "2", steps=[1, 2, 2])
    for count, table in ((2, repeated), (3, [row | {"more": row["v1"] ** 2} for row in repeated])):
        project.run(listing(tmp_path / "tiny.csv", tiny[:count]), listing(tmp_path / "repeated.csv", table))
    assert rows(project, "SELECT sightings FROM encounters ORDER BY 1") == [(2,), (3,)]


def test_a_narrow_table_keeps_its_prints_through_a_new_column_and_corrected_labels(project, tmp_path):
    table = millimetres(*MARCH, *JUNE, trail="1", side="LF")
    project.run(listing(tmp_path / "prints.csv", table))
    ids = rows(project, "SELECT sighting_id FROM sightings ORDER BY 1")
    table = [row | {"heel": 40 + n * n, "side": "LH", "trail": 1 + n // 4} for n, row in enumerate(table)]
    assert project.run(listing(tmp_path / "prints.csv", table))["corrected"].to_pylist() == [7]
    assert rows(project, "SELECT sighting_id FROM sightings WHERE side = 'left-hind' ORDER BY 1") == ids
    assert rows(project, "SELECT sightings FROM encounters ORDER BY 1") == [(3,), (4,)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"date": "2026-03-01"}, {"date": "2026-06-15"}),
        ({"date": "2026-03-01 08:00"}, {"date": "2026-06-15 09:00"}),
        ({"station": "River"}, {"station": "Ridge"}),
    ],
)
def test_a_date_or_station_parts_two_trails_of_one_name(project, tmp_path, first, second):
    table = millimetres(*MARCH, trail="1", **first) + millimetres(*JUNE, trail="1", **second)
    project.run(listing(tmp_path / "prints.csv", table))
    assert rows(project, "SELECT sightings FROM encounters ORDER BY 1") == [(3,), (4,)]


def test_the_later_of_two_copies_holds_whichever_is_run_first(tmp_path):
    table = trail(0, "1") + trail(1, "2")
    old, corrected = listing(tmp_path / "old.csv", with_typo(table)), listing(tmp_path / "corrected.csv", table)
    os.utime(old, (0, 0))
    for number, commands in enumerate(([[corrected], [old]], [[old], [corrected]], [[corrected, old]])):
        project = Project.init(tmp_path / f"project{number}", profile="fast")
        for sources in commands:
            project.run(*sources)
        assert rows(project, VALUES) == sorted((row["v0"],) for row in table)
        assert rows(project, "SELECT sightings FROM encounters") == [(4,), (4,)]


@pytest.mark.parametrize("name", ["Cheetah", "AmurTiger"])
def test_real_prints_are_known_after_rounding_and_never_taken_for_each_other(name):
    prints = {str(one.values): one for one in read_measurements(needs.data(f"print-tables/{name}.csv"))}.values()
    known = {str(n): TableRow("", None, None, one.values) for n, one in enumerate(prints) if n % 2}
    rounded = [TableRow("", None, None, {key: round(value, 1) for key, value in one.values.items()}) for one in prints]
    assert pair_rows(rounded, known, [], "") == {int(key): key for key in known}


def test_corrected_references_and_queries_are_ranked_by_their_new_values(project, tmp_path):
    known = [row for animal in range(5) for row in trail(animal, "1", individual=f"a{animal}")]
    found, score = trail(0, "1", steps=range(5, 8)), "SELECT min(score) FROM identifications WHERE individual = 'a0'"
    project.enroll(listing(tmp_path / "known.csv", with_typo(known)))
    project.run(listing(tmp_path / "found.csv", [row | {"v1": row["v1"] + 2} for row in found]))
    mistyped = rows(project, score)
    project.enroll(listing(tmp_path / "known.csv", known))
    project.run(listing(tmp_path / "found.csv", found))
    assert rows(project, "SELECT count(*) FROM catalog") == [(20,)]
    assert rows(project, score) > mistyped
    loaded_afresh = Project(shutil.copytree(project.path, tmp_path / "copy"))
    assert loaded_afresh.reprocess()["ranked"].to_pylist() == [0]

    project.decide("confirm", "a0", *rows(project, "SELECT sighting_id FROM sightings WHERE status <> 'confirmed'")[0])
    assert project.run(listing(tmp_path / "found.csv", with_typo(found)))["corrected"].to_pylist() == [3]
    assert rows(project, "SELECT count(*) FROM catalog") == [(21,)]
