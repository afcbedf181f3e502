"""The search kernel

384 query descriptors against 128 references of 1,024 descriptors, 64 bytes each.
The peak is the same multiply-add instructions on registers alone, timed in turn with the search. Rates are billions
of 8-bit multiply-adds a second on one core.
"""

from functools import partial

import numpy as np

from benchmarks.report import cpu_seconds, table
from wildprint.native import isa, search
from wildprint.native.descriptors import DIMS

QUERIES, REFERENCES, ROWS = 384, 128, 1024
ROUNDS = 3_000_000


def figures() -> str:
    random = np.random.default_rng(0)
    queries = random.integers(65, 192, (QUERIES, DIMS), np.uint8)
    sets = search.DescriptorSets(list(random.integers(65, 192, (REFERENCES, ROWS, DIMS), np.uint8)))
    rows, scalar = [], 0.0
    for form in isa.supported():
        count, repeats = (4, 1) if form == "scalar" else (REFERENCES, 10)
        with isa.forced(form):
            issued, rate, peak = search.issue_at_peak(ROUNDS), 0.0, 0.0
            for _ in range(repeats):
                seconds = cpu_seconds(partial(sets.search, queries, slice(count)), 2)
                rate = max(rate, QUERIES * count * ROWS * DIMS / seconds)
                peak = max(peak, issued and issued / cpu_seconds(partial(search.issue_at_peak, ROUNDS), 2))
        scalar = scalar or rate
        rows.append(
            {
                "Form": form,
                "Rate": f"{rate / 1e9:.0f}",
                "Times the scalar form": f"{rate / scalar:.0f}",
                "Peak": f"{peak / 1e9:.0f}" if peak else "",
                "Share of the peak": f"{rate / peak:.0%}" if peak else "",
            }
        )
    return table(rows)
