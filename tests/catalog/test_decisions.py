import shutil

import pytest

from tests.surveys import enrolled_project, listing, photo, rows
from wildprint import Project, WildprintError
from wildprint.connectors.store.store import Store
from wildprint.pipeline.ingest.work import this_user

STATE = "SELECT sighting_id, status, individual, side, x, w FROM sightings ORDER BY 1"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Three known animals; then two visits of a stranger, one of Asha, and two animals in one frame."""
    folder = tmp_path_factory.mktemp("survey")
    project = enrolled_project(folder)
    pair = photo(folder / "pair.jpg", 8, 0)
    seen = [
        {"path": photo(folder / "stranger.jpg", 7, 0, seconds=0)},
        {"path": photo(folder / "stranger-again.jpg", 7, 1, seconds=9000)},
        {"path": photo(folder / "asha.jpg", 0, 5, seconds=5000)},
        *({"path": pair, "x": x, "y": 0, "w": 0.5, "h": 1} for x in (0, 0.5)),
    ]
    project.run(listing(folder / "seen.csv", [row | {"side": "left"} for row in seen]), cropped=True)
    for picture in folder.rglob("*.jpg"):
        picture.unlink()
    return project


@pytest.fixture
def project(template, tmp_path):
    return Project(shutil.copytree(template.path, tmp_path / "project"))


def ids(project, name, column="sighting_id"):
    return [
        key for (key,) in rows(project, f"SELECT {column} FROM sightings WHERE parse_filename(path, true) = ?", name)
    ]


def state(project, name):
    return rows(project, "SELECT status, individual FROM sightings WHERE parse_filename(path, true) = ?", name)[0]


def candidates(project, name):
    query = "SELECT rank, individual FROM identifications WHERE parse_filename(path, true) = ? ORDER BY rank"
    return rows(project, query, name)


def test_a_new_animal_is_recognised_after_reprocessing_and_forgotten_after_undo(project):
    made = project.decide("new", *ids(project, "stranger", "encounter_id")).to_pylist()[0]
    assert (made["individual"], made["made_by"], state(project, "stranger")) == (
        "ID-001",
        this_user(),
        ("confirmed", "ID-001"),
    )
    assert project.reprocess()["ranked"].to_pylist() == [4]
    assert project.reprocess()["ranked"].to_pylist() == [0]
    assert candidates(project, "stranger-again")[0] == (1, "ID-001")
    project.decide("undo")
    assert [rank for rank, _ in candidates(project, "stranger-again")] == [1, 2, 3]
    assert state(project, "stranger-again")[0] in ("review", "new")
    assert rows(project, "SELECT count(*) FROM individuals") == [(3,)]


def test_a_rejection_outlives_re_ranking(project):
    assert state(project, "asha") == ("matched", "Asha")
    project.decide("reject", "asha", *ids(project, "asha"))
    project.decide("new", *ids(project, "stranger"), name="Durga")
    project.reprocess()
    assert state(project, "asha") == ("review", None)
    assert sorted(name for _, name in candidates(project, "asha")) == ["Bheem", "Chandni", "Durga"]


def test_rankings_follow_renames_merges_and_their_undoing_in_any_order(project):
    merge = project.decide("merge", "Asha", "Bheem")["decision_id"][0]
    project.decide("rename", "Bheem", "Raja")
    project.decide("link", "Raja", "Chandni")
    assert candidates(project, "asha") == [(1, "Chandni")]
    project.decide("undo")
    assert candidates(project, "asha") == [(1, "Raja"), (2, "Chandni")]
    project.decide("undo", merge)
    assert state(project, "asha") == ("matched", "Asha")
    assert rows(project, "SELECT individual FROM individuals ORDER BY 1") == [("Asha",), ("Chandni",), ("Raja",)]


@pytest.mark.parametrize(
    ("action", "arguments", "target"),
    [
        ("confirm", ["Bheem"], "asha"),
        ("split", [], "0-0"),
        ("reject", ["Asha"], "0-0"),
        ("side", ["Right"], "asha"),
        ("not-animal", [], "0-0"),
        ("other-species", [], "asha"),
    ],
)
def test_each_decision_changes_something_and_can_be_undone(project, action, arguments, target):
    before = rows(project, STATE)
    project.decide(action, *arguments, *ids(project, target))
    assert rows(project, STATE) != before
    project.decide("undo")
    assert rows(project, STATE) == before
    assert rows(project, "SELECT action, undone FROM decisions ORDER BY decision_id")[1:] == [
        (action, True),
        ("undo", False),
    ]


def test_a_corrected_box_changes_a_references_features(project):
    (reference,) = ids(project, "0-0")
    features = "SELECT features FROM stored.features WHERE sighting_id = ?"
    before = rows(project, features, reference)
    project.decide("box", reference, 0.1, 0, 0.5, 1)
    project.reprocess()
    assert rows(project, "SELECT x, w FROM sightings WHERE sighting_id = ?", reference) == [(0.1, 0.5)]
    assert rows(project, features, reference) != before


def test_two_animals_in_one_frame_are_never_one(project):
    left, right = ids(project, "pair")
    project.decide("confirm", "Asha", left)
    with pytest.raises(WildprintError, match="seen together"):
        project.decide("confirm", "Asha", right)
    project.decide("confirm", "Bheem", right)
    with pytest.raises(WildprintError, match="seen together"):
        project.decide("merge", "Asha", "Bheem")


def test_mistakes_are_refused_with_their_cause(project):
    (sighting,) = ids(project, "stranger")
    project.decide("rename", "Asha", "Rani")
    for arguments, options, cause in [
        (["confirm", "Nobody", sighting], {}, "no individual is called Nobody"),
        (["confirm", "Bheem", "0123"], {}, "has the id 0123"),
        (["confirm", "Bheem"], {}, "usage: confirm INDIVIDUAL ID"),
        (["new", sighting], {"name": "bheem"}, "taken by Bheem"),
        (["new", sighting], {"name": "Asha"}, "taken by Rani"),
        (["new", sighting], {"name": " "}, "1 to 200 characters"),
        (["rename", "Bheem", "Chandni"], {}, "taken by Chandni"),
        (["merge", "Bheem", "Bheem"], {}, "one individual already"),
        (["split", sighting], {}, "confirmed sightings of one individual"),
        (["box", sighting, 0, 0, "nan", 1], {}, "fractions"),
        (["side", "up", sighting], {}, "a side is"),
        (["undo", 999], {}, "no decision 999"),
        (["delete"], {}, "no decision called delete"),
    ]:
        with pytest.raises(WildprintError, match=cause):
            project.decide(*arguments, **options)
    assert rows(project, "SELECT count(*) FROM decisions") == [(2,)]


def test_undoing_a_merge_never_leaves_two_individuals_one_name(project):
    merge = project.decide("merge", "Asha", "Bheem")["decision_id"][0]
    project.decide("rename", "Bheem", "Asha")
    with pytest.raises(WildprintError, match="two individuals called Asha"):
        project.decide("undo", merge)
    project.decide("undo")
    project.decide("undo", merge)
    assert rows(project, "SELECT count(*) FROM individuals") == [(3,)]


def test_confirming_the_same_sightings_again_leaves_no_stranger_in_review(project):
    with Store(project.path).transaction() as transaction:
        stranger = Store(project.path).fetch("sightings", ids(project, "stranger")).to_pylist()[0]
        transaction.upsert("sightings", [stranger | {"call": "new"}])
    project.decide("confirm", "Asha", *ids(project, "0-0"), *ids(project, "0-1"))
    assert state(project, "stranger") == ("review", None)
    assert project.reprocess()["ranked"][0].as_py() >= 1


def test_a_lost_file_of_the_store_is_a_plain_error(project):
    project.sql("FROM media")
    shutil.rmtree(project.path / "store" / "sightings")
    with pytest.raises(WildprintError, match="wildprint verify"):
        project.reprocess()
