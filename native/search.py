"""Exhaustive nearest-neighbour search of byte descriptors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer
from wildprint.native.descriptors import DIMS, LENGTH, check_descriptors

TILE: int = lib.WP_SEARCH_TILE
ROW_BITS: int = lib.WP_SEARCH_ROW_BITS
MAX_ROWS = 1 << ROW_BITS


class DescriptorSets:
    """Sets of descriptors, searched where they lie in memory."""

    def __init__(self, sets: Sequence[NDArray[np.uint8]]) -> None:
        for descriptors in sets:
            _check_set(descriptors)
        self._sets = tuple(sets)  # keeps the addresses valid
        self._addresses = np.array([descriptors.ctypes.data for descriptors in sets], np.uint64)
        self._sizes = np.array([len(descriptors) for descriptors in sets], np.int32)

    def search(self, queries: NDArray[np.uint8], chosen: NDArray[np.intp] | slice = slice(None)) -> NDArray[np.int32]:
        """Each query's best match in each chosen set: sets x queries, to be read with `cosines` and `rows`."""
        return _search(queries, self._addresses[chosen], self._sizes[chosen])


def search_blocks(queries: NDArray[np.uint8], blocks: NDArray[np.uint8]) -> NDArray[np.int32]:
    """As `DescriptorSets.search`, in sets of one size: `blocks` is sets x rows x 64."""
    count, size = blocks.shape[:2]
    _check_set(blocks[0])
    addresses = blocks.ctypes.data + blocks.strides[0] * np.arange(count)
    return _search(queries, addresses.astype(np.uint64), np.full(count, size, np.int32))


def _check_set(descriptors: NDArray[np.uint8]) -> None:
    check_descriptors(descriptors)
    if not 0 < len(descriptors) <= MAX_ROWS:
        raise ValueError(f"a set holds from 1 to {MAX_ROWS} descriptors")


def _search(queries: NDArray[np.uint8], addresses: NDArray[np.uint64], sizes: NDArray[np.int32]) -> NDArray[np.int32]:
    count = len(queries)
    signed = np.zeros((-(-count // TILE) * TILE, DIMS), np.int8)
    signed[:count] = (queries ^ 128).view(np.int8)
    tiles = np.ascontiguousarray(signed.view(np.int32).reshape(-1, TILE, DIMS // 4).transpose(0, 2, 1))
    offsets = -128 * signed.sum(axis=1, dtype=np.int32)
    best = np.empty((len(sizes), len(signed)), np.int32)
    lib.wp_search(
        pointer(tiles.view(np.int8)), pointer(offsets), len(tiles),
        pointer(addresses), pointer(sizes), len(sizes), pointer(best),
    )  # fmt: skip
    return best[:, :count]


def cosines(best: NDArray[np.int32]) -> NDArray[np.float32]:
    return (best >> ROW_BITS).astype(np.float32) * np.float32(1 / LENGTH**2)


def rows(best: NDArray[np.int32]) -> NDArray[np.int32]:
    return best & (MAX_ROWS - 1)


def issue_at_peak(rounds: int) -> int:
    """Keep the int8 multipliers busy on registers alone; returns the multiply-adds done, 0 where there is no probe."""
    return int(lib.wp_search_peak(rounds))
