"""A project of each released format opens, whole. The archives hold one simulated survey and are never remade."""

import tarfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.surveys import photo, rows
from wildprint import Project
from wildprint.schemas.format import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_project_opens_and_takes_more(tmp_path, version):
    with tarfile.open(Path(__file__).with_name("formats") / f"{version}.tar.xz") as archive:
        archive.extractall(tmp_path / "project", filter="data")
    project = Project(tmp_path / "project")
    assert not project.verify()
    assert rows(
        project, "SELECT started_at, candidate, status = 'confirmed' FROM encounters WHERE station = 'River' ORDER BY 1"
    ) == [
        (datetime(2026, 3, 1, 7, 30, tzinfo=UTC), "Asha", True),
        (datetime(2026, 3, 1, 7, 45, tzinfo=UTC), "Raja", False),
    ]
    assert rows(project, "SELECT action FROM decisions ORDER BY decision_id") == [
        ("enroll",),
        ("confirm",),
        ("rename",),
    ]
    assert rows(project, "SELECT path FROM rejects") == [("/srv/survey/cards/c.jpg",)]

    project.run(photo(tmp_path / "d.jpg", 1, 6), cropped=True)
    project.reprocess()
    assert rows(project, "SELECT individual FROM identifications WHERE path LIKE '%d.jpg' AND rank = 1") == [("Raja",)]
