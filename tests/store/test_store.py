import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildprint import Project, WildprintError
from wildprint.connectors.store import log, upkeep
from wildprint.connectors.store.store import Store
from wildprint.schemas.keys import key_of
from wildprint.schemas.settings import Settings


@pytest.fixture
def store(tmp_path):
    return Store.create(tmp_path / "it's a [project]* x=1", Settings())


def add(store, number):
    with store.transaction() as transaction:
        transaction.append("files", [{"path": str(number)}])
        transaction.append("thumbnails", [{"media_id": key_of(number), "pixels": b"x"}])


def counts(connection):
    return connection.execute("SELECT (SELECT count(*) FROM stored.files), count(*) FROM stored.thumbnails").fetchone()


def test_a_failed_transaction_leaves_nothing(store):
    before = set(store.folder.rglob("*.parquet"))
    with pytest.raises(ZeroDivisionError), store.transaction() as transaction:
        transaction.append("files", [{"path": "a"}])
        raise ZeroDivisionError
    assert counts(store.connect()) == (0, 0)
    assert set(store.folder.rglob("*.parquet")) == before


def test_an_open_reader_keeps_its_commit_through_compaction(store, monkeypatch):
    monkeypatch.setattr(log, "COMMITS_PER_SEGMENT", 4)
    add(store, 0)
    with duckdb.connect(store.root / "wildprint.duckdb", read_only=True) as reader:
        for number in range(1, 14):
            add(store, number)
        assert counts(reader) == (1, 1)
    assert counts(Store(store.root).connect()) == (14, 14)
    assert len(store.log.head().of("files")) < upkeep.FILES_PER_MERGE


def test_replaced_files_are_deleted_after_a_day(store):
    for number in range(7):
        add(store, number)
    files = set(store.folder.rglob("*.parquet"))
    upkeep.delete_replaced(store.folder, store.log.head())
    assert set(store.folder.rglob("*.parquet")) == files
    for path in files:
        os.utime(path, (0, time.time() - upkeep.KEEP_REPLACED_S - 1))
    upkeep.delete_replaced(store.folder, store.log.head())
    assert {path.name for path in store.folder.rglob("*.parquet")} == set(store.log.head().parts) != files
    assert counts(store.connect()) == (7, 7)


def test_writers_take_turns(store):
    script = (
        "import sys, pathlib; from wildprint.connectors.store.store import Store\n"
        "from tests.store.test_store import add\n"
        "for number in range(100, 105): add(Store(pathlib.Path(sys.argv[1])), number)"
    )
    other = subprocess.Popen([sys.executable, "-c", script, store.root])
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda number: add(store, number), range(10)))
    assert other.wait() == 0
    assert counts(store.connect()) == (15, 15)


def test_a_half_written_log_line_never_happened(store):
    add(store, 0)
    with next(store.log.folder.iterdir()).open("ab") as segment:
        segment.write(b'{"format":1,"number":2,"add')
    reopened = Store(store.root)
    assert counts(reopened.connect()) == (1, 1)
    add(reopened, 1)
    assert counts(Store(store.root).connect()) == (2, 2)


def test_a_moved_project_works_and_a_copy_stands_alone(store, tmp_path):
    add(store, 0)
    copy = shutil.copytree(store.root, tmp_path / "copy")
    moved = store.root.rename(tmp_path / "moved")
    add(Store(copy), 1)
    assert counts(Store(moved).connect()) == (1, 1)
    shutil.rmtree(moved)
    assert counts(duckdb.connect(copy / "wildprint.duckdb", read_only=True)) == (2, 2)


def test_a_moved_project_that_is_read_only_says_what_to_do(store, tmp_path, monkeypatch):
    moved = store.root.rename(tmp_path / "moved")
    monkeypatch.setattr("os.access", lambda *_: False)  # no mode bit stops root
    with pytest.raises(WildprintError, match="writable copy"):
        Store(moved).connect()


def test_a_lost_views_file_is_made_again(store):
    add(store, 0)
    (store.root / "wildprint.duckdb").write_bytes(b"not a database")
    assert counts(store.connect()) == (1, 1)


def test_a_later_format_is_refused(store):
    with next(store.log.folder.iterdir()).open("a") as segment:
        segment.write(json.dumps({"format": 99}) + "\n")
    with pytest.raises(WildprintError, match="format 99; upgrade"):
        Store(store.root)


def test_verify_names_each_fault_and_restores_the_last_whole_commit(store):
    for number in range(3):
        add(store, number)
    project = Project(store.root)
    assert not project.verify()
    last, changed = store.log.head().of("files")[-1], store.log.head().of("thumbnails")[-2]
    store.parts.path(last).unlink()
    store.parts.path(changed).write_bytes(bytes(changed.size))
    assert sorted(project.verify()["problem"].to_pylist()) == ["its content has changed", "missing"]
    assert not project.verify(restore=True)
    assert counts(store.connect()) == (1, 1)


@settings(max_examples=6)
@given(st.lists(st.tuples(st.booleans(), st.sets(st.integers(0, 9), min_size=1)), max_size=9))
def test_keyed_rows_behave_like_a_dictionary(tmp_path_factory, steps):
    store, expected = Store.create(tmp_path_factory.mktemp("store"), Settings()), {}
    for step, (deleting, numbers) in enumerate(steps):
        keys = [key_of(number) for number in numbers]
        with store.transaction() as transaction:
            if deleting:
                transaction.delete("thumbnails", keys)
                expected = {key: value for key, value in expected.items() if key not in keys}
            else:
                transaction.upsert("thumbnails", [{"media_id": key, "pixels": bytes([step])} for key in keys])
                expected |= dict.fromkeys(keys, bytes([step]))
    fetched = store.fetch("thumbnails", [key_of(number) for number in range(10)])
    for table in (fetched, store.query("FROM stored.thumbnails")):
        assert sorted((row["media_id"], row["pixels"]) for row in table.to_pylist()) == sorted(expected.items())
