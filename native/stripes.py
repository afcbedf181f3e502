"""Aligning StripeStrings: see include/stripes.h for gains, bonuses and totals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wildprint.native.binding import ffi, lib, pointer

MAX_RUNS = int(lib.WP_STRIPE_MAX_RUNS)
_LANES, _PADDING, _UNIT = int(lib.WP_STRIPE_LANES), int(lib.WP_STRIPE_PADDING), int(lib.WP_STRIPE_UNIT)
_COUNT_BITS = 255


class StripeStrings:
    """Strings end to end: each run's colour and its length's ratio to the run before, and how many runs each has."""

    def __init__(self, colours: ArrayLike, ratios: ArrayLike, runs: ArrayLike) -> None:
        self.colours = np.array(colours, np.uint8)
        self.ratios = np.array(ratios, np.float32)
        self.runs = np.array(runs, np.int64, ndmin=1)
        if not self.colours.shape == self.ratios.shape == (self.runs.sum(),):
            raise ValueError("each run needs one colour and one ratio")
        if self.runs.min(initial=0) < 0 or self.runs.max(initial=0) > MAX_RUNS:
            raise ValueError(f"a string has from 0 to {MAX_RUNS} runs")
        if not ((self.ratios >= 2.0**-16) & (self.ratios <= 2.0**16) & (self.colours < _PADDING)).all():
            raise ValueError("a ratio or a colour is out of range")
        self.starts = np.cumsum(self.runs) - self.runs

    def span(self, string: int) -> slice:
        return slice(self.starts[string], self.starts[string] + self.runs[string])

    def _for_c(self, string: int) -> Any:
        first = int(self.starts[string])
        fields = (pointer(self.ratios) + first, pointer(self.colours) + first, self.runs[string])
        return ffi.new("wp_stripe_string *", fields)


class StripeBlocks:
    """Strings laid side by side for the vector lanes, those of like length together so that few lanes idle."""

    def __init__(self, strings: StripeStrings) -> None:
        self.runs = strings.runs
        order = np.argsort(-self.runs, kind="stable")
        self._places = np.argsort(order)
        self._starts = np.cumsum([0, *self.runs[order[::_LANES]]], dtype=np.int32)
        block, lane = np.divmod(self._places, _LANES)
        cells = np.repeat((self._starts[block] - strings.starts) * _LANES + lane, self.runs)
        cells += np.arange(len(cells)) * _LANES
        self._ratios = np.ones(int(self._starts[-1]) * _LANES, np.float32)
        self._colours = np.full(len(self._ratios), _PADDING, np.uint8)
        self._ratios[cells], self._colours[cells] = strings.ratios, strings.colours

    def align(
        self, queries: StripeStrings, which: Sequence[int], bonus: float
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """The gain and the number of matches of each best alignment, as `which` of the queries x these strings."""
        blocks = len(self._starts) - 1
        totals = np.empty((len(which), blocks * _LANES), np.int32)
        fields = (pointer(self._ratios), pointer(self._colours), pointer(self._starts), blocks)
        references = ffi.new("wp_stripe_blocks *", fields)
        for query, row in zip(which, totals, strict=True):
            lib.wp_stripe_totals(queries._for_c(query), references, _checked(bonus), pointer(row))
        totals = totals.take(self._places, axis=1)
        matches = totals & np.int32(_COUNT_BITS)
        return np.multiply(totals - matches, 1 / _UNIT, dtype=np.float32), matches


def matched_runs(queries: StripeStrings, references: StripeStrings, string: int, bonus: float) -> NDArray[np.intp]:
    """The pairs (query run, reference run) along the best alignment of one string of each, from left to right."""
    i, j = int(queries.runs[string]), int(references.runs[string])
    table = np.empty((j + 1, i + 1), np.int32)
    lib.wp_stripe_table(queries._for_c(string), references._for_c(string), _checked(bonus), pointer(table))
    pairs = []
    while table[j, i]:
        if table[j, i] == table[j - 1, i]:
            j -= 1
        elif table[j, i] == table[j, i - 1]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return np.array(pairs[::-1], np.intp).reshape(-1, 2)


def _checked(bonus: float) -> float:
    if not -2 <= bonus <= 1:
        raise ValueError("the bonus must lie between -2 and 1")
    return bonus
