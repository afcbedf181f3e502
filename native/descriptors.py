"""Dense gradient descriptors."""

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer

ORIENTATIONS: int = lib.WP_ORIENTATIONS
CELLS_ACROSS: int = lib.WP_CELLS_ACROSS
DIMS: int = lib.WP_DESCRIPTOR_DIMS
MAX_WIDTH: int = lib.WP_CELLS_MAX_WIDTH
RAW_DIMS = ORIENTATIONS * CELLS_ACROSS**2
LENGTH = 127  # of a descriptor, so two alike have an inner product of its square


def orientation_cells(grey: NDArray[np.uint8], cell: int) -> NDArray[np.float32]:
    """Edge strength by direction, rows x columns x 8, in cells centred on pixels `cell // 2 + cell * i`."""
    height, width = grey.shape
    if width > MAX_WIDTH or not 0 < cell <= MAX_WIDTH:
        raise ValueError(f"a picture and its cells may be at most {MAX_WIDTH} pixels wide")
    cells = np.empty((height // cell, width // cell, ORIENTATIONS), np.float32)
    lib.wp_orientation_cells(pointer(grey), width, height, cell, pointer(cells))
    return cells


def describe_cells(
    cells: NDArray[np.float32], corners: NDArray[np.int32], step: int, projection: NDArray[np.float32]
) -> NDArray[np.uint8]:
    """Descriptors of the 4 x 4 cells, `step` apart, that start at each of the flat cell numbers `corners`.

    `projection` is 129 x DIMS: the matrix, then the projected mean.
    """
    rows, columns, orientations = cells.shape
    if orientations != ORIENTATIONS or projection.shape != (RAW_DIMS + 1, DIMS) or step < 1:
        raise ValueError("the cells, step or projection have the wrong shape")
    reach = (CELLS_ACROSS - 1) * step * (columns + 1)
    if corners.size and (corners.min() < 0 or int(corners.max()) + reach >= rows * columns):
        raise ValueError("a descriptor reaches outside the cells")
    descriptors = np.empty((corners.size, DIMS), np.uint8)
    lib.wp_describe_cells(
        pointer(cells), columns, step, pointer(corners), corners.size,
        pointer(projection), pointer(projection[-1]), LENGTH, pointer(descriptors),
    )  # fmt: skip
    return descriptors
