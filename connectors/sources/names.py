"""What the names of files and folders say."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from urllib.parse import unquote_to_bytes

from wildprint.connectors.spellings import tidy_name
from wildprint.schemas.records import Label

Kind = Literal["photo", "video", "depth"]

PROJECT_MARKER = "wildprint.duckdb"
COLOR_SUFFIXES = (".color.jpg", ".color.png")
FLANKS = ("left", "right")

_DEPTHS = (".depth.png", ".npy")
_VIDEOS = (".avi", ".mp4", ".mov", ".m4v", ".asf", ".wmv")
_PHOTOS = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
# Listed, so that they show up among the rejects instead of going missing without a word.
_UNSUPPORTED = (".heic", ".webp", ".bmp", ".cr2", ".cr3", ".nef", ".arw", ".dng", ".mkv", ".mts", ".mpg", ".tlv")
_MEDIA = _PHOTOS + _VIDEOS + _DEPTHS + _UNSUPPORTED
_SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "#recycle", "system volume information", "lost+found"}
_NOBODY = {"unknown", "unidentified"}


def kind_of(path: str) -> Kind:
    lowered = path.lower()
    return "depth" if lowered.endswith(_DEPTHS) else "video" if lowered.endswith(_VIDEOS) else "photo"


def capture_stem(depth_path: str) -> str:
    """What a depth file's path shares with its colour picture's."""
    return re.sub(r"(\.depth)?\.\w+$", "", depth_path, flags=re.IGNORECASE)


def is_media(name: str) -> bool:
    """Uploads in progress fail this too: they are hidden, or end in `.part` and the like."""
    lowered = name.lower()
    return lowered.endswith(_MEDIA) and not lowered.endswith(COLOR_SUFFIXES) and not name.startswith((".", "~$"))


def is_junk_folder(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def passed_over(parts: Sequence[str]) -> bool:
    """Whether a source leaves out the file whose path below it has these parts."""
    return not is_media(parts[-1]) or any(map(is_junk_folder, parts[:-1]))


def stored_path(local: str) -> str:
    """An absolute path as text that any table can hold: one that is not UTF-8 becomes a `file://` URL."""
    try:
        local.encode()
    except UnicodeEncodeError:
        return Path(local).as_uri()
    return local


def local_path(path: str) -> str:
    """The inverse of `stored_path`."""
    return os.fsdecode(unquote_to_bytes(path.removeprefix("file://"))) if path.startswith("file://") else path


def absolute(path: str) -> str:
    """Links stay as the user named them: a folder of links may be all that names the individuals."""
    return os.path.abspath(local_path(path))  # noqa: PTH100


def individual_name(text: str | None) -> str | None:
    """The same name whether it was typed or read from a macOS folder; None for 'unknown'."""
    if text is None or text.strip().lower() in _NOBODY:
        return None
    return tidy_name(text.encode(errors="surrogateescape").decode(errors="backslashreplace")) or None


def folder_labels(folders: Sequence[str]) -> tuple[Label, ...]:
    """What INDIVIDUAL/ or INDIVIDUAL/left/ says about the files below it."""
    individual = individual_name(folders[0]) if folders else None
    if individual is None:
        return ()
    side = next((name.lower() for name in folders[1:] if name.lower() in FLANKS), None)
    return (Label(individual=individual, side=side),)
