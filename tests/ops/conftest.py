import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from benchmarks.operations.fieldwork import TIMEOUT_S, new_project, results, until, write_cards
from wildprint import Project


class Cards(NamedTuple):
    folder: object
    frames: list
    results: list  # of an undisturbed run


@pytest.fixture(scope="session")
def enrolled(tmp_path_factory):
    return new_project(tmp_path_factory.mktemp("enrolled")).path


@pytest.fixture
def project(enrolled, tmp_path):
    return Project(shutil.copytree(enrolled, tmp_path / "project"))


@pytest.fixture(scope="session")
def cards(enrolled, tmp_path_factory):
    """Two cameras' frames, and a second copy of some of them."""
    folder = tmp_path_factory.mktemp("cards")
    frames = write_cards(folder / "cards", 48)
    (folder / "cards" / "copy").mkdir()
    for frame in frames[2:20:6]:
        shutil.copy(frame, folder / "cards" / "copy")
    undisturbed = Project(shutil.copytree(enrolled, folder / "undisturbed"))
    undisturbed.run(folder / "cards")
    expected = results(undisturbed.path)
    assert len(expected[0]) == 6 + 48 and len(expected[1]) > 6 + 8 and expected[2]
    return Cards(folder / "cards", frames, expected)


@pytest.fixture
def watching(project):
    """Watches in a thread, and gives a function that waits for a condition or for the watch to fail."""

    @contextmanager
    def watch(*sources, **options):
        stop = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(project.watch, *sources, stop=stop, **options)
            try:
                yield lambda condition: until(lambda: running.result() if running.done() else condition(), 0.2)
            finally:
                stop.set()
            running.result(TIMEOUT_S)

    return watch
