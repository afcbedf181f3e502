"""Chooses the Beam runner."""

from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions


def new_pipeline(beam_options: Sequence[str] = ()) -> Any:
    options = PipelineOptions(list(beam_options))
    # Beam's own default would download a runner from the internet.
    return beam.Pipeline(options.view_as(StandardOptions).runner or "FnApiRunner", options)
