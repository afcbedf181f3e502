"""The first pass: which references are worth searching. Hamming embedding (Jegou, Douze and Schmid 2008).

A descriptor's word is the nearest of a fixed vocabulary, and its signature says on which side of that word it lies
in each dimension. Both are stored with a reference, so filing a catalog is one sort.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wildprint.native import search
from wildprint.native.inverted_file import InvertedFile
from wildprint.pipeline.coats.description import CONSTANTS

WORDS = 2048
SECTIONS = 16  # of the vocabulary. The best words of the best sections stand in for the nearest words.
FILED = 1024  # descriptors of a reference, at most
ENTRIES_READ = 10_000  # for each descriptor of a query: the smaller the catalog, the more words that allows
MOST_WORDS = 4
AFFINITY = np.exp(-np.arange(28, dtype=np.float32) / 2.5)
ABSTENTION = 0.3 * float(AFFINITY[-1])


@cache
def _vocabulary() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    constants = np.load(CONSTANTS)
    return constants["words"].reshape(SECTIONS, WORDS // SECTIONS, -1), constants["middles"]


def encode(descriptors: NDArray[np.uint8], nearest: int = 1) -> tuple[NDArray[np.int32], NDArray[np.uint64]]:
    """About the `nearest` words of each descriptor, and its signature under each; both flat."""
    sections, middles = _vocabulary()
    best = search.search_blocks(descriptors, sections) + np.arange(0, WORDS, WORDS // SECTIONS, dtype=np.int32)[:, None]
    words = search.rows(np.sort(np.ascontiguousarray(best.T))[:, -nearest:])
    return words.ravel(), np.packbits(descriptors[:, None] > middles[words]).view(np.uint64)


class Shortlister:
    def __init__(self, words: Sequence[NDArray[np.uint16]], signatures: Sequence[NDArray[np.uint64]]) -> None:
        self._file = InvertedFile(words, signatures, WORDS)
        self._nearest = min(max(round(ENTRIES_READ * WORDS / (len(words) * FILED)), 1), MOST_WORDS)

    def votes(self, descriptors: NDArray[np.uint8]) -> NDArray[np.float32]:
        """For each reference, from a query's descriptors."""
        return self._file.votes(*encode(descriptors, self._nearest), AFFINITY, ABSTENTION)
