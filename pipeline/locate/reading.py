"""Runs one of the small networks that read DINOv2's tokens. benchmarks/fit_heads.py makes them."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models.runtime import open_session

HEADS = Path(__file__).with_name("heads")


class Head:
    def __init__(self, file: Path) -> None:
        self.version = hashlib.sha256(file.read_bytes()).hexdigest()[:8]
        self._session = open_session(file)

    def read(self, patches: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        return [output[0] for output in self._session.run(None, {"tokens": patches[None]})]


def probability(logit: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(0.5 + 0.5 * np.tanh(logit / 2), np.float32)
