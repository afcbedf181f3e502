"""Puts a watch together from its feeds, its loop and its metrics."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext

import pyarrow as pa

from wildprint.connectors.feeds import open_feed
from wildprint.operations.metrics import serving
from wildprint.pipeline.ingest.work import Job
from wildprint.pipeline.watching.watcher import Watcher
from wildprint.schemas.errors import WildprintError


def watch(
    job: Job,
    sources: Sequence[str],
    allow: Sequence[str],
    patience_s: float,
    metrics: tuple[str, int] | None,
    beam_options: Sequence[str],
    stop: threading.Event | None,
) -> pa.Table:
    if not sources:
        raise WildprintError("name at least one source to watch")
    feeds = [open_feed(source, job.project, allow) for source in dict.fromkeys(sources)]
    watcher = Watcher(job, feeds, beam_options, patience_s)
    with serving(watcher, *metrics) if metrics else nullcontext():
        watcher.run(stop or threading.Event())
    return pa.Table.from_pylist([dict(watcher.counts)])
