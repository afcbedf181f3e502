"""StripeCodes beside Eigenface, CO-1 and the default matcher

The protocol of Lahiri and others 2011, run by `wildprint evaluate`: random catalogs of 16 zebras with one picture
each, queried with their other pictures. Every matcher meets the same 2,000 queries, and nobody draws a box:
StripeCodes and the two baselines share the automatic flank box. An animal that is not among the candidates counts as
a miss. A query's time includes its features, but not decoding or the mask.

The photos are a subset, chosen by RAPID's authors, of those that Lahiri, Tantipathananandh, Warungu, Rubenstein and
Berger-Wolf published. Most animals were photographed on one outing, and StripeCodes' settings were chosen with these
photos in view, so the figures are optimistic. On their whole set with hand-drawn boxes, the StripeCodes authors' own
trials give an MRR of 0.659 for StripeCodes and 0.605 for CO-1. A random order gives 0.211.
"""

from benchmarks.data import data
from benchmarks.report import table
from wildprint.evaluation import evaluate

NAMES = {"patterns": "Default matcher", "stripecodes": "StripeCodes", "eigenface": "Eigenface", "co1": "CO-1"}


def figures() -> str:
    rows = []
    for profile in ("accurate", "fast"):
        options = {"matchers": ["all"], "profile": profile, "cropped": True, "animals": [16], "queries": 2000}
        rows += [
            {
                "Matcher": NAMES[row["matcher"]],
                "Profile": profile,
                "MRR": f"{row['mrr']:.3f}",
                "Top-1, %": f"{100 * row['top_1']:.1f}",
                "Top-5, %": f"{100 * row['top_5']:.1f}",
                "Median rank": row["median_rank"],
                "CPU ms a query": f"{row['query_ms']:.1f}",
            }
            for row in evaluate(data("coats/zebra.csv"), **options)["ranking"].to_pylist()
            if row["split"] == "random"
        ]
    return table(rows)
