"""The element that the transforms pass on."""

import pickle
from typing import Any

import apache_beam as beam


class Batch(list[Any]):
    """Some dozens of tasks or outcomes. One batch keeps every core of a worker busy."""


class _BatchCoder(beam.coders.Coder):
    def encode(self, value: Batch) -> bytes:
        return pickle.dumps(value)

    def decode(self, encoded: bytes) -> Any:
        return pickle.loads(encoded)

    def estimate_size(self, value: Batch) -> int:
        # Beam's own estimate, which only feeds a counter, would pickle every picture.
        return len(value)

    def is_deterministic(self) -> bool:
        return False


beam.coders.registry.register_coder(Batch, _BatchCoder)
