"""The paper's average distance error (Lokare and others 2014, equation 18), leaving one print out."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa

from wildprint.pipeline.evaluate.prints_baselines import graph_cut, level_set
from wildprint.pipeline.prints import Levelled, PrintModel, draw, level
from wildprint.pipeline.prints.curves import Points, distances, rays, spline, to_points, to_xy
from wildprint.pipeline.prints.levelled import MIDDLE
from wildprint.pipeline.prints.marked import Loaded, load, marked_feet
from wildprint.pipeline.prints.model import RAYS, FootModel
from wildprint.pipeline.prints.relief import blur
from wildprint.pipeline.prints.surface import SMOOTHING_MM, Surface
from wildprint.pipeline.prints.tracing import best_pose, trace_parts
from wildprint.pipeline.prints.training import learn_foot
from wildprint.schemas.errors import WildprintError

MOST_FOLDS = 25  # with more prints than this, several are left out at a time


def outline_errors(path: str | Path, out: Path | None = None) -> list[pa.Table]:
    """For each foot, the error in depth pixels by method and part. Every method's outlines are drawn into `out`."""
    if find_spec("skimage") is None:
        raise WildprintError("the level-set baseline needs scikit-image: pip install 'wildprint[evaluate]'")
    tables = []
    for side, marked in marked_feet(path).items():
        prints = [load(one) for one in marked]
        errors: dict[str, list[dict[str, np.ndarray]]] = {}
        for fold in range(min(len(prints), MOST_FOLDS)):
            foot = learn_foot([one.example for number, one in enumerate(prints) if number % MOST_FOLDS != fold])
            for number in range(fold, len(prints), MOST_FOLDS):
                name = "-".join(
                    filter(None, (side, f"{number + 1:03}", Path(marked[number].path).name.partition(".")[0]))
                )
                for method, own in _try_methods(prints[number], foot, out / f"{name}.png" if out else None).items():
                    errors.setdefault(method, []).append(own)
        if not errors:
            raise WildprintError(f"no print was found in any capture that {path} marks")
        label = {"foot": side} if side else {}
        tables.append(pa.Table.from_pylist([label | _row(method, own, len(prints)) for method, own in errors.items()]))
    return tables


def _try_methods(held_out: Loaded, foot: FootModel, drawing: Path | None) -> dict[str, dict[str, np.ndarray]]:
    """Each method's distances from the marks of each part; nothing where no print is found."""
    levelled = level(held_out.capture, PrintModel({None: foot}))
    if levelled is None:
        return {}
    methods, marks = _methods(Surface.of(levelled), foot), held_out.marked.marks
    if drawing:
        _draw(drawing, levelled, methods, [levelled.from_frame(points) for points in marks.values()])
    return {
        method: {
            part.name: distances(to_points(marks[part.name]), to_points(levelled.to_frame(to_xy(outline) + MIDDLE)))
            for part, outline in zip(foot.parts, outlines, strict=True)
        }
        for method, outlines in methods.items()
    }


def _methods(surface: Surface, foot: FootModel) -> dict[str, list[Points]]:
    aligned, unaligned = trace_parts(surface, foot), trace_parts(surface, foot, align=False)
    pose, depth = best_pose(surface, foot), blur(surface.depth, SMOOTHING_MM)
    mean = [pose.origin + pose.turn * (part.centre + part.radii * rays(RAYS)) for part in foot.parts]
    return {
        "aligned, refined": [traced.refined.outline for traced in aligned],
        "aligned, not refined": [spline(traced.curve) for traced in aligned],
        "not aligned, refined": [traced.refined.outline for traced in unaligned],
        "not aligned, not refined": [spline(traced.curve) for traced in unaligned],
        "graph cut": graph_cut(depth, mean),
        "level set": level_set(depth, mean),
    }


def _row(method: str, prints: Sequence[dict[str, np.ndarray]], marked: int) -> dict[str, object]:
    wholes = [np.concatenate(list(parts.values())).mean() for parts in prints]
    errors = {part: np.mean([parts[part].mean() for parts in prints]) for part in prints[0]}
    errors |= {"whole print": np.mean(wholes), "median print": np.median(wholes)}
    figures = {f"{name} (px)": round(float(error), 2) for name, error in errors.items()}
    return {"method": method, **figures, "prints found": f"{len(prints)} of {marked}"}


def _draw(file: Path, levelled: Levelled, methods: dict[str, list[Points]], marks: list[np.ndarray]) -> None:
    panels = []
    for method, outlines in methods.items():
        panel = draw(levelled, [to_xy(outline) + MIDDLE for outline in outlines], marks, zoom=2)
        panels.append(cv2.putText(panel, method, (12, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 0, 0), 1, cv2.LINE_AA))
    sheet = np.vstack([np.hstack(panels[0::2]), np.hstack(panels[1::2])])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(cv2.imencode(".png", sheet[..., ::-1])[1].tobytes())
