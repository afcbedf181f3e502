import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import typer

from tests.needs import ROOT, program
from wildprint.cli import app
from wildprint.pipeline.running import runner_for

DEPLOY = ROOT / "deploy"


def checked(*line, **options):
    ended = subprocess.run(line, capture_output=True, text=True, check=False, **options)
    assert (ended.returncode, ended.stderr) == (0, ""), ended.stdout
    return ended.stdout


def assert_wildprint_takes(name, *arguments):
    end = arguments.index("--") if "--" in arguments else len(arguments)
    typer.main.get_command(app).commands[name].make_context(name, list(arguments[:end]))
    runner_for(*arguments[end + 1 :])


def test_systemd_units(tmp_path):
    for unit in DEPLOY.glob("wildprint-*"):
        text = unit.read_text().replace("/opt/wildprint/bin", str(Path(sys.executable).parent))
        (tmp_path / unit.name).write_text(text)
        for line in text.splitlines():
            if line.startswith("ExecStart="):
                assert_wildprint_takes(*shlex.split(line)[1:])
    assert len(units := sorted(tmp_path.iterdir())) == 3
    assert checked(program("systemd-analyze"), "verify", "--man=no", *units) == ""


def test_compose_file_publishes_on_loopback_only():
    settings = {"PROJECT": "/srv/project", "INBOX": "/srv/inbox", "ARCHIVE": "/srv/archive", "NATS_TOKEN": "token"}
    line = program("docker-compose"), "--profile", "*", "config", "--format", "json"
    services = json.loads(checked(*line, cwd=DEPLOY, env=os.environ | settings))["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    for name in ("watch", "run"):
        assert_wildprint_takes(*services[name]["command"])


def test_dockerfile():
    assert checked(program("dockerfile-utils"), "lint", DEPLOY / "Dockerfile") == ""
