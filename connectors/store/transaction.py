"""The changes of one commit, across tables."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.connectors.store.log import Part, Snapshot
from wildprint.connectors.store.parts import Parts
from wildprint.connectors.store.upkeep import merges_due
from wildprint.schemas.tables import TABLES

Rows: TypeAlias = pa.Table | Iterable[Mapping[str, Any]]


class Transaction:
    def __init__(self, parts: Parts, head: Snapshot) -> None:
        self._parts = parts
        self.head = head
        self.number = head.number + 1
        self.added: list[Part] = []
        self.removed: list[Part] = []
        self._written: list[Path] = []

    @property
    def result(self) -> Snapshot:
        return self.head.after([part for part in self.added if part not in self.removed], self.removed)

    def rows(self, table: str, keys: Collection[str]) -> dict[str, dict[str, Any]]:
        """The rows with these keys, by key, as this transaction has left them so far."""
        found = self._parts.fetch(self.result, table, keys, None).to_pylist()
        return {row[TABLES[table].names[0]]: row for row in found}

    def append(self, table: str, rows: Rows) -> None:
        """Add rows: dictionaries, whose missing columns are null, or an Arrow table with every column in order."""
        schema = TABLES[table]
        given = schema.remove(len(schema) - 1)
        arrow = (
            rows.select(given.names).cast(given) if isinstance(rows, pa.Table) else pa.Table.from_pylist([*rows], given)
        )
        if len(arrow):
            self._write(table, [arrow.append_column("commit_number", pa.repeat(self.number, len(arrow)))])

    def delete(self, table: str, keys: Collection[str]) -> None:
        """Drop rows by key, by rewriting the files that have them."""
        for part, rows in self._parts.locate(self.result, table, keys).items():
            kept = np.ones(part.rows, bool)
            kept[rows] = False
            self.removed.append(part)
            self._write(table, _filtered(self._parts.read(part), kept))

    def upsert(self, table: str, rows: Iterable[Mapping[str, Any]]) -> None:
        by_key = {row[TABLES[table].names[0]]: row for row in rows}
        self.delete(table, by_key)
        self.append(table, by_key.values())

    def replace(self, table: str, rows: Rows) -> None:
        """Swap all of a table's rows for these."""
        self.removed += self.result.of(table)
        self.append(table, rows)
        self.ensure(table)

    def ensure(self, table: str) -> None:
        """Views need at least one file for each table, if only for its columns."""
        if not self.result.of(table):
            self._write(table, [])

    def return_to(self, snapshot: Snapshot) -> None:
        self.removed += [part for part in self.head.parts.values() if part.name not in snapshot.parts]
        self.added += [part for part in snapshot.parts.values() if part.name not in self.head.parts]

    def discard(self) -> None:
        for path in self._written:
            path.unlink()

    def compact(self) -> None:
        for parts in merges_due(self.result):
            pieces = chain.from_iterable(map(self._parts.read, parts))
            self._write(parts[0].table, pieces, max(part.newest for part in parts))
            self.removed += parts

    def _write(self, table: str, pieces: Iterable[pa.Table], newest: int | None = None) -> None:
        self.added.append(self._parts.write(table, pieces, self.number if newest is None else newest))
        self._written.append(self._parts.path(self.added[-1]))


def _filtered(pieces: Iterable[pa.Table], kept: NDArray[np.bool_]) -> Iterator[pa.Table]:
    for piece in pieces:
        yield piece.filter(kept[: len(piece)])
        kept = kept[len(piece) :]
