"""Tables that list files: wildprint's own columns, and those of the wildlife-datasets package."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from wildprint.connectors.sources.access import look_up
from wildprint.connectors.sources.names import individual_name
from wildprint.connectors.spellings import tidy_name
from wildprint.connectors.tables import Table, read_table
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.keys import key_of
from wildprint.schemas.records import Box, Label, MediaFile
from wildprint.schemas.trails import keyed_trail

WHERE_AND_WHEN = {
    "station": ("station id",),
    "captured_at": ("date time", "date time original", "timestamp", "date"),
}

_BOX = ("x", "y", "w", "h")
_OPTIONAL = ("individual", "side", "species", "camera", "station", "trail", "captured_at", "time", "bbox", *_BOX)
_ALIASES = {
    "path": ("file path", "file", "file name", "image path", "image", "photo"),
    "individual": ("identity", "individual id", "individual name", "animal id"),
    "side": ("flank", "foot", "position", "orientation", "viewpoint"),
    "species": ("scientific name",),
    "camera": ("camera id",),
    "trail": ("trail id",),
    **WHERE_AND_WHEN,
}
_SIDE_WORDS = {"l": "left", "r": "right", "rear": "hind", "back": "hind", "fore": "front"}
_FEET = {"lh": "left-hind", "rh": "right-hind", "lf": "left-front", "rf": "right-front"}
_OVERHANG = 0.1  # how far a box may reach past the picture's edge and still be taken for fractions


def list_table(path: Path) -> list[MediaFile]:
    """One file for each distinct path, with a label for each of its rows that says something."""
    table = read_table(path, ("path",), _OPTIONAL, _ALIASES)
    facts: dict[str, list[Any]] = {
        "camera": table.tidy("camera"),
        "station": table.tidy("station"),
        "trail": table.parsed("trail", tidy_name),
        # A date alone would make all of a day's pictures simultaneous, and so one encounter.
        "captured_at": table.times("captured_at", bare_day=None, clock="time"),
    }
    facts = {name: column for name, column in facts.items() if name in table}
    labels = zip(
        read_boxes(table, _BOX),
        map(individual_name, table.text("individual")),
        table.parsed("side", side_name),
        table.parsed("species", tidy_name),
        strict=True,
    )
    pixel_boxes = table.parsed("bbox", _pixel_box)

    row_days = listed_days(table) if "trail" in table else [None] * len(table)

    files: dict[str, MediaFile] = {}
    days: dict[str, date | None] = {}
    labelled: dict[str, list[Label]] = defaultdict(list)
    for row, (written, said) in enumerate(zip(table.text("path"), labels, strict=True)):
        if written is None:
            raise table.error(row, "the path is blank")
        found = find_listed(written, path.parent)
        file, days[found.path] = files.get(found.path, found), row_days[row]
        changes = {name: column[row] for name, column in facts.items() if column[row] is not None}
        for name, value in changes.items():
            if getattr(file, name) not in (None, value):
                raise table.error(row, f"{written} already has another {name}, {getattr(file, name)}")
        label = Label(*said)
        if (pixels := pixel_boxes[row]) and label.box is None and not file.problem:
            try:
                label = replace(label, box=_from_pixels(pixels, file.path))
            except (UnusableFile, OSError) as error:
                changes["problem"] = str(error)
        if any(said) or label.box:
            labelled[file.path].append(label)
        files[file.path] = replace(file, **changes) if changes else file
    for listed, its_labels in labelled.items():
        files[listed] = replace(files[listed], labels=tuple(dict.fromkeys(its_labels)))
    return _with_undated_trails(files, days)


def _with_undated_trails(files: dict[str, MediaFile], days: dict[str, date | None]) -> list[MediaFile]:
    """A trail's key comes from its first file, whose size and age differ in the next survey even if its name recurs."""
    trails: dict[object, str] = {}
    for file in files.values():
        if file.trail:
            own = keyed_trail(file.trail, key_of(file.path, file.size, file.modified_ns), days[file.path])
            files[file.path] = replace(file, undated_trail=trails.setdefault((file.trail, days[file.path]), own))
    return list(files.values())


