import os

import pytest
from moto.server import ThreadedMotoServer

from benchmarks.operations.processes import free_port
from tests.surveys import photo, rows
from wildprint.connectors.feeds import polled
from wildprint.connectors.sources import s3


@pytest.fixture
def server(monkeypatch):
    """Not started yet."""
    port = free_port()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {"ENDPOINT_URL": f"http://127.0.0.1:{port}", "EC2_METADATA_DISABLED": "true", "MAX_ATTEMPTS": "1"}
    settings |= dict.fromkeys(("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"), "test") | {"DEFAULT_REGION": "us-east-1"}
    for name, value in (settings | dict.fromkeys(("CONFIG_FILE", "SHARED_CREDENTIALS_FILE"), os.devnull)).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(polled, "SHORTEST_S3_PAUSE_S", 0.2)
    monkeypatch.setattr(polled, "CPU_SHARE", 1)
    s3.client.cache_clear()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    yield server
    server.stop()
    s3.client.cache_clear()


def test_a_prefix_is_followed_from_when_it_comes_within_reach(project, server, watching, tmp_path, caplog):
    query = "SELECT path FROM sightings WHERE path LIKE 's3:%' ORDER BY 1"
    with watching("s3://watched/new", cropped=True) as wait:
        wait(lambda: "source unreachable" in caplog.messages)
        server.start()
        s3.client().create_bucket(Bucket="watched")
        for shot, key in enumerate(("old/x.jpg", "new/a.jpg", "new/b.jpg")):
            s3.client().put_object(Bucket="watched", Key=key, Body=photo(tmp_path / key, 0, 5 + shot).read_bytes())
            wait(lambda: len(rows(project, query)) == shot)  # noqa: B023
    assert rows(project, query) == [("s3://watched/new/a.jpg",), ("s3://watched/new/b.jpg",)]
    assert rows(project, "SELECT files FROM runs WHERE command = 'watch'") == [(2,)]
