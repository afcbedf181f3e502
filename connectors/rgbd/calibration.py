"""A folder's calibration: camera.json, an OpenCV YAML file, or the YAML file with a camera.json for what it lacks."""

import json
import math
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from wildprint.connectors.documents import first_problem
from wildprint.connectors.sources import local_path, read_bytes, s3
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.rgbd import Calibration

CAMERA_FILE = "camera.json"
MAX_CALIBRATION_BYTES = 2**20
_VIEW_DEGREES = (10, 140)  # across the picture

_SPELLINGS = {
    "imagewidth": "width",
    "imageheight": "height",
    "ppx": "cx",
    "ppy": "cy",
    "colour": "color",
    "translationmm": "translation_mm",
    **dict.fromkeys(("cameramatrix", "k"), "camera_matrix"),
    **dict.fromkeys(("distortioncoefficients", "distcoeffs", "distcoeff", "d"), "distortion"),
    **dict.fromkeys(("depthunitspermetre", "depthunitspermeter"), "depth_units_per_metre"),
}


class Lens(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    fx: float = Field(gt=0)
    fy: float = Field(gt=0)
    cx: float
    cy: float
    width: int | None = None
    height: int | None = None
    distortion: tuple[Annotated[float, Field(ge=-50, le=50)], ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _as_opencv_writes_it(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        values = _respelled(given)
        for name in values.keys() & {"camera_matrix", "distortion", "rotation", "translation_mm"}:
            values[name] = _flat(values[name])
        if "camera_matrix" in values:
            matrix = values["camera_matrix"]
            if not isinstance(matrix, list) or len(matrix) != 9:
                raise ValueError("the camera matrix must have 3 x 3 numbers")
            values = {"fx": matrix[0], "cx": matrix[2], "fy": matrix[4], "cy": matrix[5]} | values
        if "k1" in values:
            values.setdefault("distortion", [values.get(name, 0) for name in ("k1", "k2", "p1", "p2", "k3")])
        return values

    @model_validator(mode="after")
    def _five_coefficients(self) -> Self:
        if any(self.distortion[5:]):
            raise ValueError("only the distortion terms k1, k2, p1, p2 and k3 are supported; calibrate with those")
        return self

    def calibration(self, width: int, height: int, picture: str) -> Calibration:
        """The lens for a picture of this size, if it can be that picture's."""
        if (self.width or width, self.height or height) != (width, height):
            raise UnusableFile(
                f"the {picture} picture is {width} x {height}, but its calibration is for {self.width} x {self.height}"
            )
        view = math.degrees(2 * math.atan2(width, 2 * self.fx))
        if not (_VIEW_DEGREES[0] <= view <= _VIEW_DEGREES[1] and 0.8 <= self.fx / self.fy <= 1.25):
            raise UnusableFile(
                f"the {picture} calibration's fx = {self.fx:g} and fy = {self.fy:g} are implausible; both are in pixels"
            )
        if not (0.25 <= self.cx / width <= 0.75 and 0.25 <= self.cy / height <= 0.75):
            raise UnusableFile(
                f"the {picture} calibration's cx = {self.cx:g} and cy = {self.cy:g} are implausibly far from "
                f"the middle of {width} x {height} pixels"
            )
        k1, k2, p1, p2, k3 = (*self.distortion, 0.0, 0.0, 0.0, 0.0, 0.0)[:5]
        return Calibration(width, height, self.fx, self.fy, self.cx, self.cy, (k1, k2, p1, p2, k3))


class ColorLens(Lens):
    """With the motion that takes a point from the depth camera's frame to the colour camera's."""

    rotation: tuple[float, ...] = Field(default=(1, 0, 0, 0, 1, 0, 0, 0, 1), min_length=9, max_length=9)
    translation_mm: tuple[float, float, float]


class Rig(Lens):
    depth_units_per_metre: float = Field(ge=1e-3, le=1e9)
    color: ColorLens | None = None  # None where the colour pictures are already registered


def read_rig(folder: str) -> Rig:
    """The calibration of the captures in a local folder or under an S3 prefix."""
    stated, origin = _read(folder, CAMERA_FILE), CAMERA_FILE
    if not stated.keys() & {"fx", "camera_matrix"}:
        remote = s3.is_url(folder)
        for name in ["camera.yaml"] if remote else _other_names(folder, Path(local_path(folder)).stat().st_mtime_ns):
            if not stated.keys() & {"fx", "camera_matrix"} and (more := _read(folder, name)):
                stated, origin = more | stated, name
    if not stated:
        raise UnusableFile(f"no calibration: put a {CAMERA_FILE} or an OpenCV YAML file in its folder")
    if "depth_units_per_metre" not in stated:
        raise UnusableFile(f"{origin} states no units: add depth_units_per_metre (1000 for millimetres)")
    try:
        return Rig.model_validate(stated)
    except ValidationError as error:
        raise UnusableFile(f"{origin} is no usable calibration: {first_problem(error)}") from None


def read_if_there(path: str, max_bytes: int) -> bytes | None:
    try:
        return read_bytes(path, max_bytes)
    except FileNotFoundError:
        return None
    except UnusableFile as error:
        raise UnusableFile(f"{path.rpartition('/')[2]} is {error}") from None


@lru_cache(maxsize=64)
def _other_names(folder: str, changed_ns: int) -> list[str]:
    """CAMERA.JSON, then camera.yaml or the folder's only YAML file. The folder's age is there to expire the cache."""
    with os.scandir(local_path(folder)) as entries:
        names = sorted(entry.name for entry in entries if not entry.name.startswith("."))
    yamls = [name for name in names if name.lower().endswith((".yaml", ".yml"))]
    yamls = [name for name in yamls if name.lower().startswith("camera.")] or yamls
    if len(yamls) > 1:
        raise UnusableFile(f"its folder has both {yamls[0]} and {yamls[1]}; name the depth camera's camera.yaml")
    return [name for name in names if name.lower() == CAMERA_FILE] + yamls


def _read(folder: str, name: str) -> dict[str, Any]:
    return _parse(name, read_if_there(f"{folder}/{name}", MAX_CALIBRATION_BYTES))


@lru_cache(maxsize=64)
def _parse(name: str, data: bytes | None) -> dict[str, Any]:
    import yaml

    if data is None:
        return {}
    try:
        if name.lower() == CAMERA_FILE:
            document = json.loads(data)
        else:
            # OpenCV's first line is not valid YAML. The base loader ignores its tags and builds only text and lists.
            document = yaml.load(re.sub(r"%YAML:1\.\d", "", data.decode("utf-8-sig")), yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise UnusableFile(f"{name} cannot be read: {' '.join(str(error).split()):.200}") from None
    if not isinstance(document, dict):
        raise UnusableFile(f"{name} is no calibration: it has no named values")
    return _respelled(document)


def _respelled(values: dict[str, Any]) -> dict[str, Any]:
    keys = (re.sub(r"[\W_]", "", key.lower()) for key in values)
    return {
        _SPELLINGS.get(key, key): value for key, value in zip(keys, values.values(), strict=True) if value is not None
    }


def _flat(matrix: Any) -> Any:
    """The numbers of an OpenCV matrix or of a list of rows."""
    if isinstance(matrix, dict):
        return matrix.get("data")
    if isinstance(matrix, list) and len(matrix) <= 16 and all(isinstance(row, list) for row in matrix):
        return [number for row in matrix for number in row]
    return matrix
