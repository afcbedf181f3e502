"""A table that is run again after an edit keeps its prints. Another survey saved over it adds its own."""

import pytest

from tests.prints.made import measured
from tests.surveys import listing, rows
from wildprint import Project

PRINTS = "SELECT sighting_id, encounter_id FROM sightings ORDER BY 1"
VALUES = "SELECT value FROM measurements WHERE measurement = 'v0' ORDER BY 1"


def trail(animal, name, steps=range(1, 5), names=12, **columns):
    return [{**columns, "trail": name, **measured(animal, step, names=names)} for step in steps]


def with_typo(table):
    return [table[0] | {"v0": 99.5}, *table[1:]]


def scores(project):
    return project.sql("SELECT score FROM identifications ORDER BY path, individual")["score"].to_pylist()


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


def test_corrected_references_and_queries_rank_as_if_they_had_always_been_right(project, tmp_path):
    known = [row for animal in range(5) for row in trail(animal, "1", individual=f"a{animal}")]
    found = trail(0, "1", steps=range(5, 8))
    clean = Project.init(tmp_path / "clean", profile="fast")
    clean.enroll(listing(tmp_path / "known.csv", known))
    clean.run(listing(tmp_path / "found.csv", found))

    project.enroll(listing(tmp_path / "known.csv", with_typo(known)))
    project.run(listing(tmp_path / "found.csv", [row | {"v0": -row["v0"]} for row in found]))
    expected = pytest.approx(scores(clean), rel=0.02)  # the calibration's folds follow the references' ids
    assert scores(project) != expected
    project.enroll(listing(tmp_path / "known.csv", known))
    project.run(listing(tmp_path / "found.csv", found))
    assert rows(project, "SELECT count(*) FROM catalog") == [(20,)]
    assert scores(project) == expected
