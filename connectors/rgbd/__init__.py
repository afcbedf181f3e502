"""RGB-D captures on disk: NAME.depth.png or NAME.npy, an optional NAME.color.jpg, and the folder's calibration."""

from wildprint.connectors.rgbd.reading import read_capture
from wildprint.connectors.rgbd.writing import write_capture

__all__ = ["read_capture", "write_capture"]
