"""Tells from a file's content how far its upload has come."""

import io
from enum import Enum, auto

from wildprint.connectors.pictures.containers import container_of, is_cut_off
from wildprint.connectors.pictures.photo import read_header
from wildprint.connectors.sources import read_bytes
from wildprint.schemas.errors import UnusableFile

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_PNG_START, _PNG_END = b"\x89PNG", b"IEND\xae\x42\x60\x82"
_UNWRITTEN = bytes(4096)  # Windows gives a copy its full size first


class Upload(Enum):
    ENDED = auto()  # its last bytes are its format's end mark
    PLAUSIBLE = auto()  # nothing shows that more is to come, and nothing rules it out
    UNFINISHED = auto()


def upload_state(path: str) -> Upload:
    try:
        data = read_bytes(path)
        if data.startswith(_JPEG_START):
            return _jpeg_state(data)
    except (UnusableFile, OSError):
        return Upload.UNFINISHED
    if data.startswith(_PNG_START):
        return _by_end_mark(data, _PNG_END, 0)
    if len(data) < 16 or data.endswith(_UNWRITTEN) or (container_of(data) and _is_short_video(data)):
        return Upload.UNFINISHED
    return Upload.PLAUSIBLE


def _jpeg_state(data: bytes) -> Upload:
    file = io.BytesIO(data)
    read_header(file)  # the thumbnail in there has an end mark of its own
    return _by_end_mark(data, _JPEG_END, file.tell())


def _by_end_mark(data: bytes, mark: bytes, start: int) -> Upload:
    if data.rfind(mark, start) < 0:
        return Upload.UNFINISHED
    return Upload.ENDED if data.endswith(mark) else Upload.PLAUSIBLE


def _is_short_video(data: bytes) -> bool:
    return is_cut_off(data) or (container_of(data) == "avi" and int.from_bytes(data[4:8], "little") + 8 > len(data))
