"""Where Reconyx cameras keep their serial number, burst position and time.

The maker notes' offsets are those of ExifTool's Reconyx tag tables.
"""

import re
import struct
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple


class Note(NamedTuple):
    time: datetime | None = None
    serial: str | None = None
    burst_index: int | None = None
    burst_length: int | None = None


class _Layout(NamedTuple):
    burst: str  # each a struct format that skips to its field
    time: str  # second, minute, hour, then day and month in either order, then year
    month_first: bool
    serial: str
    encoding: str


_LAYOUTS = {
    b"\x01\xf1": _Layout("<14x2H", "<22x6H", True, "42x30s", "utf-16-le"),  # HyperFire
    b"RECONYXH2\0": _Layout("<54x2H", "<62x6H", True, "126x30s", "utf-16-le"),  # HyperFire 2
    b"RECONYXUF\0": _Layout("<53x2B", "<59x5BH", False, "75x15s", "ascii"),  # UltraFire
    b"RECONYXMF\0": _Layout("<70x2H", "<78x6H", True, "140x30s", "utf-16-le"),  # MicroFire
    b"RECONYXHF4K\0": _Layout("<41x2B", "<47x5BH", False, "132x15s", "ascii"),  # HyperFire 4K
}
# RapidFire cameras write lines of text into the JPEG's comment instead.
_COMMENT_BURST = re.compile(rb"Trg: +\w +(\d{1,4})/(\d{1,4})")
_COMMENT_SERIAL = re.compile(rb"\bSN: +(\w{6,20})")


def read_note(maker_note: object, comment: object) -> Note:
    if isinstance(maker_note, bytes):
        for signature, layout in _LAYOUTS.items():
            if maker_note.startswith(signature) and len(maker_note) >= struct.calcsize(layout.serial):
                return _unpack(maker_note, layout)
    if isinstance(comment, bytes) and comment.startswith(b"Trg:"):
        burst, serial = _COMMENT_BURST.match(comment), _COMMENT_SERIAL.search(comment)
        return Note(None, serial[1].decode() if serial else None, *(map(int, burst.groups()) if burst else ()))
    return Note()


def _unpack(note: bytes, layout: _Layout) -> Note:
    second, minute, hour, day, month, year = struct.unpack_from(layout.time, note)
    if layout.month_first:
        day, month = month, day
    time = None
    with suppress(ValueError):
        time = datetime(year, month, day, hour, minute, second)
    serial = struct.unpack_from(layout.serial, note)[0].decode(layout.encoding, "replace").partition("\0")[0].strip()
    return Note(
        time, serial if serial.isascii() and serial.isalnum() else None, *struct.unpack_from(layout.burst, note)
    )
