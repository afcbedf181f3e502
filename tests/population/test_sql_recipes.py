"""Runs each query of docs/guides/sql-recipes.md, and the views that it builds on."""

import re
from datetime import date

import pytest

from tests.needs import ROOT
from tests.population.fieldwork import add_pair
from tests.surveys import rows
from wildprint.pipeline.population.proposals import refresh_proposals
from wildprint.pipeline.workshop import workshop_for

PAGE = (ROOT / "docs/guides/sql-recipes.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^## ([^\n]+)\n.*?```sql\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))

REVIEWED = {
    "Who was seen, and where": [
        ("Asha", 2, ["Ridge", "River"]),
        ("Bheem", 2, ["River", "Saltlick"]),
        ("Chandni", 2, ["Ridge", "Saltlick"]),
        ("Durga", 1, ["Saltlick"]),
        ("Farah", 2, ["Ridge", "River"]),
    ],
    "Capture history as ones and zeros": [
        ("Asha", "011000"),
        ("Bheem", "000101"),
        ("Chandni", "010100"),
        ("Durga", "001000"),
        ("Farah", "000011"),
    ],
    "Encounters per 100 trap days": [("Ridge", 6, 50), ("River", 6, 50), ("Saltlick", 6, 50)],
    "Discovery curve": [
        (date(2025, 2, day), *counts) for day, *counts in [(11, 2, 2), (12, 1, 3), (13, 1, 4), (14, 1, 5)]
    ],
    "Moves between stations": [
        ("Chandni", "Ridge", "Saltlick", 54, 4.0),
        ("Bheem", "River", "Saltlick", 62, 3.9),
        ("Asha", "River", "Ridge", 32, 3.3),
        ("Farah", "Ridge", "River", 16, 3.3),
    ],
    "Activity by hour of the day": [(8, 3), (16, 3), (22, 3)],
    "Animals missing for 90 days": [("Eka", None)],
}
OTHERS = {"Who is seen with whom", "Animals known by one flank", "What awaits review", "Proposed individuals"}


def test_every_recipe_is_checked():
    assert RECIPES.keys() == REVIEWED.keys() | OTHERS
    assert PAGE.count("```sql") == len(RECIPES)


@pytest.mark.parametrize("title", REVIEWED)
def test_recipe_on_the_reviewed_survey(surveyed, title):
    assert rows(surveyed.project, RECIPES[title]) == REVIEWED[title]


def test_two_animals_in_one_frame_are_companions(survey, tmp_path):
    assert rows(survey.project, RECIPES["Who is seen with whom"]) == []
    for name, key in zip(("Asha", "Bheem"), add_pair(survey.project, tmp_path, 0, 1), strict=True):
        survey.project.decide("confirm", name, key)
    assert rows(survey.project, RECIPES["Who is seen with whom"]) == [("Asha", "Bheem", 1)]
    assert rows(survey.project, "SELECT individual, confirmed_visits FROM seen_together ORDER BY 1") == [
        ("Asha", 1),
        ("Bheem", 1),
    ]


def test_one_flanked_animals_are_listed(survey):
    survey.project.decide("split", *survey.sightings_of("Chandni", "Ridge"), name="Gauri")
    assert rows(survey.project, RECIPES["Animals known by one flank"]) == [("Gauri", "right")]


def test_a_proposal_is_in_no_count_of_individuals(survey):
    survey.unname_stranger()
    refresh_proposals(workshop_for(survey.project.path))
    assert rows(survey.project, RECIPES["What awaits review"]) == [("Ridge", 0, 1), ("River", 0, 1)]
    assert rows(survey.project, RECIPES["Proposed individuals"]) == [
        ("P-001", 2, ["left", "right"], ["Ridge", "River"])
    ]
    assert rows(survey.project, RECIPES["Who was seen, and where"]) == REVIEWED["Who was seen, and where"][:4]
    assert rows(survey.project, "SELECT count(*) FROM individuals") == [(5,)]


def test_effort_counts_each_hour_of_a_station_once(survey):
    stays = [
        ("a", "2025-03-01 06:00", "2025-03-02 12:00"),
        ("b", "2025-03-01 12:00", "2025-03-01 18:00"),
        ("b", "2025-03-02 18:00", "2025-03-03"),
        ("c", "2025-03-09 00:00", ""),
    ]
    survey.redeploy(
        lambda _: [{"station": "S", "camera": name, "start": start, "end": end} for name, start, end in stays]
    )
    assert rows(survey.project, "SELECT day(day), cameras, hours FROM camera_effort ORDER BY 1") == [
        (1, 2, 18),
        (2, 2, 18),
        (3, 1, 24),
    ]
