"""What a project holds, and what needs attention."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from wildprint.commands.common import counted
from wildprint.connectors.store.store import Store
from wildprint.native import isa
from wildprint.pipeline.watching.state import watches

WARNINGS_OF_A_KIND = 10
SILENT_DAYS = 7

_COUNTS = """
SELECT *
FROM (SELECT count(*) AS media FROM stored.media),
    (SELECT count(*) AS waiting FROM stored.media ANTI JOIN stored.sightings USING (media_id) WHERE waiting),
    (SELECT count(*) AS rejects FROM rejects),
    (SELECT count(DISTINCT individual) AS individuals, count(*) AS reference_count FROM catalog),
    (SELECT histogram(status) AS encounters, coalesce(sum(sightings), 0)::BIGINT AS sightings FROM encounters),
    (SELECT strftime(max(started_at), '%Y-%m-%d %H:%M %Z') AS last_run FROM stored.runs),
    (
        SELECT count(*) AS behind FROM stored.sightings ANTI JOIN derived.verdicts USING (sighting_id)
        WHERE call <> 'matched' AND catalog_commit < (SELECT max(decided_in) FROM derived.confirmed)
    )
"""

_TO_RETRY = """
SELECT count(*) AS files FROM (
    SELECT settled FROM stored.files SEMI JOIN rejects USING (path)
    QUALIFY row_number() OVER (PARTITION BY path ORDER BY commit_number DESC, reason) = 1
) WHERE NOT settled
"""

_UNPLACED = """
SELECT DISTINCT camera FROM media
WHERE deployment_id IS NULL AND camera_time IS NOT NULL
    AND run_id NOT IN (FROM derived.enrolment_runs)
ORDER BY 1
"""

# With no watch running, cards come in by hand, so cameras are compared with each other and not with today.
_SILENT = f"""
WITH
    heard AS (
        SELECT station, camera, deployment_id, max(local_time) AS last_frame
        FROM media WHERE kind IN ('photo', 'video') AND NOT outside_deployment GROUP BY ALL
    ),
    present AS (
        SELECT if($watching, now()::TIMESTAMP, max(last_frame)) AS today
        FROM heard WHERE last_frame <= now() + INTERVAL 2 DAY
    ),
    expected AS (
        SELECT d.station, d.camera, max(last_frame) AS last_frame, started_at, ended_at
        FROM deployments d LEFT JOIN heard USING (deployment_id)
        GROUP BY d.deployment_id, d.station, d.camera, started_at, ended_at
        UNION ALL
        SELECT station, camera, last_frame, NULL, NULL FROM heard WHERE deployment_id IS NULL AND $watching
    )
SELECT station, camera, strftime(last_frame, '%Y-%m-%d') AS last_day,
    date_sub('day', coalesce(last_frame, started_at), today) AS days
FROM expected, present
WHERE days >= {SILENT_DAYS} AND coalesce(ended_at >= today, true)
ORDER BY days DESC, station, camera
"""


class Line(NamedTuple):
    topic: str
    value: str
    warning: bool = False


def status(store: Store) -> pa.Table:
    return pa.Table.from_pylist(
        [line._asdict() for line in (*_contents(store), *_backlog(store), *_cameras(store), *_silent(store))]
    )


def _contents(store: Store) -> Iterator[Line]:
    settings, counts = store.settings, store.rows(_COUNTS)[0]
    encounters = dict(counts["encounters"] or ())
    statuses = ("confirmed", "matched", "review", "new", "set_aside")
    yield Line("project", str(store.root))
    yield Line(
        "settings", ", ".join(f"{name} {value}" for name, value in settings.model_dump(exclude_none=True).items())
    )
    yield Line("kernels", isa.in_use())
    yield Line("catalog", f"{counts['individuals']:,} individuals, {counts['reference_count']:,} references")
    yield Line("media", f"{counts['media']:,} files, {counts['sightings']:,} sightings")
    yield Line("encounters", ", ".join(f"{encounters.get(name, 0):,} {name.replace('_', ' ')}" for name in statuses))
    yield Line("last run", counts["last_run"] or "none")
    if counts["rejects"]:
        yield Line(
            "rejects", f"{counted(counts['rejects'], 'file')} could not be used; the view `rejects` says why", True
        )
    if counts["waiting"]:
        yield Line(
            "waiting", f"more frames of their camera may show an animal in {counted(counts['waiting'], 'frame')}", True
        )
    if counts["behind"]:
        yield Line(
            "rankings", f"{counts['behind']:,} open sightings predate the catalog; run `wildprint reprocess`", True
        )


def _cameras(store: Store) -> Iterator[Line]:
    cameras = store.rows("FROM cameras ORDER BY station, camera")
    if zoneless := sum(camera["zone_unknown"] for camera in cameras):
        fix = "set one with `wildprint init --timezone` or `wildprint deployments`"
        yield Line("time zone", f"unknown for {counted(zoneless, 'camera')}, so captured_at is empty; {fix}", True)
    if store.rows("FROM deployments LIMIT 1") and (unplaced := cameras_without_deployment(store)):
        yield Line("deployments", unplaced, True)
    doubted = [camera for camera in cameras if camera["clock_doubt"]]
    for camera in doubted[:WARNINGS_OF_A_KIND]:
        yield Line("clock", f"camera {camera['camera']} at {camera['station']} {camera['clock_doubt']}", True)
    if len(doubted) > WARNINGS_OF_A_KIND:
        yield Line("clock", f"{len(doubted) - WARNINGS_OF_A_KIND} more; see the view `cameras`", True)


def cameras_without_deployment(store: Store) -> str | None:
    """A sentence that names them, if there are any."""
    names = store.query(_UNPLACED)["camera"].to_pylist()
    return f"no deployment names {counted(len(names), 'camera')}: {', '.join(names[:20])}" if names else None


def _backlog(store: Store) -> Iterator[Line]:
    for alive, state in watches(store.folder):
        if not alive:
            yield Line("watch", f"ended without being stopped, as {state.backlog:,} files waited", True)
            continue
        yield Line("watch", f"{state.problem or 'running'}; {state.backlog:,} files wait", bool(state.problem))
        for source, problem in state.sources.items():
            if problem:
                yield Line("source", f"{source}: {problem}", True)
    if to_retry := store.rows(_TO_RETRY)[0]["files"]:
        yield Line("backlog", f"{to_retry:,} of the rejects are tried again by each run or watch", True)


def _silent(store: Store) -> Iterator[Line]:
    silent = store.rows(_SILENT, {"watching": any(alive for alive, _ in watches(store.folder))})
    for camera in silent[:WARNINGS_OF_A_KIND]:
        since = camera["last_day"] or "it was deployed"
        said = f"camera {camera['camera']} at {camera['station']} has no frame since {since} ({camera['days']:,} days)"
        yield Line("silent", said, True)
    if len(silent) > WARNINGS_OF_A_KIND:
        yield Line("silent", f"{len(silent) - WARNINGS_OF_A_KIND} more; see the view `cameras`", True)
