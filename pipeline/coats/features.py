"""What is stored of a reference, and its layout in bytes."""

import struct
import zlib
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.native.descriptors import DIMS
from wildprint.pipeline.coats import shortlist
from wildprint.pipeline.coats.canvas import WEIGHT_GRID, Canvas, draw_canvas
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.description import CONSTANTS, Grid
from wildprint.pipeline.coats.recipes import Recipe
from wildprint.schemas.errors import WildprintError

REVISION = 3  # raise it with any change to the canvas, the descriptors or the layout
JPEG_QUALITY = 90


class Features(NamedTuple):
    descriptors: NDArray[np.uint8]  # n x 64
    points: NDArray[np.float16]  # n x 3: x and y on the canvas in pixels, and the weight there
    words: NDArray[np.uint16]  # of the first descriptors, for the shortlist
    signatures: NDArray[np.uint64]
    embedding: NDArray[np.float16]  # empty where there is none
    weights: NDArray[np.uint8]
    jpeg: NDArray[np.uint8]  # the canvas

    def canvas(self) -> Canvas:
        return Canvas(np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_GRAYSCALE)), self.weights)

    def to_bytes(self) -> bytes:
        arrays = [np.asarray(array) for array in self]
        return b"".join([_LENGTHS.pack(*map(len, arrays)), *(array.tobytes() for array in arrays)])


_ROWS = [np.dtype(row) for row in (("u1", DIMS), ("<f2", 3), "<u2", "<u8", "<f2", ("u1", WEIGHT_GRID), "u1")]
_LENGTHS = struct.Struct(f"<{len(_ROWS)}I")


def features_version(recipe: Recipe) -> str:
    settings = repr((recipe.size, recipe.cell, recipe.torso, recipe.stored)).encode()
    return f"{REVISION}-{zlib.crc32(settings + CONSTANTS.read_bytes()):08x}"


def extract(coat: Coat, recipe: Recipe) -> Features:
    canvas = draw_canvas(coat, recipe)
    grid = Grid(canvas.grey.shape, recipe.cell)
    places, weights = grid.weightiest(canvas, recipe.stored)
    descriptors = grid.describe(canvas.grey, places)
    words, signatures = shortlist.encode(descriptors[: shortlist.FILED])
    return Features(
        descriptors,
        np.column_stack([grid.points(places), weights]).astype(np.float16),
        words.astype(np.uint16),
        signatures,
        np.asarray([] if coat.embedding is None else coat.embedding, np.float16),
        canvas.weights,
        cv2.imencode(".jpg", canvas.grey, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].ravel(),
    )


def read_features(stored: bytes | memoryview) -> Features:
    """Arrays that lie in `stored`: nothing is copied."""
    arrays, offset = [], _LENGTHS.size
    try:
        for row, length in zip(_ROWS, _LENGTHS.unpack_from(stored), strict=True):
            arrays.append(np.frombuffer(stored, row, length, offset))
            offset += arrays[-1].nbytes
    except (struct.error, ValueError):
        raise WildprintError("a reference's stored features are damaged; run `wildprint verify`") from None
    return Features._make(arrays)
