"""Knowing a video's container, and whether all of it is there, without loading FFmpeg."""

_ASF_HEADER = bytes.fromhex("3026b2758e66cf11")
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
_SLACK = 0.02  # cameras' AVI headers are often a little off
_MAX_BOXES = 10_000


def container_of(start: bytes) -> str | None:
    """FFmpeg's name for it. FFmpeg is never left to guess, since some of its formats open other files and URLs."""
    if start[:4] == b"RIFF" and start[8:12] == b"AVI ":
        return "avi"
    if start[4:8] in _FIRST_BOXES:
        return "mov"
    return "asf" if start[:8] == _ASF_HEADER else None


def is_cut_off(data: bytes) -> bool:
    """Whether the container announces more bytes than the file has. FFmpeg would play such a file without a word."""
    container = container_of(data)
    if container == "avi":
        return int.from_bytes(data[4:8], "little") > (1 + _SLACK) * len(data)
    if container == "asf":
        header = int.from_bytes(data[16:24], "little")
        return header + int.from_bytes(data[header + 16 : header + 24], "little") > len(data)
    end = 0
    for _ in range(_MAX_BOXES):
        size = int.from_bytes(data[end : end + 4])
        if size == 1:
            size = int.from_bytes(data[end + 8 : end + 16])
        if size < 8 or not data[end + 4 : end + 8].isalnum():  # the end, or a camera's padding
            break
        end += size
    return end > len(data)
