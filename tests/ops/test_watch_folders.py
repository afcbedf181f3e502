import errno
import json
import os
import shutil
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from watchdog.observers.api import BaseObserver

from benchmarks.operations.fieldwork import results, until
from benchmarks.operations.processes import Command, free_port
from tests.surveys import photo, rows
from wildprint import Project
from wildprint.pipeline.ingest import examining
from wildprint.pipeline.watching import room
from wildprint.schemas.errors import WildprintError


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def seen(project, inbox):
    query = "SELECT parse_filename(path) FROM sightings WHERE starts_with(path, ?) ORDER BY 1"
    return [name for (name,) in rows(project, query, str(inbox))]


def rejected(project):
    return [name for (name,) in rows(project, "SELECT parse_filename(path) FROM rejects ORDER BY 1")]


def get(port, page):
    try:
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{page}") as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def test_the_command_logs_serves_metrics_and_drains(project, cards):
    port = free_port()
    with Command("watch", project.path, cards.folder, "--metrics-port", port) as watch:
        watch.wait_for("committed")
        until(lambda: watch.files() == 51 and get(port, "/health")[0] == 200)
        assert "wildprint_files_total 51.0" in get(port, "/metrics")[1]
        listening = [c.laddr for process in watch.family() for c in process.net_connections() if c.status == "LISTEN"]
        assert listening == [("127.0.0.1", port)]
        until(lambda: {"topic": "watch", "value": "running; 0 files wait", "warning": False} in status(project))
        assert watch.stop() == 0
    assert watch.events("stopped")[0]["files"] == 51
    assert results(project.path) == cards.results
    assert "watch" not in {line["topic"] for line in status(project)}


def status(project):
    return project.status().to_pylist()


def test_a_killed_watch_takes_its_child_along_and_shows_in_status(project, inbox):
    with Command("watch", project.path, inbox) as watch:
        watch.wait_for("watching")
        child = watch.family()[1]
    until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert any(line["topic"] == "watch" and line["warning"] for line in status(project))


def test_frames_that_arrive_singly_and_out_of_order_give_the_rows_of_a_run(project, cards, inbox, watching, enrolled):
    frames = cards.frames[:28:2]
    with watching(inbox) as wait:
        for group in (frames[12:], frames[3:4], frames[4:12], frames[:3]):
            for frame in group:
                shutil.copy(frame, inbox)
            wait(lambda: rows(project, "SELECT count(*) - 6 FROM media") == [(len([*inbox.iterdir()]),)])
    at_once = Project(shutil.copytree(enrolled, inbox.parent / "at-once"))
    at_once.run(inbox)
    assert results(project.path) == results(at_once.path)


def test_an_upload_in_pieces_is_neither_stored_nor_rejected_before_its_end(project, inbox, watching, tmp_path):
    padded = photo(tmp_path / "slow.jpg", 0, 5).read_bytes() + b"a camera's trailer" * 9
    with watching(inbox, cropped=True, patience_s=3600) as wait, (inbox / "slow.jpg").open("wb", 0) as upload:
        for step, piece in enumerate((padded[:3000], padded[3000:-100])):
            upload.write(piece)
            time.sleep(0.6)
            photo(inbox / f"quick{step}.jpg", 1, 5 + step)
            wait(lambda: len(seen(project, inbox)) > step)  # noqa: B023
            assert "slow.jpg" not in seen(project, inbox)
        upload.write(padded[-100:])
        upload.close()
        wait(lambda: "slow.jpg" in seen(project, inbox))
    assert rows(project, "SELECT size, reason FROM stored.files WHERE path LIKE '%slow%'") == [(len(padded), None)]


