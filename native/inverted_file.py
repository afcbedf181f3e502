"""Votes from an inverted file of 64-bit signatures."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer


class InvertedFile:
    """Each owner's signatures, filed under their words."""

    def __init__(
        self, words: Sequence[NDArray[np.uint16]], signatures: Sequence[NDArray[np.uint64]], size: int
    ) -> None:
        counts = [len(own) for own in words]
        if counts != [len(own) for own in signatures]:
            raise ValueError("every signature needs a word")
        every_word = np.concatenate(words)
        order = np.argsort(every_word, kind="stable")
        self._owner_count = len(counts)
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(every_word, minlength=size))]).astype(np.int64)
        self._signatures = np.concatenate(signatures)[order]
        self._owners = np.repeat(np.arange(len(counts), dtype=np.int32), counts)[order]

    def votes(
        self, words: NDArray[np.int32], signatures: NDArray[np.uint64], affinity: NDArray[np.float32], abstention: float
    ) -> NDArray[np.float32]:
        """Each owner's votes. A probe's one vote is shared by `affinity[Hamming distance]` of each owner's nearest
        entry, once `abstention` for each entry under its word is set aside. Greater distances do not count."""
        known = words.min(initial=0) >= 0 and words.max(initial=0) < len(self._starts) - 1
        if not known or words.shape != signatures.shape or abstention <= 0:
            raise ValueError("probes need known words and a signature each, and the abstention must be positive")
        votes = np.zeros(self._owner_count, np.float32)
        near_owners, near_affinities = np.empty(len(votes) + 1, np.int32), np.empty(len(votes) + 1, np.float32)
        lib.wp_inverted_file_votes(
            pointer(self._starts), pointer(self._signatures), pointer(self._owners),
            pointer(words), pointer(signatures), words.size, pointer(affinity), affinity.size, abstention,
            pointer(near_owners), pointer(near_affinities), pointer(votes),
        )  # fmt: skip
        return votes
