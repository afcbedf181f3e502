"""What the stand-in bindings see: the frames that a test saved in $KINECT_SCENE, and its `unplugged` file."""

import os
import time
from pathlib import Path

import numpy as np

FOLDER = Path(os.environ["KINECT_SCENE"])


def plugged_in():
    return not (FOLDER / "unplugged").exists()


def frames():
    """Depth and colour as the world is, unmirrored, until the cable is pulled."""
    depth, color = np.load(FOLDER / "depth.npy"), np.load(FOLDER / "color.npy")
    while plugged_in():
        time.sleep(0.01)
        yield depth, color
