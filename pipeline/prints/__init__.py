"""Footprints: level a depth frame, trace its toes and pad (Lokare and others 2014), measure them, rank the animals."""

from wildprint.pipeline.prints.drawing import draw
from wildprint.pipeline.prints.index import PrintIndex
from wildprint.pipeline.prints.levelled import Levelled
from wildprint.pipeline.prints.levelling import level
from wildprint.pipeline.prints.marked import train_print_model
from wildprint.pipeline.prints.model import PrintModel
from wildprint.pipeline.prints.tracing import Outline, Trace, trace

__all__ = ["Levelled", "Outline", "PrintIndex", "PrintModel", "Trace", "draw", "level", "trace", "train_print_model"]
