"""Accuracy and time against catalog size, as in figure 5 of Lahiri and others 2011."""

from pathlib import Path
from typing import Any

import pyarrow as pa

_PANELS = {
    "mrr": "Mean reciprocal rank",
    "top_1": "Right animal first",
    "median_rank": "Median rank of the right animal",
    "query_ms": "CPU milliseconds a query",
}
_LINES = ("-", "--", ":", "-.")


def plot_ranking(ranking: pa.Table, path: Path) -> None:
    """One row of panels for each split, one colour for each matcher, one kind of line for each number of references."""
    from matplotlib.figure import Figure

    curves: dict[tuple[str, str, int], list[dict[str, Any]]] = {}
    for row in ranking.to_pylist():
        curves.setdefault((row["split"], row["matcher"], row["references"]), []).append(row)
    splits, matchers, references = (ranking[name].unique().to_pylist() for name in ("split", "matcher", "references"))
    figure = Figure(figsize=(15, 3.8 * len(splits)), layout="constrained")
    grid = figure.subplots(len(splits), len(_PANELS), squeeze=False)
    for (split, matcher, each), rows in curves.items():
        style = f"C{matchers.index(matcher)}o{_LINES[references.index(each) % len(_LINES)]}"
        for axes, (column, title) in zip(grid[splits.index(split)], _PANELS.items(), strict=True):
            label = f"{matcher}, {each} per animal"
            axes.plot([row["animals"] for row in rows], [row[column] for row in rows], style, label=label)
            axes.set(title=title, xlabel=f"Animals in the catalog ({split} split)")
    for panels in grid:
        for axes, top in zip(panels, (1.02, 1.02, None, None), strict=True):
            axes.set_ylim(0, top)
            axes.locator_params(axis="x", integer=True)
        panels[0].legend()
    figure.savefig(path, dpi=100)
