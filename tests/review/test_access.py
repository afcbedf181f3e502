"""Who is served. Requests go straight to the app, and nothing listens on any address but loopback."""

import socket

import pytest
from fastapi.testclient import TestClient

from wildprint import Project
from wildprint.review.app import review_app
from wildprint.review.guard import MAX_BODY_BYTES
from wildprint.review.serving import address_to_open, token_for
from wildprint.schemas.errors import WildprintError

TOKEN = "a-token-of-some-length"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project.init(tmp_path_factory.mktemp("project"), profile="fast")


@pytest.fixture(scope="module")
def client(project):
    with TestClient(review_app(project.path), "http://localhost:8473") as opened:
        yield opened


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:9000"}, 200),
        ({"Host": "[::1]:8473"}, 200),
        ({"Origin": "http://localhost:8473", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.example:8473"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
    ],
)
def test_only_the_pages_own_requests_are_answered(client, headers, status):
    assert client.get("/api/project", headers=headers).status_code == status


def test_a_link_opens_the_pages_but_no_frame_holds_them(client):
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_forms_and_huge_requests_are_refused(client):
    assert client.post("/api/decisions", data={"action": "undo"}).status_code == 415
    assert client.post("/api/decisions", json={"action": "x" * MAX_BODY_BYTES}).status_code == 413


@pytest.mark.parametrize("path", ["/pictures/..%2Fwildprint.toml", "/%2E%2E/app.py", "/pictures/" + "0" * 16])
def test_no_path_reaches_a_file(client, path):
    assert client.get(path).status_code == 404


def test_any_address_but_loopback_gets_a_token():
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    made = [token_for(host, None) for host in ("0.0.0.0", "::", "", "192.0.2.7", "station.example")]
    assert len(set(made)) == 5 and all(len(token) >= 32 for token in made)
    assert address_to_open("::1", 80, token_for("::1", TOKEN)) == f"http://[::1]:80/?token={TOKEN}"
    with pytest.raises(WildprintError, match="16 to 200"):
        token_for("0.0.0.0", "short")


def test_a_token_is_needed_for_everything_and_then_remembered(project):
    with TestClient(review_app(project.path, TOKEN), "http://station.example") as client:
        for path in ("/", "/api/project", "/pictures/" + "0" * 16, "/?token=wrong-é"):
            assert client.get(path).status_code == 401
        assert client.get(f"/?token={TOKEN}").url == "http://station.example/"
        assert client.get("/api/project").status_code == 200
        assert client.get("/api/project", headers={"Origin": "http://other.example"}).status_code == 403


def test_a_port_in_use_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(WildprintError, match=f"port {port} is in use"):
            project.review(port=port, browser=False)
