import csv
import io
import json
import signal
import subprocess
import sys
import time

import apache_beam as beam
import pytest

from tests.surveys import command, enrolled_project, photo
from wildprint.native import isa
from wildprint.pipeline.running import runner_for

CONTRACT = {
    "media": "media_id path station camera serial burst_index camera_time captured_at",
    "sightings": "sighting_id media_id path kind x y w h species side encounter_id status individual proposal",
    "identifications": "sighting_id path rank individual score probability reference_id run_id",
    "encounters": "encounter_id station started_at ended_at status individual probability",
    "individuals": "individual species first_seen last_seen encounters",
    "outlines": "sighting_id path part point u v x_mm y_mm",
    "rejects": "path reason",
    "runs": "run_id started_at ended_at files settings catalog_version features_version models_version",
}
NAMES = ('<b>"NA"</b>, =1+1', "=1+1", "007")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return enrolled_project(tmp_path_factory.mktemp("survey"), NAMES).path


def test_sql_with_no_query_lists_the_promised_views(project):
    listed = {row["view"]: row for row in json.loads(command("sql", project, "--format", "json").stdout)}
    for view, columns in CONTRACT.items():
        assert set(columns.split()) <= set(listed[view]["columns"].split(", "))
    assert all(row["holds"] for row in listed.values())
    assert "rejects: One row per file" in command("sql", project).stdout


def test_json_has_null_for_a_number_that_is_not_finite(project):
    query = "SELECT 'nan'::DOUBLE AS a, ['-inf'::DOUBLE, 1] AS b, 'NaN' AS c"
    assert json.loads(command("sql", project, query, "--format", "json").stdout) == [
        {"a": None, "b": [None, 1], "c": "NaN"}
    ]


def test_names_stay_text_in_each_format(project):
    query = "SELECT individual, -1 AS number, last_seen FROM individuals ORDER BY 1"
    as_json = json.loads(command("sql", project, query, "--format", "json").stdout)
    assert as_json == [{"individual": name, "number": -1, "last_seen": None} for name in sorted(NAMES)]
    as_csv = list(csv.reader(io.StringIO(command("sql", project, query, "--format", "csv").stdout)))
    assert as_csv[1:] == [["007", "-1", ""], [NAMES[0], "-1", ""], ["'=1+1", "-1", ""]]
    assert NAMES[0] in command("sql", project, query).stdout


def test_a_run_sums_up_on_standard_error(project, tmp_path):
    photo(tmp_path / "a.jpg", 0, 5)
    (tmp_path / "b\x1b[2J.jpg").touch()
    result = command("run", project, tmp_path, "--cropped")
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr.splitlines() == [
        f"Rejected {tmp_path}/b\\x1b[2J.jpg: empty file",
        "2 files: 1 matched, 0 need review, 0 look new, 0 set aside, 0 empty, 1 rejected.",
    ]
    assert f"kernels     {isa.in_use()}" in command("status", project).stdout


def test_errors_take_one_line(project, tmp_path):
    (tmp_path / "list.csv").write_text("name,age\na,1\n")
    for arguments, cause in [
        (["status", tmp_path], "not a wildprint project"),
        (["sql", project, "SELECT nothing FROM media"], "nothing"),
        (["sql", project, "DROP VIEW media"], "read-only"),
        (["run", project, tmp_path / "list.csv"], "path"),
        (["init", tmp_path / "list.csv" / "project"], "Not a directory"),
        (["demo", tmp_path], "not empty"),
    ]:
        result = command(*arguments)
        assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result.stderr
        assert cause in result.stderr


def test_ctrl_c_ends_a_long_query_at_once(project, tmp_path):
    started = tmp_path / "started.csv"
    query = f"COPY (SELECT 1) TO '{started}'; SELECT sum(hash(range)) FROM range(10000000000000)"
    with subprocess.Popen(
        [sys.executable, "-m", "wildprint", "sql", project, query],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            while not started.exists() and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=30)[1], process.returncode) == (b"", -signal.SIGINT)
        finally:
            process.kill()


def test_ctrl_c_within_a_step_is_not_reported_as_a_fault():
    def press(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), runner_for().pipeline() as pipeline:
        pipeline | beam.Create([1]) | beam.Map(press)


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "wildprint", "--help"]
    imported = {
        row.split("|")[-1].strip() for row in subprocess.run(line, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"numpy", "duckdb", "pyarrow", "pydantic", "apache_beam", "cv2", "rich", "fastapi"}
