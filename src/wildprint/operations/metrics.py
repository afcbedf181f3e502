"""Serves a watch's /metrics, for Prometheus, and /health."""

import json
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from wildprint.pipeline.watching.watcher import Watcher
from wildprint.schemas.errors import WildprintError

STUCK_S = 600

_COUNTERS = {
    "files": "Files committed, rejects and copies included",
    "rejected": "Files rejected",
    "sightings": "Sightings committed",
    "failed_batches": "Batches that could not be committed, and are tried again",
}


def problems(watcher: Watcher) -> list[str]:
    found = [f"{feed.name}: {feed.problem}" for feed in watcher.feeds if feed.problem]
    if time.monotonic() - watcher.turned > STUCK_S:
        found.append(f"one batch has taken over {STUCK_S // 60} minutes")
    return [*filter(None, [watcher.problem]), *found]


class _WatchCollector(Collector):
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def collect(self) -> Iterator[Metric]:
        watcher = self._watcher
        for name, meaning in _COUNTERS.items():
            yield CounterMetricFamily(f"wildprint_{name}", meaning, watcher.counts[name])
        for name, meaning, value in (
            ("healthy", "1 where /health finds no problem", not problems(watcher)),
            ("backlog_files", "Files and messages known to be waiting", watcher.backlog),
            ("longest_wait_seconds", "How long the oldest waiting file has waited", watcher.room.longest_wait_s()),
            ("last_commit_timestamp_seconds", "When files were last committed; 0 before that", watcher.last_commit),
        ):
            yield GaugeMetricFamily(f"wildprint_{name}", meaning, float(value or 0))
        up = GaugeMetricFamily("wildprint_source_up", "1 where the source answers", labels=["source"])
        for feed in watcher.feeds:
            up.add_metric([feed.name], feed.problem is None)
        yield up


@contextmanager
def serving(watcher: Watcher, host: str, port: int) -> Iterator[None]:
    registry = CollectorRegistry()
    registry.register(_WatchCollector(watcher))
    ProcessCollector(registry=registry)

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            page = self.path.partition("?")[0]
            if page == "/metrics":
                self._answer(HTTPStatus.OK, CONTENT_TYPE_LATEST, generate_latest(registry))
            elif page == "/health":
                found = problems(watcher)
                status = HTTPStatus.SERVICE_UNAVAILABLE if found else HTTPStatus.OK
                self._answer(status, "application/json", json.dumps({"healthy": not found, "problems": found}).encode())
            else:
                self.send_error(HTTPStatus.NOT_FOUND, "Try /metrics or /health")

        def _answer(self, status: HTTPStatus, kind: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            """A line for each scrape would bury the events."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise WildprintError(f"cannot serve metrics on {host} port {port}: {error.strerror}") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
