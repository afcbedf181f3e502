import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.surveys import photo
from wildprint.connectors.rgbd import write_capture
from wildprint.connectors.sources import media_file
from wildprint.pipeline.simulate.prints import simulate_print
from wildprint.pipeline.watching.readiness import is_stalled_video, look_at


def ready(path, closed=True):
    return look_at(media_file(str(path)), closed=closed).ready


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    write_capture(folder, "a", simulate_print(None, 1).capture)
    photo(folder / "photo.jpg", 0, 1)
    shutil.copy(folder / "a.depth.png", folder / "photo.png")
    (folder / "clip.avi").write_bytes(b"RIFF" + (500_004).to_bytes(4, "little") + b"AVI " + b"frame" * 100_000)
    return folder


@given(name=st.sampled_from(["photo.jpg", "photo.png", "clip.avi"]), share=st.floats(0, 0.99), filled=st.booleans())
def test_no_part_of_a_file_is_ready_even_where_its_size_was_set_first(samples, name, share, filled):
    whole = (samples / name).read_bytes()
    part = whole[: int(share * len(whole))]
    (samples / f"part-{name}").write_bytes(part.ljust(len(whole), b"\0") if filled else part)
    assert ready(samples / name) and not ready(samples / f"part-{name}")
    assert is_stalled_video(media_file(str(samples / f"part-{name}"))) == name.endswith(".avi")


def test_a_file_with_no_end_mark_needs_its_writer_to_close_it(samples):
    assert ready(samples / "photo.jpg", closed=False)
    assert not ready(samples / "clip.avi", closed=False)


@pytest.mark.parametrize("last", ["a.depth.png", "a.color.jpg", "camera.json"])
def test_a_capture_is_ready_once_all_three_files_are_whole(samples, tmp_path, last):
    for name in ("a.depth.png", "a.color.jpg", "camera.json"):
        shutil.copy(samples / name, tmp_path)
    assert ready(tmp_path / "a.depth.png")
    (tmp_path / last).write_bytes((samples / last).read_bytes()[:-20])
    assert not ready(tmp_path / "a.depth.png")
    (tmp_path / last).unlink()
    assert not ready(tmp_path / "a.depth.png")
