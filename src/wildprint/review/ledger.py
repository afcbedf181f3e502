"""The views of one commit, held in memory: deriving them takes too long to repeat for each request."""

import threading
from collections.abc import Mapping
from functools import cached_property

from wildprint.connectors.store.store import Store
from wildprint.pipeline.ingest.work import Row

_TABLES_READ = ("sightings", "decisions", "proposals", "deployments", "cameras", "media", "files")

_HOLD = """
CREATE TABLE memory.frames AS
SELECT
    * EXCLUDE (media_id, path, x, y, w, h, captured_at, seconds, run_id),
    {
        'id': sighting_id, 'kind': kind, 'side': side, 'camera': camera,
        'time': strftime(local_time, '%Y-%m-%d %H:%M:%S'),
        'file': parse_filename(path), 'status': status, 'reason': set_aside_reason
    } AS frame
FROM sightings;
CREATE TABLE memory.encounters AS
SELECT *, strftime(local_start, '%Y-%m-%d %H:%M') AS time FROM encounters;
CREATE TABLE memory.catalog AS FROM catalog;
CREATE TABLE memory.confirmed AS FROM derived.confirmed;
CREATE TABLE memory.corrected AS
SELECT sighting_id, box, excluded FROM derived.verdicts WHERE box IS NOT NULL OR excluded IS NOT NULL;
"""


class Ledger:
    """SQL reads the held tables as memory.NAME, and the project's views by their own names."""

    def __init__(self, store: Store) -> None:
        self.commit = store.log.head().last_change(*_TABLES_READ)
        self._connection = store.connect()
        self._connection.execute(_HOLD)
        self._reading = threading.Lock()

    def rows(self, sql: str, parameters: Mapping[str, object] | None = None) -> list[Row]:
        with self._reading:
            return list(self._connection.sql(sql, params=parameters).to_arrow_table().to_pylist())

    @cached_property
    def references(self) -> dict[str, list[Row]]:
        """Each individual's references, largest first."""
        rows = self.rows(
            "SELECT c.individual, list({'id': sighting_id, 'kind': c.kind, 'side': c.side} ORDER BY pixels DESC) AS all"
            " FROM memory.catalog c JOIN memory.frames ON sighting_id = reference_id GROUP BY 1"
        )
        return {row["individual"]: row["all"] for row in rows}

    @cached_property
    def boxes(self) -> dict[str, str]:
        """A stamp for each sighting whose box a person has changed, which tells its pictures apart in a cache."""
        rows = self.rows("SELECT sighting_id, hash(box)::VARCHAR AS stamp FROM memory.corrected WHERE box IS NOT NULL")
        return {row["sighting_id"]: row["stamp"] for row in rows}


class Ledgers:
    """Keeps the last ledger, and makes the next when one is asked for after a commit."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last: Ledger | None = None
        self._deriving = threading.Lock()

    def present(self) -> Ledger:
        with self._deriving:
            if self._last is None or self._last.commit != self._store.log.head().last_change(*_TABLES_READ):
                self._last = Ledger(self._store)
            return self._last

    def last(self) -> Ledger:
        return self._last or self.present()
