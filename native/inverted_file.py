"""Votes from an inverted file of 64-bit signatures."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildprint.native.binding import lib, pointer

_BATCH = 256  # owners filed at a time, so that sorting takes little memory beside the file itself


class InvertedFile:
    """Each owner's signatures, filed under their words."""

    def __init__(
        self, words: Sequence[NDArray[np.uint16]], signatures: Sequence[NDArray[np.uint64]], size: int
    ) -> None:
        counts = [len(own) for own in words]
        if counts != [len(own) for own in signatures]:
            raise ValueError("every signature needs a word")
        self._owner_count = len(counts)
        batches = [slice(first, first + _BATCH) for first in range(0, len(counts), _BATCH)]
        tallies = np.array([np.bincount(np.concatenate(words[batch]), minlength=size) for batch in batches])
        self._starts = np.concatenate([[0], np.cumsum(tallies.sum(axis=0))]).astype(np.int64)
        self._signatures, self._owners = np.empty(sum(counts), np.uint64), np.empty(sum(counts), np.int32)
        filled = self._starts[:-1].copy()
        for batch, tally in zip(batches, tallies, strict=True):
            order = np.argsort(np.concatenate(words[batch]), kind="stable")
            places = np.repeat(filled - (np.cumsum(tally) - tally), tally) + np.arange(len(order))
            self._signatures[places] = np.concatenate(signatures[batch])[order]
            self._owners[places] = np.repeat(np.arange(len(counts))[batch], counts[batch])[order]
            filled += tally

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
