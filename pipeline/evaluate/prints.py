"""Accuracy on footprints: of the outlines where they are marked, and of the ranking where the animals are known."""

from pathlib import Path

import pyarrow as pa

from wildprint.connectors.measurements import is_measurement_table
from wildprint.connectors.outlines import is_marked_outlines
from wildprint.connectors.sources import kind_of, list_source
from wildprint.pipeline.evaluate.prints_outlines import outline_errors
from wildprint.pipeline.evaluate.prints_ranking import captured_prints, ranking_accuracy, tabled_prints
from wildprint.pipeline.prints import PrintModel
from wildprint.schemas.errors import WildprintError


def recognises(path: str | Path) -> bool:
    """Whether a source holds marked outlines, measurements, or nothing but depth captures."""
    if is_marked_outlines(path) or is_measurement_table(path):
        return True
    return {kind_of(file.path) for file in list_source(str(path))} == {"depth"}


def evaluate_prints(path: str | Path, out: Path | None = None, model: PrintModel | None = None) -> list[pa.Table]:
    """Tables to show. Outlines are drawn into `out`; `model` traces a listing's captures."""
    if is_marked_outlines(path):
        return outline_errors(path, out)
    if is_measurement_table(path):
        return [ranking_accuracy(tabled_prints(path))]
    if model is None:
        raise WildprintError(f"{path} holds depth captures; give --outlines, the marked outlines to learn tracing from")
    return [ranking_accuracy(captured_prints(list_source(str(path)), model))]
