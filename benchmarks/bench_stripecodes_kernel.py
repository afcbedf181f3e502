"""The StripeCodes kernel

Bands of simulated zebras are aligned with 4,096 other bands, in each form that the processor supports.
A cell is one pair of runs; the cells that pad a vector are timed but not counted. The scalar reference is the same
recurrence on one row of memory, built with the same optimisation. It stops at each reference's own length and skips the
arithmetic where colours differ. Times include the Python wrapper.
"""

from functools import partial

import numpy as np

from benchmarks.report import cpu_seconds, table
from wildprint.native import isa
from wildprint.native.stripes import StripeBlocks
from wildprint.pipeline.simulate.coats import simulated_coat
from wildprint.pipeline.stripecodes.code import COLUMNS, stripe_strings
from wildprint.pipeline.stripecodes.matcher import StripeCodeMatcher

REFERENCES = 4096
QUERIES = range(32)


def figures() -> str:
    codes = [StripeCodeMatcher().codes(simulated_coat(animal, 0, species="zebra")) for animal in range(48)]
    rows = np.random.default_rng(0).permutation(np.reshape(codes, (-1, COLUMNS)))
    references, queries = StripeBlocks(stripe_strings(rows[:REFERENCES])), stripe_strings(rows[REFERENCES:])
    cells = int(references.runs.sum() * queries.runs[QUERIES].sum())
    seconds = {}
    for form in isa.supported():
        with isa.forced(form):
            seconds[form] = cpu_seconds(partial(references.align, queries, QUERIES, 0), repeats=15)
    return f"A band has {references.runs.mean():.0f} runs on average.\n\n" + table(
        {
            "Form": form,
            "Million cells a second": f"{cells / time / 1e6:,.0f}",
            "Times the scalar speed": f"{seconds['scalar'] / time:.1f}",
        }
        for form, time in seconds.items()
    )
