import shutil

import pytest

from tests.population.fieldwork import FieldSurvey
from wildprint import Project


@pytest.fixture(scope="session")
def surveyed(tmp_path_factory):
    return FieldSurvey(tmp_path_factory.mktemp("survey"))


@pytest.fixture
def survey(surveyed, tmp_path):
    """A copy that a test may change."""
    shutil.copytree(surveyed.project.path, tmp_path / "project")
    return surveyed.with_project(Project(tmp_path / "project"))
