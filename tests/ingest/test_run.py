import os
import shutil

import apache_beam as beam
import pytest

from tests.surveys import enrolled_project, listing, photo, rows
from wildprint import Project, WildprintError
from wildprint.connectors.store.store import Store
from wildprint.pipeline.transforms import CommitRows, ExtractSightings, Job, RankSightings, ReadNewMedia

FIRST_CHOICES = "SELECT parse_filename(path), individual FROM identifications WHERE rank = 1 ORDER BY 1"


@pytest.fixture
def project(tmp_path):
    return enrolled_project(tmp_path)


def counts(summary, *names):
    return tuple(summary[name][0].as_py() for name in names)


def test_photos_are_ranked_once_and_old_files_are_not_read_again(project, tmp_path):
    cards = tmp_path / "cards"
    first = photo(cards / "a.jpg", 0, 5)
    photo(cards / "b.jpg", 1, 6)
    assert counts(project.run(cards, cropped=True), "files", "rejected") == (2, 0)
    commit = Store(project.path).log.head().number
    assert counts(project.run(cards, cropped=True), "files") == (0,)
    assert Store(project.path).log.head().number == commit

    # Were it read again, it would be rejected.
    status = first.stat()
    first.write_bytes(bytes(status.st_size))
    os.utime(first, ns=(status.st_atime_ns, status.st_mtime_ns))
    photo(cards / "c.jpg", 2, 7)
    assert counts(project.run(cards, cropped=True), "files", "rejected") == (1, 0)
    assert rows(project, FIRST_CHOICES) == [("a.jpg", "Asha"), ("b.jpg", "Bheem"), ("c.jpg", "Chandni")]
    assert rows(project, "SELECT command, files FROM runs ORDER BY started_at") == [
        ("enroll", 6),
        ("run", 2),
        ("run", 1),
    ]


def test_a_file_is_known_by_its_content(project, tmp_path):
    original = photo(tmp_path / "cards" / "1" / "IMG_0001.JPG", 0, 5)
    photo(tmp_path / "cards" / "2" / "IMG_0001.JPG", 1, 5)
    shutil.copytree(tmp_path / "cards" / "1", tmp_path / "cards" / "3")
    project.run(tmp_path / "cards", cropped=True)
    project.run(shutil.copytree(tmp_path / "cards", tmp_path / "again"), cropped=True)
    paths = rows(project, "SELECT path FROM sightings WHERE status <> 'confirmed' ORDER BY 1")
    assert paths == [(str(original),), (str(tmp_path / "cards" / "2" / "IMG_0001.JPG"),)]


def test_bad_files_are_rejected_and_taken_once_whole(project, tmp_path):
    good, cut = photo(tmp_path / "good.jpg", 0, 5), photo(tmp_path / "cut.jpg", 1, 5)
    whole = cut.read_bytes()
    cut.write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.jpg").touch()
    listed = listing(tmp_path / "list.csv", [{"path": name} for name in (good, cut, "empty.jpg", "missing.jpg")])
    assert counts(project.run(listed, cropped=True), "files", "rejected") == (4, 3)
    reasons = [reason for (reason,) in rows(project, "SELECT reason FROM rejects ORDER BY path")]
    assert ["cut off" in reasons[0], "empty" in reasons[1], "not found" in reasons[2]] == [True] * 3
    assert counts(project.run(listed, cropped=True), "files") == (0,)

    cut.write_bytes(whole)
    project.run(listed, cropped=True)
    assert rows(project, "SELECT parse_filename(path) FROM rejects ORDER BY 1") == [("empty.jpg",), ("missing.jpg",)]
    assert rows(project, FIRST_CHOICES) == [("cut.jpg", "Bheem"), ("good.jpg", "Asha")]


def test_one_camera_fills_two_folders(project, tmp_path):
    for number, (folder, serial) in enumerate(
        [("a/100RECNX", "H1"), ("b/101RECNX", "H1"), ("c/DCIM/100MEDIA", None), ("c/DCIM/101MEDIA", None)]
    ):
        photo(tmp_path / "cards" / folder / "IMG_0001.JPG", 0, 5 + number, seconds=number, serial=serial)
    project.run(tmp_path / "cards", cropped=True)
    assert rows(project, "SELECT camera, media FROM cameras WHERE first_frame IS NOT NULL ORDER BY 1") == [
        ("H1", 2),
        ("c", 2),
    ]


def test_the_public_transforms_run_in_a_users_pipeline(project, tmp_path):
    job, source = Job(str(project.path), cropped=True), photo(tmp_path / "a.jpg", 1, 5)
    with beam.Pipeline("FnApiRunner") as pipeline:
        pipeline | ReadNewMedia(job, source) | ExtractSightings(job) | RankSightings(job) | CommitRows(job)
    assert rows(project, FIRST_CHOICES) == [("a.jpg", "Bheem")]


def test_a_missing_project_or_source_is_named(project, tmp_path):
    with pytest.raises(WildprintError, match="is not a wildprint project"):
        Project(tmp_path / "nowhere").run(tmp_path)
    with pytest.raises(WildprintError, match="no such file or folder"):
        project.run(tmp_path / "nowhere")


def test_stripecodes_can_rank_a_project(tmp_path):
    project = enrolled_project(tmp_path, matcher="stripecodes")
    project.run(photo(tmp_path / "a.jpg", 1, 5), cropped=True)
    assert rows(project, "SELECT count(*) FROM identifications") == [(3,)]
    assert rows(project, "SELECT DISTINCT version LIKE 'stripecodes%' FROM stored.features") == [(True,)]
