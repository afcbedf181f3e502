"""Outlines that people have marked on depth frames: a CSV of points, or LabelMe's polygons."""

import csv
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat

from wildprint.connectors.documents import read_json
from wildprint.connectors.sources.listings import find_listed, side_name
from wildprint.connectors.tables import read_table
from wildprint.schemas.errors import WildprintError

Marks = Mapping[str, NDArray[np.floating]]  # each part's points, n x 2, in order round it, in pixels of the depth file

FEWEST_POINTS, MOST_POINTS = 4, 500
FEWEST_PARTS, MOST_PARTS = 2, 12
MAX_LABELME_BYTES = 64 * 2**20  # it holds a copy of the picture

_COLUMNS = ("path", "part", "u", "v")
_ALIASES = {"path": ("file", "file name", "image"), "part": ("label",), "u": ("x",), "v": ("y",), "side": ("foot",)}
_PAD_WORDS = r"^(heel|palm|metapodial|metatarsal|metacarpal|main)(pad)?"


class MarkedPrint(NamedTuple):
    path: str  # of the depth file
    side: str | None
    marks: Marks
    marked_size: tuple[int, int] | None = None  # width and height of the picture that was marked, where stated


class _Shape(BaseModel):
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]]
    shape_type: str | None = None


class _LabelMe(BaseModel):
    shapes: list[_Shape]
    imagePath: str
    imageWidth: int | None = None
    imageHeight: int | None = None
    flags: dict[str, bool] | None = None


def is_marked_outlines(path: str | Path) -> bool:
    path = Path(path)
    if path.is_dir():
        return any(b'"shapes"' in _start_of(file) for file in _documents(path))
    if path.suffix.lower() == ".json":
        return path.is_file() and b'"shapes"' in _start_of(path)
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return False
    table = read_table(path, optional=_COLUMNS, aliases=_ALIASES)
    return all(name in table for name in _COLUMNS)


def read_outlines(path: str | Path) -> list[MarkedPrint]:
    """The prints marked in a CSV, a LabelMe file, or a folder of LabelMe files."""
    path = Path(path).absolute()
    if path.is_dir():
        prints = [_read_labelme(file) for file in _documents(path) if b'"shapes"' in _start_of(file)]
    else:
        prints = [_read_labelme(path)] if path.suffix.lower() == ".json" else _read_csv(path)
    if not prints:
        raise WildprintError(f"{path} holds no marked outlines")
    for marked in prints:
        if not FEWEST_PARTS <= len(marked.marks) <= MOST_PARTS:
            raise WildprintError(f"{path}: mark {FEWEST_PARTS} to {MOST_PARTS} toes and pads on {marked.path}")
        for part, points in marked.marks.items():
            if not FEWEST_POINTS <= len(np.unique(points, axis=0)) <= len(points) <= MOST_POINTS:
                raise WildprintError(
                    f"{path}: mark {FEWEST_POINTS} to {MOST_POINTS} points round {part} of {marked.path}"
                )
    return prints


def write_outlines(path: Path, prints: Mapping[Path, Marks]) -> None:
    """Write the CSV that `read_outlines` reads, from each depth file's marks."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("path", "part", "point", "u", "v"))
        for depth_file, marks in prints.items():
            relative = os.path.relpath(depth_file, path.parent)
            for part, points in marks.items():
                writer.writerows((relative, part, n, f"{u:.2f}", f"{v:.2f}") for n, (u, v) in enumerate(points))


def _part_name(text: str) -> str:
    """`Toe 1` gives `toe1`; `Heel pad` gives `pad`."""
    return (
        re.sub(_PAD_WORDS, "pad", "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold())))
        or "part"
    )


def _read_csv(path: Path) -> list[MarkedPrint]:
    table = read_table(path, _COLUMNS, ("point", "side"), _ALIASES)
    order = table.numbers("point") if "point" in table else range(len(table))
    columns = table.text("path"), table.text("part"), order, table.numbers("u"), table.numbers("v")
    points: dict[str, dict[str, dict[float, tuple[float, float]]]] = {}
    sides: dict[str, str] = {}
    for row, (side, file, part, point, u, v) in enumerate(zip(table.parsed("side", side_name), *columns, strict=True)):
        if file is None or part is None or point is None or u is None or v is None:
            raise table.error(row, "a point needs its path, part, point, u and v")
        if points.setdefault(file, {}).setdefault(_part_name(part), {}).setdefault(point, (u, v)) != (u, v):
            raise table.error(row, f"point {point:g} of {part} is marked twice; a frame holds one print")
        if side and sides.setdefault(file, side) != side:
            raise table.error(row, f"{file} is marked as both {sides[file]} and {side}")
    return [
        MarkedPrint(
            find_listed(file, path.parent).path,
            sides.get(file),
            {part: np.array([own[point] for point in sorted(own)]) for part, own in parts.items()},
        )
        for file, parts in points.items()
    ]


def _read_labelme(path: Path) -> MarkedPrint:
    document = read_json(path, _LabelMe, "a LabelMe file", MAX_LABELME_BYTES)
    polygons = [shape for shape in document.shapes if shape.shape_type in (None, "polygon")]
    marks = {_part_name(shape.label): np.array(shape.points) for shape in polygons}
    if len(marks) < len(polygons):
        raise WildprintError(f"{path} has two polygons with one label; name them toe1, toe2 and so on, and pad")
    flagged = (side_name(flag) or "" for flag, ticked in (document.flags or {}).items() if ticked)
    side = next((side for side in flagged if side.startswith(("left-", "right-"))), None)
    # People mark the colour picture, since a depth file looks black.
    capture = re.sub(r"\.color\.\w+$", "", document.imagePath, flags=re.IGNORECASE)
    written = [f"{capture}.depth.png", f"{capture}.depth.npy"] if capture != document.imagePath else [capture]
    found = min((find_listed(name, path.parent) for name in written), key=lambda file: bool(file.problem))
    size = (document.imageWidth, document.imageHeight) if document.imageWidth and document.imageHeight else None
    return MarkedPrint(found.path, side, marks, size)


def _documents(folder: Path) -> list[Path]:
    return sorted(
        file for file in folder.iterdir() if file.suffix.lower() == ".json" and file.name[0] != "." and file.is_file()
    )


def _start_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(4096)
