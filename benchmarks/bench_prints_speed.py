"""Footprints: speed

CPU milliseconds on one core for a simulated 640 x 480 capture with colour: the median over twelve captures of the
best of seven runs. Levelling covers undistorting, back-projecting, fitting the ground, finding the print and rendering
depth and colour. The NumPy row runs the same steps, vectorised in single precision, and its picture is checked to
agree. Every row finds the print with the same OpenCV code. The catalog holds 36 references of 12 animals.
"""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data import data
from benchmarks.prints_data import catalog_of, task
from benchmarks.prints_numpy import in_numpy
from benchmarks.report import cpu_seconds, table
from wildprint.connectors.rgbd import read_capture
from wildprint.native import isa
from wildprint.pipeline.prints import level, trace, train_print_model


def figures() -> str:
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        return _figures()


def _figures() -> str:
    model = train_print_model(data("prints/training-outlines.csv"))
    rows = task()
    gallery = [row for row in rows if row["role"] == "gallery"]
    paths = [row["path"] for row in rows if row["role"] == "query"][:12]

    def read(path):
        return read_capture(path, Path(path).read_bytes())

    def traced(path):
        return trace(level(read(path), model), model)

    def milliseconds(work: Callable, inputs: list) -> float:
        return 1000 * float(np.median([cpu_seconds(lambda one=one: work(one), 7) for one in inputs]))

    index = catalog_of([(row["individual"], traced(row["path"]).measurements) for row in gallery])
    captures = [read(path) for path in paths]
    levelled = [level(capture, model) for capture in captures]
    with in_numpy():
        peer = milliseconds(lambda capture: level(capture, model), captures)
        difference = np.nanmedian(np.abs(level(captures[0], model).depth - levelled[0].depth))
    assert difference <= 0.25, f"NumPy's picture differs by {difference} mm"
    forms = {"NumPy": peer}
    for name in isa.supported():
        with isa.forced(name):
            forms[f"C, {name}"] = milliseconds(lambda capture: level(capture, model), captures)
    steps = {
        "Read depth and colour": milliseconds(read, paths),
        "Level": forms[f"C, {isa.in_use()}"],
        "Trace and measure": milliseconds(lambda one: trace(one, model), levelled),
        "Rank": milliseconds(index.rank, [trace(one, model).measurements for one in levelled]),
        "File to ranking": milliseconds(lambda path: index.rank(traced(path).measurements), paths),
    }
    return "\n\n".join(
        [
            table(
                {"Levelling": name, "ms": f"{ms:.1f}", "Share of NumPy's": f"{ms / peer:.2f}"}
                for name, ms in forms.items()
            ),
            table({"Step": name, "ms": f"{ms:.1f}"} for name, ms in steps.items()),
        ]
    )
