"""What a project holds, and what needs attention."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from wildprint.connectors.store.store import Store
from wildprint.native import isa

WARNINGS_OF_A_KIND = 10

_COUNTS = """
SELECT *
FROM (SELECT count(*) AS media, count(*) FILTER (waiting) AS waiting FROM stored.media),
    (SELECT count(*) AS rejects FROM rejects),
    (SELECT count(DISTINCT individual) AS individuals, count(*) AS reference_count FROM catalog),
    (SELECT histogram(status) AS encounters, coalesce(sum(sightings), 0)::BIGINT AS sightings FROM encounters),
    (SELECT strftime(max(started_at), '%Y-%m-%d %H:%M %Z') AS last_run FROM stored.runs),
    (
        SELECT count(*) AS behind FROM stored.sightings ANTI JOIN derived.verdicts USING (sighting_id)
        WHERE call <> 'matched' AND catalog_commit < (SELECT max(decided_in) FROM derived.confirmed)
    )
"""


class Line(NamedTuple):
    topic: str
    value: str
    warning: bool = False


def status(store: Store) -> pa.Table:
    return pa.Table.from_pylist([line._asdict() for line in (*_contents(store), *_cameras(store))])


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
        yield Line("rejects", f"{counts['rejects']:,} files could not be used; the view `rejects` says why", True)
    if counts["waiting"]:
        yield Line(
            "waiting", f"{counts['waiting']:,} frames wait for more frames of their camera to compare with", True
        )
    if counts["behind"]:
        yield Line(
            "rankings", f"{counts['behind']:,} open sightings predate the catalog; run `wildprint reprocess`", True
        )


def _cameras(store: Store) -> Iterator[Line]:
    cameras = store.rows("FROM cameras ORDER BY station, camera")
    if zoneless := sum(camera["zone_unknown"] for camera in cameras):
        fix = "set one with `wildprint init --timezone` or `wildprint deployments`"
        yield Line("time zone", f"unknown for {zoneless:,} cameras, so their captured_at is empty; {fix}", True)
    doubted = [camera for camera in cameras if camera["clock_doubt"]]
    for camera in doubted[:WARNINGS_OF_A_KIND]:
        yield Line("clock", f"camera {camera['camera']} at {camera['station']} {camera['clock_doubt']}", True)
    if len(doubted) > WARNINGS_OF_A_KIND:
        yield Line("clock", f"{len(doubted) - WARNINGS_OF_A_KIND} more; see the view `cameras`", True)