def test_a_stalled_upload_is_a_reject_only_until_it_is_whole(project, inbox, watching, tmp_path):
    data = photo(tmp_path / "a.jpg", 0, 5).read_bytes()
    (inbox / "a.jpg").write_bytes(data[: len(data) // 2])
    with watching(inbox, cropped=True, patience_s=0.2) as wait:
        wait(lambda: rejected(project) == ["a.jpg"])
        (inbox / "a.jpg").write_bytes(data)
        wait(lambda: seen(project, inbox) == ["a.jpg"])
    assert rejected(project) == []


def test_temporary_names_and_folders_that_are_moved_in(project, inbox, watching, tmp_path):
    with watching(inbox, cropped=True) as wait:
        photo(inbox / ".hidden" / "x.jpg", 0, 4)
        photo(inbox / "a.jpg.part", 0, 5).rename(inbox / "a.jpg")
        wait(lambda: seen(project, inbox))
        photo(tmp_path / "card" / "DCIM" / "b.jpg", 1, 5)
        (tmp_path / "card").rename(inbox / "card")
        wait(lambda: len(seen(project, inbox)) == 2)
        photo(inbox / "card" / "DCIM" / "c.jpg", 1, 6)
        wait(lambda: seen(project, inbox) == ["a.jpg", "b.jpg", "c.jpg"])
    assert rejected(project) == []


def test_a_share_without_events_that_drops_and_returns(project, inbox, watching, tmp_path, monkeypatch):
    monkeypatch.setattr(BaseObserver, "schedule", lambda *_, **__: None)
    port = free_port()
    with watching(inbox, cropped=True, metrics=("127.0.0.1", port)) as wait:
        photo(inbox / "a.jpg", 0, 5)
        wait(lambda: seen(project, inbox))
        inbox.rename(tmp_path / "away")
        wait(lambda: get(port, "/health")[0] == 503)
        assert str(inbox) in json.loads(get(port, "/health")[1])["problems"][0]
        photo(tmp_path / "away" / "b.jpg", 1, 5)
        (tmp_path / "away").rename(inbox)
        wait(lambda: seen(project, inbox) == ["a.jpg", "b.jpg"] and get(port, "/health")[0] == 200)


def test_a_passing_read_error_is_retried(project, inbox, watching, monkeypatch):
    failures, read_bytes = [OSError(errno.EIO, os.strerror(errno.EIO))] * 2, examining.read_bytes

    def flaky(path):
        if failures:
            raise failures.pop()
        return read_bytes(path)

    monkeypatch.setattr(examining, "read_bytes", flaky)
    photo(inbox / "a.jpg", 0, 5)
    with watching(inbox, cropped=True) as wait:
        wait(lambda: seen(project, inbox))
    assert rejected(project) == []
    assert rows(project, "SELECT files, rejected FROM runs WHERE command = 'watch'") == [(3, 2)]


def test_a_flood_stays_at_its_source(project, cards, watching, monkeypatch):
    monkeypatch.setattr(room, "CAPACITY", 13)
    sizes, due = [], room.WaitingRoom.due
    monkeypatch.setattr(
        room.WaitingRoom, "due", lambda self, timeout_s: sizes.append(len(self)) or due(self, timeout_s)
    )
    with watching(cards.folder) as wait:
        wait(lambda: rows(project, "SELECT count(*) - 6 FROM stored.files") == [(51,)])
    assert max(sizes) <= 13
    assert results(project.path) == cards.results


def test_an_enrolment_is_noticed(project, inbox, watching, tmp_path):
    best = "SELECT individual FROM identifications WHERE rank = 1 AND path = ?"
    with watching(inbox, cropped=True) as wait:
        photo(inbox / "before.jpg", 0, 5)
        wait(lambda: seen(project, inbox))
        photo(tmp_path / "more" / "Durga" / "left" / "1.jpg", 7, 1)
        project.enroll(tmp_path / "more", cropped=True)
        after = photo(inbox / "after.jpg", 7, 2)
        assert wait(lambda: rows(project, best, str(after))) == [("Durga",)]


def test_a_missing_folder_is_an_error_at_the_start(project, tmp_path):
    with pytest.raises(WildprintError, match="no such file or folder"):
        project.watch(tmp_path / "typo")
