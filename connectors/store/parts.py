"""Writes the Parquet files of a store, and finds rows in them by key."""

import hashlib
import threading
import uuid
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wildprint.connectors.store.log import Part, Snapshot, sync
from wildprint.schemas.tables import TABLES

# Pictures and features are fetched a few rows at a time, and hardly compress.
BULKY_TABLES = {"crops", "features"}
ROWS_PER_GROUP = {"crops": 32, "features": 16, "thumbnails": 128, "traces": 1024}
DEFAULT_ROWS_PER_GROUP = 65_536


def _numbers(keys: Iterable[str]) -> NDArray[np.uint64]:
    return np.frombuffer(bytes.fromhex("".join(keys)), np.uint64)


class Parts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._indexing = threading.Lock()
        self._indexes: dict[Part, tuple[NDArray[np.uint64], NDArray[np.int32]]] = {}

    def path(self, part: Part) -> Path:
        return self.folder / part.table / part.name

    def write(self, table: str, pieces: Iterable[pa.Table], newest: int) -> Part:
        """A new file, safely on disk. Readers do not see it until a commit names it."""
        path = self.folder / table / f"{newest:08}-{uuid.uuid4().hex[:8]}.parquet"
        path.parent.mkdir(exist_ok=True)
        bulky, group = table in BULKY_TABLES, ROWS_PER_GROUP.get(table, DEFAULT_ROWS_PER_GROUP)
        try:
            with pq.ParquetWriter(
                path,
                TABLES[table],
                compression="none" if bulky else "zstd",
                use_dictionary=not bulky,
                write_statistics=not bulky,
            ) as writer:
                rows = 0
                for piece in _regrouped(pieces, group):
                    writer.write_table(piece, group)
                    rows += len(piece)
            sync(path)
            sync(path.parent)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        return Part(table, path.name, rows, path.stat().st_size, checksum(path), newest)

    def read(self, part: Part) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.path(part)) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, use_threads=False).cast(TABLES[part.table])

    def locate(self, snapshot: Snapshot, table: str, keys: Collection[str]) -> dict[Part, NDArray[np.int32]]:
        """The row numbers of the keys, in each file that has any."""
        wanted, found = np.unique(_numbers(keys)), {}
        with self._indexing:
            self._indexes = {part: index for part, index in self._indexes.items() if part.name in snapshot.parts}
            for part in snapshot.of(table):
                if part.rows:
                    ordered, rows = self._index(part)
                    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
                    if len(hits := rows[places[ordered[places] == wanted]]):
                        found[part] = np.sort(hits)
        return found

    def fetch(self, snapshot: Snapshot, table: str, keys: Collection[str], columns: list[str] | None) -> pa.Table:
        empty = TABLES[table].empty_table().select(columns or TABLES[table].names)
        found = self.locate(snapshot, table, keys)
        pieces = [piece for part, rows in found.items() for piece in self._take(part, rows, empty.column_names)]
        return pa.concat_tables([piece.cast(empty.schema) for piece in pieces] or [empty])

    def _take(self, part: Part, rows: NDArray[np.int32], columns: list[str]) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.path(part)) as file:
            starts = np.cumsum([0, *(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))])
            groups = np.searchsorted(starts, rows, "right") - 1
            for group in np.unique(groups):
                piece = file.read_row_group(int(group), columns, use_threads=False)
                wanted = rows[groups == group] - starts[group]
                yield piece if len(wanted) == len(piece) else piece.take(wanted)

    def _index(self, part: Part) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
        if part not in self._indexes:
            with pq.ParquetFile(self.path(part)) as file:
                keys = _numbers(file.read([TABLES[part.table].names[0]], use_threads=False).column(0).to_pylist())
            order = np.argsort(keys).astype(np.int32)
            self._indexes[part] = keys[order], order
        return self._indexes[part]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _regrouped(pieces: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """Small pieces joined, so that merged files get full row groups."""
    waiting: list[pa.Table] = []
    for piece in pieces:
        waiting.append(piece)
        if sum(map(len, waiting)) >= rows:
            yield pa.concat_tables(waiting)
            waiting = []
    if sum(map(len, waiting)):
        yield pa.concat_tables(waiting)
