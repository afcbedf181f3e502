"""`wildprint watch`."""

import logging
import signal
import sys
import threading
from enum import StrEnum
from typing import Annotated

import typer

from wildprint.commands.common import Cropped, ProjectFolder, beam_options
from wildprint.operations.logs import log_events
from wildprint.project import Project

logger = logging.getLogger(__name__)


class LogFormat(StrEnum):
    text = "text"
    json = "json"


def watch(
    context: typer.Context,
    project: ProjectFolder,
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Folders, listings, s3:// prefixes or nats://HOST/SUBJECT.")
    ],
    cropped: Cropped = False,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="PLACE", help="A folder or s3:// prefix that NATS messages may name files in."),
    ] = None,
    patience: Annotated[
        float,
        typer.Option(min=0, metavar="SECONDS", help="How long to wait on a stalled upload, or for a capture's colour."),
    ] = 15,
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="PORT", help="Serve /metrics and /health.")
    ] = None,
    metrics_host: Annotated[str, typer.Option(metavar="HOST", help="Where to serve them.")] = "127.0.0.1",
    log: Annotated[
        LogFormat | None, typer.Option(case_sensitive=False, help="By default, text on a terminal and JSON elsewhere.")
    ] = None,
) -> None:
    """Identify the animals in files as they arrive. Beam's options go after `--`."""
    log_events(as_json=log == LogFormat.json if log else not sys.stderr.isatty())
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a thread, since the handler may interrupt a wait that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    counts = Project(project).watch(
        *sources,
        cropped=cropped,
        allow=allow or (),
        patience_s=patience,
        metrics=(metrics_host, metrics_port) if metrics_port else None,
        beam_options=beam_options(context),
        stop=stop,
    )
    logger.info("stopped", extra=counts.to_pylist()[0])
