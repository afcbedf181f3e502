"""Footprints: levelling, outlines and identification from depth

All prints here are **simulated** tiger prints, from a simulator other than wildprint's: no real depth image of a track
is public. Lokare and others report an error of 5.59 px on 20 real prints, which these figures cannot be compared with.
A pixel is about a millimetre. The tracer's weights and thresholds were chosen with these captures in view.

The first table is `wildprint evaluate` on 20 marked prints, leaving one out. The second learns from those 20 and
traces 78 others: 12 animals with 3 references each, 36 known queries and 6 strangers. Its random splits draw the
references anew, 200 times. Two or three faint prints decide top-1: small changes to the tracer move it between 89 and
94, and between 92 and 95 over the splits. The third levels real Kinect frames without prints: a rectangle of sand or
floor is compared with a least-median-of-squares fit that shares no code with the product, and the whole frame is
searched for a print. Where the view has no one plane, as with the whole mound or a floor bent by reflections beside a
chair, any two fits may differ by a degree or more.
"""

import csv
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.data import data
from benchmarks.prints_data import catalog_of, independent_normal, real_frames, task
from benchmarks.report import table
from wildprint.connectors.rgbd import read_capture
from wildprint.pipeline.evaluate.prints import evaluate_prints
from wildprint.pipeline.prints import PrintModel, Trace, level, trace, train_print_model
from wildprint.pipeline.prints.curves import distances, to_points
from wildprint.pipeline.prints.ground import fit_ground

SPLITS = 200


def figures() -> str:
    marked = data("prints/training-outlines.csv")
    model = train_print_model(marked)
    tables = (
        evaluate_prints(marked)[0].to_pylist(),
        [_identification(model, color) for color in (True, False)],
        _real(model),
    )
    return "\n\n".join(map(table, tables))


def _identification(model: PrintModel, color: bool) -> dict[str, object]:
    rows, traces = task(), []
    for row in rows:
        capture = read_capture(row["path"], Path(row["path"]).read_bytes())
        traces.append(trace(level(capture if color else replace(capture, color=None), model), model))
    names = np.array([row["individual"] for row in rows])
    gallery = np.array([row["role"] == "gallery" for row in rows])
    given = _answers(names, traces, gallery)
    drawn = {}
    for references in (1, 3):
        rng, drawn[references] = np.random.default_rng(0), Counter()
        for _ in range(SPLITS):
            chosen = [
                rng.permutation(np.flatnonzero(names == name))[:references] for name in sorted(set(names[gallery]))
            ]
            drawn[references] += _answers(names, traces, np.isin(np.arange(len(rows)), chosen))
    return {
        "Input": "depth and colour" if color else "depth alone",
        "Outline error, px": f"{_outline_error(rows, traces):.2f}",
        "Poor traces": sum(one.poor for one in traces),
        "Top-1, %": f"{100 * given['first'] / given['known']:.1f}",
        "Matched": given["matched"],
        "Wrongly, strangers included": given["wrong"],
        **{f"Random splits, {n} each: top-1, %": f"{100 * c['first'] / c['known']:.1f}" for n, c in drawn.items()},
        "There, wrong matches": f"{drawn[3]['wrong']} of {drawn[3]['matched']}",
    }


def _answers(names: np.ndarray, traces: list[Trace], gallery: np.ndarray) -> Counter:
    """As in a project, a poor trace is a reference only for an animal that has no other."""
    sound = gallery & np.array([not one.poor for one in traces])
    used = sound | (gallery & ~np.isin(names, names[sound]))
    index = catalog_of([(names[row], traces[row].measurements) for row in np.flatnonzero(used)])
    counts: Counter = Counter()
    for row in np.flatnonzero(~gallery):
        ranking = index.rank(traces[row].measurements, poor=traces[row].poor)
        right, matched = ranking.candidates[0].individual == names[row], ranking.call == "matched"
        counts.update(
            known=int(names[row] in names[gallery]),
            first=int(right),
            matched=int(matched),
            wrong=int(matched and not right),
        )
    return counts


def _outline_error(rows: list[dict[str, str]], traces: list[Trace]) -> float:
    truth = defaultdict(list)
    with data("prints/true-outlines.csv").open() as file:
        for point in csv.DictReader(file):
            truth[Path(point["path"]).name, point["part"]].append(complex(float(point["u"]), float(point["v"])))
    errors = [
        distances(np.array(truth[Path(row["path"]).name, outline.part]), to_points(outline.uv))
        for row, traced in zip(rows, traces, strict=True)
        for outline in traced.outlines
    ]
    return float(np.concatenate(errors).mean())


def _real(model: PrintModel) -> list[dict[str, object]]:
    rows = []
    for name, (whole, ground) in real_frames().items():
        degrees = np.degrees(np.arccos(min(1, fit_ground(ground).normal @ independent_normal(ground))))
        found = "yes" if level(whole) or level(whole, model) else "no"
        rows.append({"Real frame": name, "Degrees from the independent fit": f"{degrees:.2f}", "Print found": found})
    return rows
