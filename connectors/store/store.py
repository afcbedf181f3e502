"""A project's store: read it through SQL or by key, and change it in transactions."""

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from wildprint.connectors.settings_file import SETTINGS_FILE, read_settings, write_settings
from wildprint.connectors.store.log import Log, Snapshot
from wildprint.connectors.store.upkeep import delete_replaced
from wildprint.connectors.store.views_file import literal, open_views, publish_views, reused_afterwards, stamp_for
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.settings import Settings

# Arrow and the lock are imported where they are used: `wildprint sql` needs neither, and starts faster without.
if TYPE_CHECKING:
    import pyarrow as pa

    from wildprint.connectors.store.parts import Parts
    from wildprint.connectors.store.transaction import Transaction

CLEAN_EVERY_S = 3600

Parameters = Sequence[Any] | Mapping[str, Any]


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.folder = self.root / "store"
        self.settings = read_settings(self.root)
        self.log = Log(self.folder / "log")
        if self.log.head().number < 0:
            raise WildprintError(f"{self.root} has lost its commit log, store/log; bring it back from a backup")

    @classmethod
    def create(cls, root: Path, settings: Settings) -> "Store":
        """A new, empty store; or the one that is there, with its own settings."""
        from wildprint.connectors.store.parts import Parts
        from wildprint.connectors.store.transaction import Transaction
        from wildprint.schemas.tables import TABLES

        log = Log(root / "store" / "log")
        log.folder.mkdir(parents=True, exist_ok=True)
        with _locked(root):
            if not (root / SETTINGS_FILE).exists():
                if log.head().number < 0:
                    transaction = Transaction(Parts(root / "store"), Snapshot())
                    for table in TABLES:
                        transaction.ensure(table)
                    log.append(transaction.result)
                write_settings(root, settings)
        store = cls(root)
        store.connect().close()
        return store

    @cached_property
    def parts(self) -> "Parts":
        from wildprint.connectors.store.parts import Parts

        return Parts(self.folder)

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A read-only connection to the latest commit. Rewrites the views first if the project has moved."""
        connection, stamp = open_views(self.root)
        if stamp != stamp_for(self.root, self.settings, self.log.head()):
            connection.close()
            if not os.access(self.root, os.W_OK):
                raise WildprintError(f"{self.root} is read-only and its views need rewriting; open a writable copy")
            with _locked(self.root):
                self._refresh_views()
                connection, _ = open_views(self.root)
        connection.execute(
            f"SET TimeZone = {literal(self.settings.timezone or 'UTC')}; SET enable_progress_bar = false"
        )
        return connection

    def query(self, sql: str, parameters: Parameters = (), **tables: "pa.Table") -> "pa.Table":
        """The result of one query, which may also read the Arrow `tables` by their names."""
        connection = self.connect()
        with reused_afterwards(connection):
            for name, table in tables.items():
                connection.register(name, table)
            try:
                result = connection.sql(sql, params=parameters).to_arrow_table()
            except duckdb.Error:
                self._require_whole(self.log.head())
                raise
            for name in tables:
                connection.unregister(name)
            return result

    def rows(self, sql: str, parameters: Parameters = (), **tables: "pa.Table") -> list[dict[str, Any]]:
        return list(self.query(sql, parameters, **tables).to_pylist())

    def fetch(self, table: str, keys: Collection[str], columns: list[str] | None = None) -> "pa.Table":
        """The stored rows that have these keys, in no particular order, without scanning the table."""
        return self.parts.fetch(self.log.head(), table, keys, columns)

    def has(self, table: str, key: str) -> bool:
        return bool(self.parts.locate(self.log.head(), table, [key]))

    @contextmanager
    def transaction(self) -> Iterator["Transaction"]:
        """Commits all of the block's changes or none. Writers take turns, so what the block reads stays true."""
        from wildprint.connectors.store.transaction import Transaction

        with _locked(self.root):
            transaction = Transaction(self.parts, self.log.head())
            try:
                yield transaction
                if not transaction.added and not transaction.removed:
                    return
                transaction.compact()
            except BaseException:
                transaction.discard()
                raise
            for part in transaction.removed:
                if self.parts.path(part).exists():
                    os.utime(self.parts.path(part))
            self.log.append(transaction.result)
            self.settings = read_settings(self.root)
            publish_views(self.root, self.settings, transaction.result)
            self._clean_now_and_then(transaction.result)

    def _refresh_views(self) -> None:
        self.settings, head = read_settings(self.root), self.log.head()
        connection, stamp = open_views(self.root)
        connection.close()
        if stamp != stamp_for(self.root, self.settings, head):
            self._require_whole(head)
            publish_views(self.root, self.settings, head)

    def _require_whole(self, head: Snapshot) -> None:
        if not self.is_whole(head):
            raise WildprintError(f"{self.root} lacks files of its last commit; run `wildprint verify` on it")

    def is_whole(self, snapshot: Snapshot) -> bool:
        paths = {self.folder / part.table / part.name: part.size for part in snapshot.parts.values()}
        return all(path.exists() and path.stat().st_size == size for path, size in paths.items())

    def _clean_now_and_then(self, head: Snapshot) -> None:
        marker = self.folder / "cleaned"
        if not marker.exists() or marker.stat().st_mtime < time.time() - CLEAN_EVERY_S:
            delete_replaced(self.folder, head)
            marker.touch()


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    from filelock import FileLock

    # One lock object for each path, so that a thread that holds it may take it again.
    with FileLock(root.resolve() / "store" / "lock", is_singleton=True).acquire(poll_interval=0.01):
        yield
