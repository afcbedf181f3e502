"""Saving a Capture so that a reader never meets half of it."""

import io
import json
import os
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from wildprint.connectors.pictures import encode_crop
from wildprint.connectors.rgbd.calibration import CAMERA_FILE, read_rig
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.rgbd import Calibration, Capture

_UNITS_PER_METRE = 10_000  # merged frames are finer than a millimetre; 16 bits then reach 6.5 m


def write_capture(folder: str | Path, name: str, capture: Capture) -> Path:
    """Write NAME.depth.png, NAME.color.jpg and, in a new folder, camera.json. Returns the depth file."""
    folder = Path(folder)
    units = np.round(capture.depth * (prepare_folder(folder, capture.calibration) / 1000))
    notes = PngImagePlugin.PngInfo()
    time = capture.captured_at.isoformat() if capture.captured_at else None
    for key, value in {"Creation Time": time, "Trail": capture.trail, "Foot": capture.foot}.items():
        if value:
            notes.add_text(key, value)
    png = io.BytesIO()
    Image.fromarray(np.where(units < 2**16, units, 0).astype(np.uint16)).save(
        png, "PNG", pnginfo=notes, compress_level=3
    )

    if capture.color is not None:
        _write_whole(folder / f"{name}.color.jpg", encode_crop(capture.color))
    path = folder / f"{name}.depth.png"
    _write_whole(path, png.getvalue())  # last, since it is the file that a watch reacts to
    return path


def prepare_folder(folder: Path, calibration: Calibration) -> float:
    """Make the folder this camera's, unless it is another's, and return its depth units per metre."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / CAMERA_FILE).exists() and not any(
        path.name.lower() == CAMERA_FILE or path.suffix.lower() in (".yaml", ".yml") for path in folder.iterdir()
    ):
        stated = asdict(calibration) | {"depth_units_per_metre": _UNITS_PER_METRE}
        _write_whole(folder / CAMERA_FILE, json.dumps(stated, indent=2).encode() + b"\n")
    try:
        rig = read_rig(str(folder))
        theirs = rig.calibration(calibration.width, calibration.height, "depth")
    except UnusableFile as error:
        raise WildprintError(f"cannot save captures in {folder}: {error}") from None
    if theirs != calibration or rig.color or not 1000 <= rig.depth_units_per_metre <= _UNITS_PER_METRE:
        raise WildprintError(f"{folder} holds another camera's calibration; save these captures in a new folder")
    return rig.depth_units_per_metre


def _write_whole(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.part")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
