from pathlib import Path

import numpy as np
import pytest

from wildprint.connectors.kinect import sensor
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print


@pytest.fixture(scope="session")
def paw():
    """A print, well in view."""
    return simulate_print(simulate_foot(1), 1).capture


@pytest.fixture
def show(tmp_path, monkeypatch):
    """Installs stand-ins for the three bindings, and sets what they see."""
    monkeypatch.syspath_prepend(Path(__file__).parent / "stand_ins")
    monkeypatch.setenv("KINECT_SCENE", str(tmp_path))
    monkeypatch.delenv("FAKENECT_PATH", raising=False)
    monkeypatch.setattr(sensor, "NEXT_FRAME_S", 1.5)

    def show(depth, color):
        np.save(tmp_path / "depth.npy", depth)
        np.save(tmp_path / "color.npy", color)

    return show
