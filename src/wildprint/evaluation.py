"""Accuracy on labelled photos or prints: what `wildprint evaluate` does, for Python."""

import csv
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildprint.connectors.sources import list_source
from wildprint.connectors.spreadsheets import as_text
from wildprint.pipeline.coats.matcher import CoatMatcher
from wildprint.pipeline.evaluate import prints
from wildprint.pipeline.evaluate.baselines import CO1, EIGENFACE
from wildprint.pipeline.evaluate.plots import plot_ranking
from wildprint.pipeline.evaluate.samples import Listed, Sample, labelled, load, usable
from wildprint.pipeline.evaluate.study import Plan, Progress, stage, study
from wildprint.pipeline.identify.matching import Matcher
from wildprint.pipeline.locate.appraise import appraiser_for
from wildprint.pipeline.locate.finder import Finder
from wildprint.pipeline.prints import train_print_model
from wildprint.pipeline.stripecodes.matcher import StripeCodeMatcher
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import WHOLE_PICTURE, Box
from wildprint.schemas.settings import Settings, checked_settings


def evaluate(
    source: str | Path,
    *,
    matchers: Sequence[str] = ("patterns",),
    profile: str = "accurate",
    view: str = "side",
    cropped: bool = False,
    animals: Sequence[int] = (),
    references: Sequence[int] = (1,),
    queries: int = 500,
    max_pictures: int = 2000,
    seed: int = 0,
    model_folder: str | Path | None = None,
    outlines: str | Path | None = None,
    out: str | Path | None = None,
    progress: Progress = lambda stage, done, steps: None,
) -> dict[str, pa.Table]:
    """Tables by name: for photos, `counts`, `ranking`, `decisions`, `mislabelled` and `rejects`; else `prints`.

    docs/guides/evaluate.md explains the arguments and the columns. `out` is a folder for the tables and plots.
    """
    settings = checked_settings({"profile": profile, "view": view, "model_folder": str(model_folder or "")}, "evaluate")
    plan, chosen = Plan(animals, references, queries, seed), _matchers(matchers, settings)
    if max_pictures < 4:
        raise WildprintError("max-pictures must be at least 4")
    folder = _results_folder(out)
    if prints.recognises(source):
        model = train_print_model(Path(outlines)) if outlines else None
        found = prints.evaluate_prints(source, folder, model)
        names = ["prints"] if len(found) == 1 else [f"prints-{number + 1}" for number in range(len(found))]
        return _saved(dict(zip(names, found, strict=True)), folder, source)
    listed, total = labelled(list_source(str(source), enrolling=True), max_pictures, np.random.default_rng(seed))
    if not listed:
        raise WildprintError(f"{source} names no individuals: give one sub-folder each, or an 'individual' column")
    samples, rejects = usable(listed, stage(progress, "reading", _loader(settings, cropped), listed))
    if rejects and len(samples) < 3:
        raise WildprintError(f"too few usable pictures; {rejects[0][0]}: {rejects[0][1]}")
    results = study(samples, chosen, plan, progress)
    counts = {
        "labelled": total,
        "used": len(samples),
        "with_time": sum(sample.time is not None for sample in samples),
        "individuals": len({sample.individual for sample in samples}),
        "flanks": len({(sample.individual, sample.side) for sample in samples}),
    }
    paths, reasons = (pa.array([reject[column] for reject in rejects], pa.string()) for column in range(2))
    tables = {
        "counts": pa.Table.from_pylist([counts]),
        **results,
        "rejects": pa.table({"path": paths, "reason": reasons}),
    }
    if folder:
        plot_ranking(tables["ranking"], folder / "ranking.png")
    return _saved(tables, folder, source)


def _matchers(names: Sequence[str], settings: Settings) -> dict[str, Matcher]:
    offered: dict[str, Matcher] = {
        "patterns": CoatMatcher(settings.profile, settings.view),
        "stripecodes": StripeCodeMatcher(),
        "eigenface": EIGENFACE,
        "co1": CO1,
    }
    wanted = {name.lower().replace("-", "") for name in names} or {"patterns"}
    if unknown := wanted - {"all", *offered}:
        raise WildprintError(f"no matcher is called {min(unknown)!r}; choose from {', '.join(offered)} and all")
    return {name: matcher for name, matcher in offered.items() if wanted & {name, "all"}}


def _loader(settings: Settings, cropped: bool) -> Callable[[Listed], Sample | str]:
    models = settings.profile, settings.view, Path(settings.model_folder) if settings.model_folder else None
    finder = None if cropped else Finder(*models)

    def find(frame: NDArray[np.uint8]) -> Box:
        animals = finder.find(frame).animals if finder else ()
        return animals[0].box if animals else WHOLE_PICTURE

    crop_side = CoatMatcher(settings.profile, settings.view).crop_side
    return partial(load, find=find, appraise=appraiser_for(*models).appraise, crop_side=crop_side)


def _results_folder(out: str | Path | None) -> Path | None:
    """Made before the work, so that none is lost to a folder that cannot be."""
    if out is None:
        return None
    if find_spec("matplotlib") is None:
        raise WildprintError("plots need matplotlib: pip install 'wildprint[evaluate]'")
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WildprintError(f"cannot make the folder {out}: {error.strerror}") from None
    return Path(out)


def _saved(tables: dict[str, pa.Table], folder: Path | None, source: str | Path) -> dict[str, pa.Table]:
    if folder is None:
        return tables
    for name, table in tables.items():
        path = folder / f"{name}.csv"
        if path.exists() and Path(source).exists() and path.samefile(source):
            raise WildprintError(f"{path} is the source, and would be overwritten; name another folder for the results")
        rows = [table.column_names, *(row.values() for row in table.to_pylist())]
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
            )
    return tables