def listed_days(table: Table) -> list[date | None]:
    """Each row's day, even where it has no time of day."""
    return [when and when.date() for when in table.times("captured_at", clock="time")]


def find_listed(written: str, folder: Path) -> MediaFile:
    """The file that a table in `folder` means, though the table be written on Windows or macOS."""
    if "://" in written:
        return look_up(written)
    found = look_up(written if written.startswith("/") else f"{folder}/{written}")
    if not found.problem:
        return found
    forward = written.replace("\\", "/")
    if not re.match(r"[A-Za-z]:/|//", forward):
        spellings = dict.fromkeys(
            [forward, unicodedata.normalize("NFC", forward), unicodedata.normalize("NFD", forward)]
        )
        tried = [look_up(str(folder / spelling)) for spelling in spellings]
        return next((file for file in tried if not file.problem), tried[0])
    # The drive as WSL mounts it; or else the table's own folder, copied from somewhere on that drive.
    places = [f"/mnt/{forward[0].lower()}{forward[2:]}"] if forward[1] == ":" else []
    _, inside, below = forward.rpartition(f"/{folder.name}/")
    places += [f"{folder}/{below}"] if inside else []
    missing = MediaFile(written, 0, 0, problem="file not found; write Windows paths relative to the listing")
    return next((file for file in map(look_up, places) if not file.problem), missing)


def side_name(text: str) -> str | None:
    """`L` gives `left`; `Hind Left` and `LH` give `left-hind`."""
    words = [_SIDE_WORDS.get(word, word) for word in re.findall(r"[^\W_]+", text.lower())]
    words = [word for word in words if word not in ("flank", "side", "foot", "unknown")]
    name = "-".join(sorted(words, key=lambda word: word not in ("left", "right")))
    return _FEET.get(name, name) or None


def read_boxes(table: Table, columns: tuple[str, str, str, str]) -> list[Box | None]:
    """Each row's box, from the columns that hold its left, top, width and height as fractions."""
    absent = [name for name in columns if name not in table]
    if len(absent) == len(columns):
        return [None] * len(table)
    if absent:
        raise WildprintError(f"{table.path} has no '{absent[0]}' column; a box needs {', '.join(columns)}")
    boxes: list[Box | None] = []
    for row, cells in enumerate(zip(*map(table.numbers, columns), strict=True)):
        values = [value for value in cells if value is not None]
        box = inside_picture(*values) if len(values) == 4 else None
        if values and box is None:
            raise table.error(row, f"a box needs {', '.join(columns)} as fractions of the picture, from 0 to 1")
        boxes.append(box)
    return boxes


def inside_picture(x: float, y: float, w: float, h: float) -> Box | None:
    """The box trimmed to the picture; None if it is empty or cannot be meant as fractions."""
    if min(x, y) >= 0 and min(w, h) > 0 and max(x + w, y + h) <= 1:
        return Box(x, y, w, h)
    if not (min(x, y) >= -_OVERHANG and max(x + w, y + h) <= 1 + _OVERHANG):
        return None
    left, top = max(x, 0.0), max(y, 0.0)
    box = Box(left, top, min(x + w, 1.0) - left, min(y + h, 1.0) - top)
    return box if min(box.w, box.h) > 0 else None


def _pixel_box(text: str) -> tuple[float, ...]:
    try:
        x, y, w, h = map(float, text.strip("[]()").replace(",", " ").split())
    except ValueError:
        raise ValueError("is not [x, y, width, height] in pixels") from None
    return x, y, w, h


def _from_pixels(pixels: tuple[float, ...], path: str) -> Box:
    from wildprint.connectors.pictures import read_metadata

    size = read_metadata(path, None)
    x, y, w, h = pixels
    box = inside_picture(x / size.width, y / size.height, w / size.width, h / size.height)
    if box is None:
        raise UnusableFile(f"its bbox {list(pixels)} lies outside its {size.width} x {size.height} pixels")
    return box
