"""Identify individual animals from camera-trap pictures and footprints."""

from wildprint.project import Project
from wildprint.schemas.errors import WildprintError

__all__ = ["Project", "WildprintError"]
