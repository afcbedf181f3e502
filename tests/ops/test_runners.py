import psutil
import pytest
from distributed import Client

from benchmarks.operations.fieldwork import results, until
from benchmarks.operations.processes import Command, dask_cluster, free_port
from tests.ops.poison import poisoned, with_crashing_decoder
from tests.surveys import rows
from wildprint.pipeline import workshop
from wildprint.schemas.errors import WildprintError


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--runer=DaskRunner", "--runer is unknown; did you mean --runner?"),
        ("--runner=Dusk", "Dusk is not one of the runners"),
        ("--runner=PrismRunner", "not one of the runners"),
        ("--runner", "expected one argument"),
        ("--runner=DaskRunner", "needs --dask_client_address"),
        ("--runner=dask --dask_client_adress=x", "did you mean --dask_client_address?"),
        ("--dask_client_address=tcp://127.0.0.1:1", "need --runner=DaskRunner"),
        ("--direct_running_mode=multi_processing", "listens on every interface"),
        ("--direct_num_workers=many", "invalid int value"),
        ("stray", "stray is unknown"),
    ],
)
def test_bad_options_get_one_line_even_with_nothing_to_do(project, tmp_path, options, complaint):
    (tmp_path / "empty").mkdir()
    with pytest.raises(WildprintError) as refusal:
        project.run(tmp_path / "empty", beam_options=options.split())
    assert complaint in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_scheduler_out_of_reach_is_a_passing_error(project, cards):
    options = ["--runner=DaskRunner", f"--dask_client_address=tcp://127.0.0.1:{free_port()}"]
    with pytest.raises(OSError, match="Timed out"):
        project.run(cards.folder, beam_options=[*options, "--dask_connection_timeout=1"])


def test_dask_gives_the_local_rows_though_a_worker_is_killed(project, cards, tmp_path):
    with (
        dask_cluster(tmp_path / "dask", [None, None], "--no-nanny") as cluster,
        Command("run", project.path, cards.folder, "--", *cluster.options) as run,
    ):
        notes = project.path / "store" / "decoding"
        until(
            lambda: sum("IMG" in note.read_text() for note in notes.glob("*")) or run.process.poll() is not None, 0.01
        )
        for worker in cluster.workers:
            listening = {c.laddr.ip for c in psutil.Process(worker.pid).net_connections() if c.status == "LISTEN"}
            assert listening == {"127.0.0.1"}
        cluster.workers[0].kill()
        assert run.wait() == 0, "".join(run.lines)
        with Client(cluster.address) as client:
            assert [*client.run(lambda: workshop._workshop.cache_info().misses).values()] == [1]
    assert results(project.path) == cards.results


def test_a_file_that_kills_dask_workers_is_set_aside(project, tmp_path, monkeypatch):
    with_crashing_decoder(tmp_path, monkeypatch)
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    inbox = poisoned(tmp_path / "inbox")
    with dask_cluster(tmp_path / "dask", [None, None], "--no-nanny") as cluster:
        project.run(inbox, cropped=True, beam_options=cluster.options)
    assert rows(project, "SELECT parse_filename(path) FROM rejects") == [("poison.jpg",)]
    assert rows(project, "SELECT count(*) - 6 FROM sightings") == [(3,)]
