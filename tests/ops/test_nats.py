import asyncio
import json
import shutil
import subprocess
from contextlib import ExitStack, suppress

import nats
import pytest

from benchmarks.operations.fieldwork import results, until
from benchmarks.operations.processes import free_port, started
from tests.needs import program
from tests.surveys import photo, rows
from wildprint.connectors.feeds import jetstream
from wildprint.pipeline.ingest import committing
from wildprint.pipeline.transforms import steps
from wildprint.schemas.errors import WildprintError

PASSWORD = "s3cret/@word"


class Broker(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.port = folder, free_port()
        self.url = f"nats://field:s3cret%2F%40word@127.0.0.1:{self.port}/traps.new?consumer=test"

    def start(self):
        line = ("-js", "-a", "127.0.0.1", "-p", self.port, "-sd", self.folder, "--user", "field", "--pass", PASSWORD)
        self.enter_context(started(program("nats-server"), *line, stderr=subprocess.DEVNULL))
        until(lambda: self.ask(lambda stream: stream.account_info()))

    def ask(self, question):
        """None where the broker has no answer yet."""

        async def refuse(error):
            raise error

        async def connected():
            address = f"nats://127.0.0.1:{self.port}"
            client = await nats.connect(address, user="field", password=PASSWORD, error_cb=refuse)
            async with client:
                return await question(client.jetstream(timeout=60))

        with suppress(OSError, nats.errors.Error):
            return asyncio.run(connected())

    def publish(self, *messages):
        async def publish(stream):
            return [await stream.publish("traps.new", str(message).encode()) for message in messages]

        until(lambda: self.ask(publish))

    def unacknowledged(self):
        """From the first such message on. The broker's own counts can hold one that was handed back twice."""

        async def count(stream):
            name = await stream.find_stream_name_by_subject("traps.new")
            consumer, stored = await stream.consumer_info(name, "test"), await stream.stream_info(name)
            return stored.state.last_seq - consumer.ack_floor.stream_seq

        return self.ask(count)


@pytest.fixture
def broker(tmp_path, monkeypatch):
    monkeypatch.setattr(jetstream, "ACK_WAIT_S", 2)
    with Broker(tmp_path / "broker") as broker:
        broker.start()
        yield broker


def test_a_broker_restart_loses_and_doubles_nothing(project, cards, broker, watching, caplog):
    caplog.set_level("INFO", "wildprint")
    with watching(broker.url, allow=[cards.folder]) as wait:
        broker.publish(*cards.frames[:40])
        wait(lambda: rows(project, "FROM runs WHERE command = 'watch'"))
        broker.close()
        wait(lambda: "source unreachable" in caplog.messages)
        broker.start()
        broker.publish(*cards.frames[36:])
        wait(lambda: broker.unacknowledged() == 0)
        assert results(project.path) == cards.results
    assert rows(project, "SELECT files FROM runs WHERE command = 'watch'") == [(48,)]
    recorded = repr([vars(record) for record in caplog.records]) + repr(rows(project, "SELECT sources FROM runs"))
    assert "traps.new" in recorded and "s3cret" not in recorded


def test_a_message_is_acknowledged_only_after_its_commit(project, broker, watching, tmp_path, monkeypatch):
    attempts = []

    def full_disk(store, job, outcomes):
        if outcomes:
            attempts.append(outcomes)
            raise OSError(28, "No space left on device")

    path = photo(tmp_path / "inbox" / "a.jpg", 0, 5)
    monkeypatch.setattr(steps, "commit", full_disk)
    with watching(broker.url, allow=[path.parent], cropped=True) as wait:
        broker.publish(json.dumps({"path": "a.jpg", "station": "River", "captured_at": "2025-03-01T10:00:00"}))
        wait(lambda: len(attempts) > 1)
    assert broker.unacknowledged() == 1
    monkeypatch.setattr(steps, "commit", committing.commit)
    with watching(broker.url, allow=[path.parent], cropped=True) as wait:
        wait(lambda: broker.unacknowledged() == 0)
    query = "SELECT station, camera_time::VARCHAR FROM media WHERE path = ?"
    assert rows(project, query, str(path)) == [("River", "2025-03-01 10:00:00")]


def test_bad_messages_are_dropped_and_a_late_file_is_waited_for(project, broker, watching, tmp_path, caplog):
    inbox, private = tmp_path / "inbox", photo(tmp_path / "private" / "a.jpg", 0, 5)
    inbox.mkdir()
    with watching(broker.url, allow=[inbox], cropped=True, patience_s=0) as wait:
        broker.publish(private, '{"path": ', "x" * 9000, "a.color.jpg", "late.jpg")
        wait(lambda: rows(project, "SELECT reason FROM rejects") == [("file not found",)])
        wait(lambda: broker.unacknowledged() == 1)
        shutil.move(private, inbox / "late.jpg")
        wait(lambda: broker.unacknowledged() == 0)
    assert caplog.messages.count("message refused") == 3
    assert rows(
        project, "SELECT path FROM media WHERE run_id = (SELECT max(run_id) FROM runs WHERE command = 'watch')"
    ) == [(str(inbox / "late.jpg"),)]
    assert rows(project, "FROM rejects") == []


@pytest.mark.parametrize(
    "url", ["nats://127.0.0.1:1", "nats://me:pa/ss@127.0.0.1:1/a", "nats://127.0.0.1:1/a?durable=b"]
)
def test_a_malformed_url_is_refused_without_its_password(project, tmp_path, url):
    with pytest.raises(WildprintError, match="is not of the form") as refusal:
        project.watch(url, allow=[tmp_path])
    assert "pa/ss" not in str(refusal.value)


def test_messages_need_an_allowed_place(project):
    with pytest.raises(WildprintError, match="--allow"):
        project.watch("nats://127.0.0.1:1/traps")
