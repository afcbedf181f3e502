"""Dense gradient descriptors. One is 64 bytes, each a value from -63 to 63 plus 128."""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer

ORIENTATIONS: int = lib.WP_ORIENTATIONS
CELLS_ACROSS: int = lib.WP_CELLS_ACROSS
MAX_WIDTH: int = lib.WP_CELLS_MAX_WIDTH
DIMS: int = lib.WP_DESCRIPTOR_DIMS
LENGTH: int = lib.WP_DESCRIPTOR_LENGTH
RAW_DIMS = ORIENTATIONS * CELLS_ACROSS**2


def check_descriptors(descriptors: NDArray[np.uint8]) -> None:
    if descriptors.dtype != np.uint8 or descriptors.shape[1:] != (DIMS,) or not descriptors.flags.c_contiguous:
        raise ValueError(f"descriptors are contiguous rows of {DIMS} bytes")


def orientation_cells(grey: NDArray[np.uint8], cell: int) -> NDArray[np.uint8]:
    """Edge strength by direction, rows x columns x 8, in cells centred on pixels `cell // 2 + cell * i`."""
    height, width = grey.shape
    if width > MAX_WIDTH or not 0 < cell <= MAX_WIDTH:
        raise ValueError(f"a picture and its cells may be at most {MAX_WIDTH} pixels wide")
    cells = np.empty((height // cell, width // cell, ORIENTATIONS), np.uint8)
    lib.wp_orientation_cells(pointer(grey), width, height, cell, pointer(cells))
    return cells


class Projection:
    """A 128 x 64 matrix that turns 4 x 4 cells into a descriptor, held as bytes."""

    def __init__(self, matrix: NDArray[np.float32]) -> None:
        self._scales = (np.abs(matrix).max(axis=0) / 127).astype(np.float32)
        weights = np.rint(matrix / self._scales).astype(np.int8).reshape(RAW_DIMS // 4, 4, DIMS)
        self._weights = np.ascontiguousarray(weights.transpose(0, 2, 1))

    def describe(self, cells: NDArray[np.uint8], corners: NDArray[np.int32]) -> NDArray[np.uint8]:
        """Descriptors of the 4 x 4 cells that start at each of the flat cell numbers `corners`."""
        columns = cells.shape[1]
        last = cells.size // ORIENTATIONS - 1 - (CELLS_ACROSS - 1) * (columns + 1)
        if corners.size and (corners.min() < 0 or corners.max() > last):
            raise ValueError("a descriptor reaches outside the cells")
        descriptors = np.empty((corners.size, DIMS), np.uint8)
        lib.wp_describe_cells(
            pointer(cells), columns, pointer(corners), corners.size,
            pointer(self._weights), pointer(self._scales), pointer(descriptors),
        )  # fmt: skip
        return descriptors
