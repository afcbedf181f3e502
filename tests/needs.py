"""What some tests need from the machine, and how they skip without it."""

import os
import shutil
from pathlib import Path

import pytest

from benchmarks.data import DATA

ROOT = Path(__file__).parent.parent


def data(relative):
    """A file or folder of the measuring data."""
    if not (DATA / relative).exists():
        pytest.skip(f"{relative} is not in {DATA}; set WILDPRINT_DATA")
    return DATA / relative


def program(name):
    """The path of a program that .ci/run installs."""
    path = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
