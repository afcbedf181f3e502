import random
import resource
import shutil

from benchmarks.operations.fieldwork import results, until
from benchmarks.operations.mishaps import killed_at_random, readers
from benchmarks.operations.processes import Command
from wildprint import Project


def test_kills_leave_the_rows_of_an_undisturbed_run_and_clients_never_notice(project, cards):
    chance = random.Random(6)
    with readers(project.path, 0.5) as checks:
        for _ in range(4):
            if len(project.sql("FROM stored.files")) < 6 + 51:
                killed_at_random(project, cards.folder, chance)
        project.run(cards.folder)
    assert min(checks.values()) > 0
    assert results(project.path) == cards.results
    assert len(project.verify()) == 0


def test_a_watch_rides_out_a_full_disk(project, cards, enrolled, tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    with readers(project.path, 0.5), Command("watch", project.path, inbox, "--cropped") as watch:
        watch.wait_for("watching")
        worker, views_size = watch.family()[1], (project.path / "wildprint.duckdb").stat().st_size
        # No byte at all; part of a table's file; and all but the views, which follow the commit.
        for files, room in enumerate((0, 6000, views_size - 1), 1):
            failures = len(watch.events("cannot commit"))
            worker.rlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
            shutil.copy(cards.frames[files + 1], inbox / f"{files}.jpg")
            until(lambda: len(watch.events("cannot commit")) > failures or watch.process.poll() is not None)  # noqa: B023
            worker.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
            until(lambda: len(project.sql("FROM stored.files")) == 6 + files or watch.process.poll() is not None)  # noqa: B023
        assert watch.stop() == 0, watch.lines
    undisturbed = Project(shutil.copytree(enrolled, tmp_path / "undisturbed"))
    undisturbed.run(inbox, cropped=True)
    assert results(project.path) == results(undisturbed.path)
    assert len(project.verify()) == 0


def test_a_backup_copied_while_a_watch_commits_restores(project, cards, watching, tmp_path):
    backup, leave_out_log = tmp_path / "backup", shutil.ignore_patterns("log")
    shutil.copytree(project.path, backup, ignore=leave_out_log)
    with watching(cards.folder) as wait:
        wait(lambda: len(project.sql("FROM stored.files")) > 6)
        shutil.copytree(project.path / "store" / "log", backup / "store" / "log")  # the worst order to copy in
    restored = Project(backup)
    assert len(restored.verify()) > 0
    assert len(restored.verify(restore=True)) == 0
    restored.run(cards.folder)
    assert results(backup) == cards.results
