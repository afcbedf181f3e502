"""What the pages are told."""

import shutil

import numpy as np
import pytest
from fastapi.testclient import TestClient

from benchmarks.large_project import large_project
from tests.surveys import rows
from wildprint import Project
from wildprint.connectors.pictures import decode_crop
from wildprint.review.app import review_app
from wildprint.review.pictures import moved_onto


def opened(project):
    return TestClient(review_app(project.path), "http://localhost")


def questions(client, queue, handled=()):
    return client.post(f"/api/queue/{queue}", json=list(handled)).json()["questions"]


def ids_of(question):
    return [frame["id"] for frame in question["frames"]]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo project, with every source file deleted."""
    folder = tmp_path_factory.mktemp("demo")
    project = Project.demo(folder)
    for source in folder.iterdir():
        if source.is_dir() and source != project.path:
            shutil.rmtree(source)
    with opened(project) as client:
        yield project, client


def matched(client, kind):
    question = next(one for one in questions(client, "matched") if one["kind"] == kind)
    best = question["candidates"][0]
    return question, f"{best['frame']}/{best['references'][0]['id']}"


def test_every_sighting_has_a_picture(demo):
    project, client = demo
    for (sighting_id,) in rows(project, "SELECT sighting_id FROM sightings"):
        assert decode_crop(client.get(f"/pictures/{sighting_id}").content).std() > 3


@pytest.mark.parametrize("kind", ["coat", "print"])
def test_stored_and_present_candidates_agree_with_the_views(demo, kind):
    question, _ = matched(demo[1], kind)
    present = demo[1].post("/api/candidates", json=ids_of(question)).json()["candidates"]
    for best in (question["candidates"][0], present[0]):
        assert best["individual"] == question["individual"]
        assert best["probability"] == pytest.approx(question["chance"], abs=0.03)


def test_why_they_match_is_drawn_for_coats_and_prints(demo):
    client = demo[1]
    coats, prints = matched(client, "coat")[1], matched(client, "print")[1]
    patches = np.array(client.get(f"/api/why/patches/{coats}").json()["patches"])
    assert np.corrcoef(patches[:, 0], patches[:, 2])[0, 1] > 0.8
    assert len(set(client.get(f"/api/why/stripes/{coats}").json()["pictures"])) == 2
    outlines = client.get(f"/api/why/outlines/{prints}").json()
    assert len(set(outlines["pictures"])) == 2
    assert np.median([abs(ours / theirs - 1) for _, ours, theirs in outlines["measurements"] if theirs]) < 0.1
    assert client.get(f"/api/why/patches/{prints}").text.startswith("no sighting of a coat")


def test_outlines_are_turned_onto_each_other_but_keep_their_size():
    points = np.random.default_rng(0).normal(size=(20, 2))
    points -= points.mean(axis=0)
    assert moved_onto(2 * points @ [[0.6, 0.8], [-0.8, 0.6]] + 5, points) == pytest.approx(2 * points)


def test_a_bad_decision_gets_its_reason(demo):
    refused = demo[1].post("/api/decisions", json={"action": "rename", "arguments": ["Asha", "Bheem"]})
    assert (refused.status_code, refused.text.partition(";")[0]) == (400, "the name Bheem is taken by Bheem")
    assert demo[1].post("/api/candidates", json=["nonsense"]).status_code == 422


def test_likely_new_animals_come_first_and_handled_ones_not_again(tmp_path):
    project = large_project(tmp_path, sightings=100, commits=1, cameras=3, individuals=4)
    with opened(project) as client:
        asked = questions(client, "open")
        assert [round(one["chance"], 1) for one in asked] == [0, 0, 0.6, 0.6, 0.6, 0.6]
        first, second = ids_of(asked[0]), ids_of(asked[2])
        client.post("/api/decisions", json={"action": "not-animal", "arguments": first, "by": "Field team"})
        left = {key for one in questions(client, "open", second) for key in ids_of(one)}
        assert left == {key for one in asked for key in ids_of(one)} - {*first, *second}
        assert {frame["id"] for frame in client.get("/api/set-aside").json()["frames"]} == set(first)
        assert client.get("/api/history").json()["decisions"][0]["made_by"] == "Field team"
