"""Exhaustive nearest-neighbour search of byte descriptors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer

TILE: int = lib.WP_SEARCH_TILE
ROW_BITS: int = lib.WP_SEARCH_ROW_BITS
MAX_ROWS = 1 << ROW_BITS


class DescriptorSets:
    """Sets of descriptors (rows x dims bytes, each a value plus 128), searched where they lie."""

    def __init__(self, sets: Sequence[NDArray[np.uint8]], dims: int) -> None:
        if dims % 4 or not 0 < dims <= lib.WP_SEARCH_MAX_DIMS:
            raise ValueError(f"descriptors cannot have {dims} dimensions")
        for rows in sets:
            if (
                rows.dtype != np.uint8
                or rows.shape[1:] != (dims,)
                or len(rows) > MAX_ROWS
                or not rows.flags.c_contiguous
            ):
                raise ValueError(f"a set must be at most {MAX_ROWS} contiguous rows of {dims} bytes")
        self._dims = dims
        self._sets = tuple(sets)  # keeps the addresses valid
        self._addresses = np.array([rows.ctypes.data for rows in sets], np.uint64)
        self._rows = np.array([len(rows) for rows in sets], np.int32)

    def search(self, queries: NDArray[np.uint8], chosen: NDArray[np.intp] | None = None) -> NDArray[np.int32]:
        """Each query's best match in each chosen set: sets x queries, to be read with `products` and `rows`.

        Queries are descriptors like the sets' own; their values are clipped to 63 either way.
        """
        count, dims = len(queries), self._dims
        signed = np.zeros((-(-count // TILE) * TILE, dims), np.int8)
        signed[:count] = (queries.clip(128 - 63, 128 + 63) ^ 128).view(np.int8)
        tiles = np.ascontiguousarray(signed.view(np.int32).reshape(-1, TILE, dims // 4).transpose(0, 2, 1))
        offsets = -128 * signed.sum(axis=1, dtype=np.int32)
        addresses, sizes = (
            (self._addresses, self._rows) if chosen is None else (self._addresses[chosen], self._rows[chosen])
        )
        best = np.empty((len(sizes), len(signed)), np.int32)
        lib.wp_search(
            pointer(tiles.view(np.int8)), pointer(offsets), len(tiles), dims,
            pointer(addresses), pointer(sizes), len(sizes), pointer(best),
        )  # fmt: skip
        return best[:, :count]


def products(best: NDArray[np.int32]) -> NDArray[np.int32]:
    return best >> ROW_BITS


def rows(best: NDArray[np.int32]) -> NDArray[np.int32]:
    return best & (MAX_ROWS - 1)


def issue_at_peak(rounds: int) -> int:
    """Keep the int8 multipliers busy on registers alone; returns the multiply-adds done, 0 where there is no probe."""
    return int(lib.wp_search_peak(rounds))
