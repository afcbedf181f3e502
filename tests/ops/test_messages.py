from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildprint.connectors.credentials import without_credentials
from wildprint.connectors.feeds.messages import AllowedPaths, RefusedMessage, named_file, parse_message


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    for name in ("inbox", "inbox2"):
        (folder / name).mkdir()
    (folder / "inbox" / "out").symlink_to(folder / "inbox2")
    return folder / "inbox"


@pytest.mark.parametrize(
    "named",
    ["../inbox2/a.jpg", "{}2/a.jpg", "out/a.jpg", "file://{}/%2e%2e/a.jpg", "s3://traps/cam10/a.jpg",
     "s3://traps/cam1/../a.jpg", "http://127.0.0.1:1/a.jpg", "a\0.jpg"],
)  # fmt: skip
def test_a_message_cannot_name_a_file_elsewhere(inbox, named):
    with pytest.raises(RefusedMessage, match="outside"):
        AllowedPaths([str(inbox), "s3://traps/cam1"]).resolve(named.format(inbox))


def test_allowed_names(inbox):
    allowed = AllowedPaths([str(inbox), "s3://traps/cam1"])
    assert allowed.resolve("day 1/a.jpg") == allowed.resolve(f"file://{inbox}/day%201/a.jpg") == f"{inbox}/day 1/a.jpg"
    assert allowed.resolve("s3://traps/cam1/a.jpg") == AllowedPaths(["s3://traps/cam1/"]).resolve("a.jpg")
    assert parse_message(b'\xef\xbb\xbf {"path": "a.jpg", "camera": 7}\r\n').camera == "7"


@given(
    st.binary() | st.lists(st.sampled_from(["..", "/", "out", "a.jpg", "file://", "."])).map("".join).map(str.encode)
)
def test_any_message_is_refused_or_stays_inside(inbox, message):
    try:
        file = named_file(message, AllowedPaths([str(inbox)]))
    except RefusedMessage:
        return
    assert file is None or Path(file.path).resolve().is_relative_to(inbox)


def test_credentials_are_cut_and_names_are_not():
    assert without_credentials("at nats://me:p@ss/w@host:4222/a: no") == "at nats://host:4222/a: no"
    for name in ("s3://traps/me@camp/a.jpg", "file:///home/me@camp/a.jpg"):
        assert without_credentials(name) == name
