"""The model, and how tests skip without it."""

import pytest

from wildprint.connectors.models.dinov2 import shared_model
from wildprint.schemas.errors import WildprintError


def model():
    """DINOv2, which is fetched on first use."""
    try:
        return shared_model(None)
    except WildprintError as error:
        pytest.skip(str(error))
