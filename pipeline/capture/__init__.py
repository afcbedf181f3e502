"""From a live depth camera's frames to one clean capture per print."""

from wildprint.pipeline.capture.recorder import Recorder, Step

__all__ = ["Recorder", "Step"]
