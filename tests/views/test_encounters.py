import math
import random

import pytest

from tests.surveys import rows
from tests.views.facts import project_with, seen
from wildprint.pipeline.identify.ranking import Candidate, Ranking
from wildprint.pipeline.prints.pooling import pool
from wildprint.schemas.keys import key_of

ENCOUNTERS = """
SELECT string_agg(path, ' ' ORDER BY path), e.status, e.individual
FROM sightings JOIN encounters e USING (encounter_id) WHERE path NOT IN ('A', 'B')
GROUP BY encounter_id, e.status, e.individual ORDER BY 1
"""
FACING = [{"camera": camera, "station": "River"} for camera in ("north", "south")]
CLEAR = {"animal": "B", "probability": 0.1, "detail": 0.8, "width": 400, "height": 250}


def pair(name, seconds, left=None, right=None):
    return [
        seen(f"{name}{'lr'[lane]}", seconds, "matched" if animal else "review", animal, file=name, x=lane, w=0)
        for lane, animal in enumerate((left, right))
    ]


CASES = {
    "one good frame names the visit, across bursts": (
        [seen("a", 0), seen("b", 1, "matched", "A"), seen("c", 90)],
        [("a b c", "matched", "A")],
    ),
    "after a pause, a clear picture that is nothing like the named animal is asked about": (
        [seen("a", 0, "matched", "A"), seen("b", 1, **CLEAR), seen("c", 90, **CLEAR), seen("d", 91)],
        [("a b", "matched", "A"), ("c d", "review", None)],
    ),
    "after a pause, the name holds for a blurred or small picture, and for a burst that is somewhat like it": (
        [
            seen("a", 0, "matched", "A"),
            seen("b", 30, **CLEAR | {"detail": 0.3}),
            seen("c", 60, **CLEAR | {"width": 20}),
            seen("d", 90, **CLEAR),
            seen("e", 91, **CLEAR | {"animal": "A", "probability": 0.3}),
        ],
        [("a b c d e", "matched", "A")],
    ),
    "a facing camera whose clock lags sees the other flank, which proves nothing": (
        [seen("a", 0, "matched", "A", camera="north"), seen("b", 40, camera="south", **CLEAR)],
        [("a b", "matched", "A")],
    ),
    "a long gap starts another visit": (
        [seen("a", 0, "matched", "A"), seen("b", 121)],
        [("a", "matched", "A"), ("b", "review", None)],
    ),
    "facing cameras see one animal, and another station does not": (
        [seen("a", 0, "matched", "A", camera="north"), seen("b", 0, camera="south"), seen("c", 0)],
        [("a b", "matched", "A"), ("c", "review", None)],
    ),
    "pictures with no time stand alone": (
        [seen("a", None, "matched", "A"), seen("b", None, "matched", "A")],
        [("a", "matched", "A"), ("b", "matched", "A")],
    ),
    "a video with no time is one encounter": (
        [seen("a", file="clip") | {"seconds": 0}, seen("b", file="clip") | {"seconds": 3}],
        [("a b", "review", None)],
    ),
    "two animals in a burst keep their lanes": (
        [*pair("a", 0, left="A"), *pair("b", 1)],
        [("al bl", "matched", "A"), ("ar br", "review", None)],
    ),
    "two animals in one frame are not both matched to one": (
        pair("a", 0, "A", "A"),
        [("al", "review", None), ("ar", "review", None)],
    ),
    "once two animals have changed places, their lanes name nobody": (
        [*pair("a", 0, left="A"), *pair("b", 1, right="A")],
        [("al br", "matched", "A"), ("ar", "review", None), ("bl", "review", None)],
    ),
    "a trail's name that is used again on another day is another trail": (
        [
            seen("a", 0, "matched", "A", kind="print", trail="1"),
            seen("b", 86_400, kind="print", trail="1"),
        ],
        [("a", "matched", "A"), ("b", "review", None)],
    ),
    "a trail that is followed past midnight is one, and the next evening's is another": (
        [
            seen(name, 3600 * hours, kind="print", trail="1")
            for name, hours in {"a": 6, "b": 11.9, "c": 12.1, "d": 12.1, "e": 30, "f": 30}.items()
        ],
        [("a b c d", "review", None), ("e f", "review", None)],
    ),
    "lanes are not trusted from one burst to the next": (
        [*pair("a", 0, left="A"), *pair("b", 60, right="A")],
        [("al br", "matched", "A"), ("ar", "review", None), ("bl", "review", None)],
    ),
    "between two named animals, a poor frame takes neither name": (
        [seen("a", 0, "matched", "A"), seen("b", 5), seen("c", 9, "matched", "B")],
        [("a", "matched", "A"), ("b", "review", None), ("c", "matched", "B")],
    ),
    "a stranger that follows a known animal stays a stranger": (
        [seen("a", 0, "matched", "A"), seen("b", 5, "new", "B"), seen("c", 6, "new", "A")],
        [("a", "matched", "A"), ("b c", "new", None)],
    ),
    "a frame that leans to another animal is asked about": (
        [seen("a", 0, "matched", "A"), seen("b", 5, "review", "B", 0.8)],
        [("a", "matched", "A"), ("b", "review", None)],
    ),
    "a likely match stops a visit from being called new": (
        [seen("a", 0, "new", "A"), seen("b", 1, "review", "A", 0.8)],
        [("a b", "review", None)],
    ),
    "a blurred frame stays in its visit, and another species does not": (
        [seen("a", 0, "matched", "A"), seen("b", 1, unfit="blurred"), seen("c", 2, other_species=True)],
        [("a b", "matched", "A"), ("c", "set_aside", None)],
    ),
    "another species does not bridge two visits": (
        [seen("a", 0, "matched", "A"), seen("b", 100, other_species=True), seen("c", 200)],
        [("a", "matched", "A"), ("b", "set_aside", None), ("c", "review", None)],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_grouping(tmp_path, case):
    sightings, expected = CASES[case]
    assert rows(project_with(tmp_path, sightings, FACING), ENCOUNTERS) == expected


def test_a_stranger_is_no_longer_called_new_once_the_catalog_has_grown(tmp_path):
    project = project_with(
        tmp_path, [seen("a", 0, "matched", "A"), seen("b", 5, "new", "B"), seen("c", 900, "new", "B")]
    )
    project.decide("new", key_of("c"), name="C")
    assert rows(project, ENCOUNTERS) == [("a", "matched", "A"), ("b", "review", None), ("c", "confirmed", "C")]


def test_an_animal_that_is_restored_does_not_take_its_companions_name(tmp_path):
    left, right = pair("a", 0, left="A")
    project = project_with(tmp_path, [left, right | {"other_species": True}])
    project.decide("restore", key_of("ar"))
    assert rows(project, ENCOUNTERS) == [("al", "matched", "A"), ("ar", "review", None)]


def test_a_confirmed_animal_leaves_no_match_to_its_companion(tmp_path):
    project = project_with(tmp_path, pair("a", 0, left="A"))
    project.decide("confirm", "A", key_of("ar"))
    assert rows(project, ENCOUNTERS) == [("al", "review", None), ("ar", "confirmed", "A")]


def test_the_order_of_arrival_changes_nothing(tmp_path):
    chance = random.Random(0)
    sightings = []
    for number in range(150):
        seconds = chance.randrange(60) * chance.choice([1, 70])
        animal, call = chance.choice("AB"), chance.choice(["matched", "review", "review", "new"])
        sightings += pair(f"p{number}", seconds) if number % 7 == 0 else [seen(f"s{number}", seconds, call, animal)]
    query = "SELECT sighting_id, encounter_id, status, individual FROM sightings ORDER BY 1"
    expected = rows(project_with(tmp_path / "first", sightings), query)
    assert len(expected) == len(sightings) + 2
    chance.shuffle(sightings)
    assert rows(project_with(tmp_path / "second", sightings), query) == expected


def test_a_trail_is_pooled_as_in_python_and_a_poor_trace_is_never_matched(tmp_path):
    scores = [{"A": 4.0, "B": -1.0}, {"A": 3.0, "B": 0.5}, {"A": 4.5, "B": -2.0}, {"B": 9.0, "A": 0.0}]
    rankings, sightings = [], []
    for number, listed in enumerate(scores):
        total = 1 + sum(map(math.exp, listed.values()))
        candidates = [Candidate(name, key_of(name), score, math.exp(score) / total) for name, score in listed.items()]
        rankings.append(Ranking(candidates, "review"))
        columns = {
            "kind": "print",
            "trail": "t",
            "candidates": [one[1:] for one in candidates],
            "poor_trace": number == 3,
        }
        sightings.append(seen(f"p{number}", None, "review", candidates[0].individual, **columns))
    project, pooled = project_with(tmp_path, sightings), pool(rankings[:3])
    assert rows(project, "SELECT status, individual, probability, sightings FROM encounters WHERE kind = 'print'") == [
        (pooled.call, "A", pytest.approx(pooled.candidates[0].probability), 4)
    ]
    statuses = rows(project, "SELECT status FROM sightings WHERE kind = 'print' ORDER BY path")
    assert statuses == [("matched",)] * 3 + [("review",)]
