import json
import signal

import pytest
from typer.testing import CliRunner

from benchmarks.operations.fieldwork import until
from benchmarks.operations.processes import Command
from tests.ops.poison import poisoned, with_crashing_decoder
from tests.surveys import photo, rows
from wildprint.cli import app
from wildprint.pipeline.ingest import examining
from wildprint.pipeline.ingest.quarantine import TrialFailed


def leave_suspects(project, *paths):
    (project.path / "store" / "decoding").mkdir(exist_ok=True)
    (project.path / "store" / "decoding" / "dead.json").write_text(json.dumps([*map(str, paths)]))


def test_one_run_sets_aside_a_file_that_crashes_its_decoder(project, tmp_path, monkeypatch):
    with_crashing_decoder(tmp_path, monkeypatch)
    inbox = poisoned(tmp_path / "inbox")
    with Command("run", project.path, inbox, "--cropped") as run:
        assert run.wait() == 0, run.lines
    [(path, reason)] = rows(project, "SELECT path, reason FROM rejects")
    assert path == str(inbox / "poison.jpg") and signal.strsignal(signal.SIGSEGV) in reason
    assert rows(project, "SELECT count(*) - 6 FROM sightings") == [(3,)]
    assert project.run(inbox, cropped=True)["files"].to_pylist() == [0]


def test_a_watch_outlives_a_frame_that_exhausts_memory(project, tmp_path, monkeypatch):
    with_crashing_decoder(tmp_path, monkeypatch, "SIGKILL")
    with Command("watch", project.path, poisoned(tmp_path / "inbox")) as watch:
        watch.wait_for("committed")
        until(lambda: rows(project, "SELECT count(*) - 6 FROM stored.files") == [(4,)])
        assert watch.stop() == 0
    [(name, reason)] = rows(project, "SELECT parse_filename(path), reason FROM rejects")
    assert name == "poison.jpg" and "out of memory" in reason


def test_no_file_is_blamed_where_the_program_crashes_without_one(project, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os, signal; os.kill(os.getpid(), signal.SIGKILL)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    leave_suspects(project, path := photo(tmp_path / "inbox" / "a.jpg", 0, 5))
    with pytest.raises(TrialFailed):
        project.run(path, cropped=True)
    assert rows(project, "FROM rejects") == []


def test_innocent_suspects_are_processed(project, tmp_path):
    leave_suspects(project, path := photo(tmp_path / "inbox" / "a.jpg", 0, 5), tmp_path / "gone.jpg")
    project.run(path, cropped=True)
    assert rows(project, "SELECT files, rejected, sightings FROM runs WHERE command = 'run'") == [(1, 0, 1)]
    assert not (project.path / "store" / "decoding" / "dead.json").exists()


def test_a_failed_read_asks_for_another_run_and_a_bad_file_does_not(project, tmp_path, monkeypatch):
    def unreadable(path):
        raise OSError(5, "Input/output error")

    (tmp_path / "bad.jpg").write_text("not a picture")
    with monkeypatch.context() as patch:
        patch.setattr(examining, "read_bytes", unreadable)
        assert CliRunner().invoke(app, ["run", str(project.path), str(tmp_path / "bad.jpg")]).exit_code == 75
    assert CliRunner().invoke(app, ["run", str(project.path), str(tmp_path / "bad.jpg")]).exit_code == 0
